// What is kept of the upstream sources under providers/.upstream/, and the providers that it gives.
import { join } from 'node:path';
import { readJsonc } from '../system/files';
import { readTier, type Folder, type TierOptions } from './folders';
import { MUSTERS_COPY, type UpstreamSettings } from './provider';
import type { RegistryEntry } from './registry';

export interface Source {
  url: string;
  etag?: string;
  checkedAt?: number;
  /** The hash of the copy in use, which is also its name. Changing it is the swap. */
  current?: string;
  /** A copy that waits for the user's consent. */
  pending?: string;
}

export type SourceName = keyof UpstreamSettings;

export const upstreamFolder = (home: string): string => join(home, 'providers', '.upstream');

export const sourceFile = (home: string, name: SourceName): string => join(upstreamFolder(home), `${name}.json`);

export const copyPath = (home: string, name: SourceName, hash: string): string =>
  join(upstreamFolder(home), name, hash);

export const iconFolder = (home: string): string => join(upstreamFolder(home), 'icons');

/** What was kept for another address, or cannot be read, counts as nothing. */
export async function readSource(home: string, name: SourceName, url: string): Promise<Source> {
  const source = (await readJsonc(sourceFile(home, name)).catch(() => undefined)) as Source | undefined;
  return source?.url === url ? source : { url };
}

export async function readUpstream(home: string, settings: UpstreamSettings, options: TierOptions) {
  const pathOf = async (name: SourceName) => {
    const hash = settings[name] && (await readSource(home, name, settings[name])).current;
    return hash && copyPath(home, name, hash);
  };
  const [registry, archive] = await Promise.all([pathOf('registry'), pathOf('archive')]);
  return {
    folders: archive ? await readTier(archive, 'upstream', options) : [],
    // Its entries were checked when they came.
    registry: ((registry && (await readJsonc(registry).catch(() => undefined))) || []) as RegistryEntry[],
  };
}

/** Providers for the registry's agents that no folder describes. They start nothing but what the user has had installed. */
export function registryFolders(home: string, registry: RegistryEntry[], folders: Folder[]): Folder[] {
  const names = folders.flatMap(({ manifest: { type, registryId = type, aliases = [], adhdevTypes = [] } }) => [
    type,
    registryId,
    ...aliases,
    ...adhdevTypes,
  ]);
  const known = new Set(names.map((name) => name.toLowerCase()));
  return registry
    .filter(({ id }) => !known.has(id.toLowerCase()))
    .map(({ id, name, description, website, repository }) => ({
      tier: 'upstream',
      folder: iconFolder(home),
      file: '',
      manifest: {
        type: id,
        name,
        description,
        category: 'acp',
        icon: `${id}.svg`,
        homepage: website ?? repository,
        registryId: id,
        spawn: { command: MUSTERS_COPY },
      },
    }));
}
