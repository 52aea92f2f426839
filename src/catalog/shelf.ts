// Holds the providers of all tiers, and reads them again when the user's folder changes.
import { watch, type FSWatcher } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../core/notice';
import { privateFolder } from '../system/files';
import type { Catalog } from './catalog';
import { readTier, type Folder, type TierOptions } from './folders';
import { readPack } from './pack';
import { describeProblem, type Problem } from './provider';
import type { RegistryEntry } from './registry';
import { combine, type ProviderIndex } from './tiers';
import { readUpstream, registryFolders, upstreamFolder } from './upstream-copy';

/** A save or a copy is several events. They are read as one. */
const SETTLE_MS = 50;

interface Contents {
  index: ProviderIndex;
  problems: Problem[];
  registry: RegistryEntry[];
}

export class Shelf {
  contents: Promise<Contents>;
  private readonly builtIn: Promise<{ folders: Folder[]; problems: Problem[] }>;
  private watchers: FSWatcher[] = [];
  private timer?: NodeJS.Timeout;
  private reported = new Set<string>();
  private disposed = false;

  constructor(
    private readonly catalog: Catalog,
    private readonly changed: () => void,
  ) {
    const problems: Problem[] = [];
    const { extensionRoot, pack } = catalog.options;
    const root = join(extensionRoot, 'providers');
    const read = pack ? readPack(pack, root, catalog.platform) : readTier(root, 'built-in', this.tierOptions(problems));
    this.builtIn = read.then((folders) => ({ folders, problems }));
    this.contents = this.read();
  }

  private tierOptions(problems: Problem[]): TierOptions {
    const { platform, options } = this.catalog;
    return { platform, problems, helpers: join(options.extensionRoot, 'providers', '_helpers') };
  }

  private async read(): Promise<Contents> {
    const { userFolder, options } = this.catalog;
    const problems: Problem[] = [];
    const tier = this.tierOptions(problems);
    const stale = this.watchers.splice(0);
    const { agents, upstream: sources } = options.settings?.() ?? {};
    await privateFolder(upstreamFolder(options.home)).catch((error) => options.log.warn(messageOf(error)));
    this.watch(upstreamFolder(options.home), /^\w+\.json$/); // Another window may swap a copy.
    const [builtIn, upstream, user] = await Promise.all([
      this.builtIn,
      readUpstream(options.home, sources ?? {}, tier),
      readTier(userFolder, 'user', { ...tier, visit: (folder) => this.watch(folder) }),
    ]);
    for (const watcher of stale) watcher.close();
    problems.push(...builtIn.problems);
    const { registry } = upstream;
    const folders = [...builtIn.folders, ...upstream.folders, ...user];
    const index = combine([...registryFolders(options.home, registry, folders), ...folders], agents ?? {}, problems);
    const lines = problems.map(describeProblem);
    for (const line of lines) if (!this.reported.has(line)) options.log.warn(`Provider not loaded: ${line}`);
    this.reported = new Set(lines);
    return { index, problems, registry };
  }

  /** One watcher per folder: a recursive one would descend into every provider's node_modules. */
  private watch(folder: string, names = /^[^.]/): void {
    if (this.disposed) return;
    const onEvent = (_event: string, name: string | null) => {
      if (name && !names.test(name)) return;
      // Not put off by further events: on Windows a deleted folder sends them until its watcher is closed.
      this.timer ??= setTimeout(() => {
        this.timer = undefined;
        void this.reload();
      }, SETTLE_MS).unref();
    };
    try {
      this.watchers.push(watch(folder, { persistent: false }, onEvent).on('error', () => {}));
    } catch (error) {
      this.catalog.options.log.warn(`Edits in ${folder} take effect after a reload: ${messageOf(error)}`);
    }
  }

  async reload(): Promise<void> {
    this.contents = this.contents.catch(() => {}).then(() => this.read());
    await this.contents;
    this.changed();
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.timer);
    for (const watcher of this.watchers) watcher.close();
  }
}
