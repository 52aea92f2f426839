// The files that follow from the provider folders and the schema. `npm run providers` writes them; a test compares them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { z } from 'zod';
import { ADAPTER_LOCK, type AdapterLock } from '../src/catalog/install/adapter-lock';
import { readTier } from '../src/catalog/folders';
import type { Provider } from '../src/catalog/provider';
import { manifestSchema } from '../src/catalog/schema';
import { combine } from '../src/catalog/tiers';
import { projectRoot } from './paths.mjs';

interface LockEntry {
  name?: string;
  version: string;
  integrity: string;
  bin?: Record<string, string>;
  os?: string[];
  cpu?: string[];
  libc?: string[];
  dependencies?: object;
  optionalDependencies?: object;
  peerDependencies?: object;
  peerDependenciesMeta?: Record<string, { optional?: boolean }>;
}

const read = (path: string) => readFileSync(join(projectRoot, path), 'utf8');

/** An adapter and all that it needs, at the versions that the real-agent tests run. */
function adapterLock(adapter: string, command: string): AdapterLock {
  const all = (JSON.parse(read('test/agents/package-lock.json')) as { packages: Record<string, LockEntry> }).packages;
  const nearest = (from: string, name: string): string => {
    const path = `${from}${from && '/'}node_modules/${name}`;
    return all[path] || !from ? path : nearest(from.slice(0, Math.max(0, from.lastIndexOf('/node_modules/'))), name);
  };
  const root = nearest('', adapter);
  const paths = new Set([root]);
  for (const path of paths) {
    const { dependencies, optionalDependencies, peerDependencies = {}, peerDependenciesMeta } = all[path]!;
    const peers = Object.keys(peerDependencies).filter((name) => !peerDependenciesMeta?.[name]?.optional);
    for (const name of [...Object.keys({ ...dependencies, ...optionalDependencies }), ...peers]) {
      paths.add(nearest(path, name));
    }
  }
  const packages = [...paths].sort().map((path) => {
    const { name = path.split('node_modules/').at(-1)!, version, integrity, os, cpu, libc } = all[path]!;
    // Some versions of npm leave libc out of the lock. The names of a pair of builds tell it too.
    const byName = name.endsWith('-musl') ? ['musl'] : paths.has(`${path}-musl`) ? ['glibc'] : undefined;
    return { path, name, version, integrity, os, cpu, libc: libc ?? byName };
  });
  return { version: all[root]!.version, script: `${root}/${all[root]!.bin![command]}`, packages };
}

function agentTable(providers: Provider[]): string {
  const rows = providers.map(({ id, name, ways, manifest: { homepage, hooks, testedVersions } }) => [
    homepage ? `[${name}](${homepage})` : name,
    `\`${id}\``,
    ways.chat ? 'Yes' : '',
    ways.terminal ? (hooks ? 'Yes, with status' : 'Yes') : '',
    testedVersions?.length ? `Tested with ${testedVersions.join(', ')}` : 'Documentation',
  ]);
  const head = ['Agent', 'Id', 'Chat', 'Terminal', 'Rests on'];
  return [head, head.map(() => '-'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** By absolute path, as Prettier would format them. */
export async function providerFiles(): Promise<Map<string, string>> {
  const folders = await readTier(join(projectRoot, 'providers'), 'built-in', {
    platform: 'linux',
    helpers: '',
    problems: [],
  });
  const agents = combine(folders, {}, []).all.filter(({ ways, manifest }) => !ways.ide && !manifest.demo);
  const schema = z.toJSONSchema(manifestSchema, { target: 'draft-7', io: 'input' });
  const files: [string, string][] = [
    [
      join(projectRoot, 'schemas/provider.schema.json'),
      JSON.stringify({ ...schema, allowComments: true, allowTrailingCommas: true }),
    ],
    [
      join(projectRoot, 'docs/agents.md'),
      read('docs/agents.md').replace(/(^\|.*\n)+/m, () => `${agentTable(agents)}\n`),
    ],
  ];
  for (const { folder, manifest } of agents) {
    if (!manifest.adapter) continue;
    const lock = adapterLock(manifest.adapter.package, manifest.spawn!.command);
    files.push([join(folder, ADAPTER_LOCK), JSON.stringify(lock)]);
  }
  const formatted = files.map(async ([filepath, text]) => {
    return [filepath, await format(text, { ...(await resolveConfig(filepath)), filepath })] as const;
  });
  return new Map(await Promise.all(formatted));
}
