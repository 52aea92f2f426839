// Compares two copies of the upstream archive without running anything in them.
import { readdir, readFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { readJsonc } from '../system/files';
import { commandLine } from './install-commands';

/** Fields that are only shown. A change to any other needs consent. */
const COSMETIC = ['name', 'displayName', 'description', 'icon', 'testedVersions'];

export interface UpstreamChange {
  /** From the archive's root. */
  name: string;
  /** The file in each copy. One is missing for a file that was added or removed. */
  before?: string;
  after?: string;
  /** What a manifest starts, or connects to. */
  starts?: string;
}

type Fields = Record<string, unknown> & { spawn?: { command?: unknown; args?: unknown } };

const manifestAt = async (path: string): Promise<Fields | undefined> =>
  /[\\/]provider\.json$/i.test(path) ? ((await readJsonc(path).catch(() => undefined)) as Fields) : undefined;

async function filesOf(copy: string | undefined): Promise<Map<string, string>> {
  if (!copy) return new Map();
  // A repository's tarball wraps everything in a folder that is named after the commit.
  const [only, ...others] = await readdir(copy, { withFileTypes: true });
  const root = only?.isDirectory() && others.length === 0 ? join(copy, only.name) : copy;
  const entries = await readdir(root, { recursive: true, withFileTypes: true });
  const paths = entries.flatMap((entry) => (entry.isFile() ? join(entry.parentPath, entry.name) : []));
  return new Map(paths.filter((path) => !/\.svg$/i.test(path)).map((path) => [relative(root, path), path]));
}

async function substance(path: string): Promise<string> {
  const manifest = await manifestAt(path);
  if (!manifest) return readFile(path, 'latin1');
  return JSON.stringify(Object.entries(manifest).filter(([key]) => !COSMETIC.includes(key)));
}

function startsOf({ spawn, url }: Fields = {}): string | undefined {
  if (typeof url === 'string') return url;
  return spawn?.command ? commandLine([spawn.command, spawn.args ?? []].flat().map(String)) : undefined;
}

/** The differences that need the user's consent: all but icons and wording. */
export async function changesBetween(current: string | undefined, next: string): Promise<UpstreamChange[]> {
  const [old, fresh] = await Promise.all([filesOf(current), filesOf(next)]);
  const changes: UpstreamChange[] = [];
  for (const name of [...new Set([...old.keys(), ...fresh.keys()])].sort()) {
    const [before, after] = [old.get(name), fresh.get(name)];
    if (before && after && (await substance(before)) === (await substance(after))) continue;
    changes.push({ name, before, after, starts: after && startsOf((await manifestAt(after)) ?? undefined) });
  }
  return changes;
}
