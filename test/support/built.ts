import { buildSync } from 'esbuild';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { dist, nodeOptions, programs } from '../../scripts/bundle';
import { projectRoot } from '../../scripts/paths.mjs';

/** The folder that holds `providers/`, `media/` and `dist/`, as `context.extensionPath` does. */
export const extensionRoot: string = projectRoot;

const built = new Set<string>();

/** Bundles `<name>.entry.ts` from today's source, once per test process, and returns `dist/<name>.js`. */
export function builtEntry(name: string): string {
  const outfile = join(dist, `${name}.js`);
  if (built.has(name)) return outfile;
  const source = programs()[name];
  if (!source) throw new Error(`There is no ${name}.entry.ts under src/.`);
  const { outputFiles } = buildSync({ ...nodeOptions, entryPoints: [source], outfile, minify: false, write: false });
  mkdirSync(dist, { recursive: true });
  // Another test process may be starting the same program.
  for (const { path, text } of outputFiles) writeFileAtomic.sync(path, text);
  built.add(name);
  return outfile;
}
