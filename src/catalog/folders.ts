// Finds and reads the provider folders of one tier.
import { readdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../core/notice';
import { readJsonConfig } from '../system/config-file';
import { ifMissing } from '../system/files';
import { FieldError, type Problem, type Tier } from './provider';
import type { Manifest } from './schema';

/** In order of preference. */
const MANIFEST_NAMES = ['provider.json', 'provider.js'];
/** `<category>/<folder>` inside a cloned repository needs three levels. This ends the walk of a large tree put there by mistake. */
const MAX_DEPTH = 5;

export interface Folder {
  manifest: Manifest;
  folder: string;
  file: string;
  tier: Tier;
  /** The text of its icon's file, where that has been read already. */
  svg?: string;
}

/** The manifest files under `root`, in a stable order. `visit` is told of each folder before it is read. */
export async function findManifests(
  root: string,
  problems: Problem[],
  visit?: (folder: string) => void,
): Promise<string[]> {
  const walk = async (folder: string, above: string[]): Promise<string[]> => {
    try {
      visit?.(folder);
      const entries = (await readdir(folder, { withFileTypes: true }).catch(ifMissing)) ?? [];
      const manifest = MANIFEST_NAMES.map((name) => entries.find((entry) => entry.name.toLowerCase() === name));
      const found = manifest.find(Boolean);
      if (found) return [join(folder, found.name)];
      const inner = entries.filter((entry) => !entry.isFile() && !/^[._]|^node_modules$/.test(entry.name));
      if (inner.length === 0 || above.length >= MAX_DEPTH) return [];
      const real = await realpath(folder);
      if (above.includes(real)) return []; // A link has led back up.
      const names = inner.map((entry) => entry.name).sort();
      return (await Promise.all(names.map((name) => walk(join(folder, name), [...above, real])))).flat();
    } catch (error) {
      problems.push({ file: folder, reason: messageOf(error) });
      return [];
    }
  };
  return walk(root, []);
}

type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields => Object.prototype.toString.call(value) === '[object Object]';

/** Objects merge, and anything else is replaced. */
function merge(base: Fields, over: Fields): Fields {
  const merged = Object.entries(over).map(([key, value]) => {
    const old = base[key];
    return [key, isFields(old) && isFields(value) ? merge(old, value) : value];
  });
  return { ...base, ...Object.fromEntries(merged) };
}

/** Applies `os`, and the `overrides` that depend on the system alone. */
export function forPlatform(manifest: Manifest, platform: NodeJS.Platform): Manifest {
  const patches = [
    (manifest.os as Record<string, Fields> | undefined)?.[platform],
    ...(manifest.overrides ?? []).map(({ when, ...fields }) =>
      when.os === platform && !when.version ? fields : undefined,
    ),
  ].filter(isFields);
  return patches.reduce(merge, manifest) as Manifest;
}

async function validated(fields: unknown, platform?: NodeJS.Platform): Promise<Manifest> {
  const { check, manifestSchema } = await import('./schema');
  const general = check(manifestSchema, fields);
  const manifest = platform ? check(manifestSchema, forPlatform(general, platform)) : general;
  if (manifest.category === 'acp' && !manifest.spawn && !manifest.url) {
    throw new FieldError('spawn', 'An ACP agent needs spawn or url.');
  }
  return manifest;
}

async function readModule(file: string, helpers: string): Promise<unknown> {
  const { loadModule } = await import('./ide/load-module');
  const fields = { ...(loadModule(file, helpers) as Fields) };
  const pattern = fields.extensionIdPattern;
  if (pattern instanceof RegExp) fields.extensionIdPattern = { source: pattern.source, flags: pattern.flags };
  return fields;
}

export const problemOf = (file: string, error: unknown): Problem => ({
  file,
  ...(error instanceof FieldError && error.field ? { field: error.field } : {}),
  reason: messageOf(error),
});

export interface TierOptions {
  /** Without it, what differs by system is left unapplied. */
  platform?: NodeJS.Platform;
  /** The built-in `_helpers` folder, which a provider.js may require. */
  helpers: string;
  /** Receives what is wrong with the folders that are left out. */
  problems: Problem[];
  visit?: (folder: string) => void;
}

export async function readTier(root: string, tier: Tier, options: TierOptions): Promise<Folder[]> {
  const { platform, helpers, problems, visit } = options;
  const read = async (file: string): Promise<Folder[]> => {
    try {
      const manifest = await validated(
        await (/\.js$/i.test(file) ? readModule(file, helpers) : readJsonConfig(file)),
        platform,
      );
      return [{ manifest, folder: join(file, '..'), file, tier }];
    } catch (error) {
      problems.push(problemOf(file, error));
      return [];
    }
  };
  return (await Promise.all((await findManifests(root, problems, visit)).map(read))).flat();
}
