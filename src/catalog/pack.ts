// The built-in providers as one file, which the build writes. Their folders take some 400 file operations to read.
import { readFile } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { forPlatform, readTier, type Folder } from './folders';
import { iconFile } from './icons';
import { describeProblem, type Problem } from './provider';
import type { Manifest } from './schema';

interface Packed {
  /** From `providers/` to the manifest. */
  path: string[];
  manifest: Manifest;
  svg: string;
}

/** The text of the pack. Rejects if a folder does not fit the schema. */
export async function packProviders(root: string): Promise<string> {
  const problems: Problem[] = [];
  const folders = await readTier(root, 'built-in', { helpers: join(root, '_helpers'), problems });
  if (problems.length) throw new Error(problems.map(describeProblem).join('\n'));
  const packed = folders.map(async (folder): Promise<Packed> => {
    return { path: relative(root, folder.file).split(sep), manifest: folder.manifest, svg: await iconFile(folder) };
  });
  return JSON.stringify(await Promise.all(packed));
}

export async function readPack(pack: string, root: string, platform: NodeJS.Platform): Promise<Folder[]> {
  return (JSON.parse(await readFile(pack, 'utf8')) as Packed[]).map(({ path, manifest, svg }) => {
    const file = join(root, ...path);
    return { manifest: forPlatform(manifest, platform), folder: join(file, '..'), file, tier: 'built-in', svg };
  });
}
