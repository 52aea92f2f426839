// A first idea of which agents the user has, in a few milliseconds and with no shell. It is for the picker alone.
import { readdir } from 'node:fs/promises';
import { basename, delimiter, join } from 'node:path';
import type { Catalog } from './catalog';
import { NOT_INSTALLED, type Provider } from './provider';
import type { Reasons } from './ranking';

/** A network drive, or Windows' folders seen from WSL, can take seconds to list. The picker opens without them. */
const PATIENCE_MS = 50;

async function namesIn(folders: string[]): Promise<Set<string>> {
  const names = new Set<string>();
  const list = async (folder: string) => {
    for (const name of await readdir(folder).catch(() => [])) names.add(name.replace(/\.(exe|cmd|bat)$/i, ''));
  };
  await new Promise((done) => {
    setTimeout(done, PATIENCE_MS).unref();
    void Promise.all(folders.map(list)).then(done);
  });
  return names;
}

/**
 * Calls a provider not installed if the last full look did not find it, and there is no sign of it now
 * on the editor's own PATH, among Muster's copies or in the user's settings.
 */
export async function glance(catalog: Catalog, providers: Provider[], path: string, found: string[]): Promise<Reasons> {
  const [names, copies] = await Promise.all([
    namesIn(path.split(delimiter)),
    namesIn([join(catalog.options.home, 'agents')]),
  ]);
  const seemsThere = (provider: Provider) => {
    const { id, manifest, starts } = provider;
    const { executable, settings } = catalog.choices(provider);
    const commands = [...(manifest.binaries ?? []), starts.chat?.command, starts.terminal?.command];
    const isKnown = (command?: string) =>
      command && (command === '{node}' || command !== basename(command) || names.has(command));
    return Boolean(
      found.includes(id) || executable || settings?.host || manifest.url || copies.has(id) || commands.some(isKnown),
    );
  };
  return Object.fromEntries(providers.filter((provider) => !seemsThere(provider)).map(({ id }) => [id, NOT_INSTALLED]));
}
