import { join } from 'node:path';
import { Emitter, type Log } from '../core/lifecycle';
import { Failure } from '../core/notice';
import type { ProviderDirectory, ProviderInfo } from '../core/providers';
import type { Way } from '../core/state';
import type { Launcher } from './launcher';
import {
  NOT_INSTALLED,
  type CatalogSettings,
  type Env,
  type Launch,
  type Problem,
  type Provider,
  type ProviderChoices,
} from './provider';
import { settingValues } from './provider-settings';
import type { RegistryEntry } from './registry';
import type { Shelf } from './shelf';

export type { Launch, Provider } from './provider';

export interface CatalogOptions {
  /** The folder that holds the built-in `providers/`. */
  extensionRoot: string;
  /** The build's pack of those folders, which is then read in their place. */
  pack?: string;
  /** Muster's data folder. */
  home: string;
  log: Log;
  /** Read on each use. Call `reload` when `agents` or `upstream` has changed. */
  settings?(): CatalogSettings;
  /** The variables that the user has stored for a provider. */
  secrets?(id: string): Promise<Env>;
  /** In place of the login shell's environment. */
  env?(options?: { refresh?: boolean }): Promise<Env>;
  platform?: NodeJS.Platform;
}

/** Every provider, and how to start it. Nothing is read or loaded until first use. */
export class Catalog implements ProviderDirectory {
  private readonly changes = new Emitter();
  private shelf?: Promise<Shelf>;
  private starter?: Promise<Launcher>;

  readonly onChange = this.changes.on;
  readonly platform: NodeJS.Platform;

  constructor(readonly options: CatalogOptions) {
    this.platform = options.platform ?? process.platform;
  }

  /** The user's tier. */
  get userFolder(): string {
    return join(this.options.home, 'providers');
  }

  private async contents() {
    this.shelf ??= import('./shelf').then(({ Shelf }) => new Shelf(this, () => this.changes.fire()));
    return (await this.shelf).contents;
  }

  /** The parts of the catalog that look at the machine. */
  launcher(): Promise<Launcher> {
    return (this.starter ??= import('./launcher').then(({ Launcher }) => new Launcher(this)));
  }

  /** Sorted by name. */
  async providers(): Promise<Provider[]> {
    return (await this.contents()).index.all;
  }

  /** What did not load, and why. */
  async problems(): Promise<Problem[]> {
    return (await this.contents()).problems;
  }

  /** By id or alias. Rejects with a `Failure` if there is none. */
  async provider(id: string): Promise<Provider> {
    const provider = (await this.contents()).index.find(id);
    if (provider) return provider;
    throw new Failure(`There is no provider named “${id}”.`, {
      detail: 'Its folder or its entry in muster.agents is gone or has an error.',
      actions: [{ label: 'Open Providers', name: 'open-provider' }],
    });
  }

  /** What the last good copy of the ACP registry says of it. */
  async registryEntry({ manifest }: Provider): Promise<RegistryEntry | undefined> {
    return (await this.contents()).registry.find(({ id }) => id === manifest.registryId);
  }

  choices({ id }: Provider): ProviderChoices {
    return this.options.settings?.().providers?.[id] ?? {};
  }

  private infoOf(provider: Provider): ProviderInfo {
    const { id, name, ways, manifest } = provider;
    return {
      id,
      name,
      description: manifest.description,
      ways,
      sharesSessions: Boolean(ways.chat && manifest.terminal?.sharesSessions),
      modes: manifest.modes,
      settings: settingValues(provider, this.choices(provider)),
    };
  }

  async list(): Promise<ProviderInfo[]> {
    return (await this.providers()).map((provider) => this.infoOf(provider));
  }

  async find(id: string): Promise<ProviderInfo | undefined> {
    const provider = (await this.contents()).index.find(id);
    return provider && this.infoOf(provider);
  }

  private async withLauncher<T>(id: string, use: (launcher: Launcher, provider: Provider) => Promise<T>): Promise<T> {
    return use(...(await Promise.all([this.launcher(), this.provider(id)])));
  }

  async whyUnavailable(id: string, way: Way): Promise<string | undefined> {
    if (!(await this.find(id))) return 'No such provider';
    return this.withLauncher(id, async (launcher, provider) => (await launcher.fault(provider, way))?.reason);
  }

  /** What a list says of it. Unlike `whyUnavailable`, it also tells of a model server that there is no sign of. */
  listedReason(id: string, way: Way): Promise<string | undefined> {
    return this.withLauncher(id, async (launcher, provider) =>
      (await launcher.lacksServer(provider)) ? NOT_INSTALLED : (await launcher.fault(provider, way))?.reason,
    );
  }

  /** The whole environment that the agent gets. */
  environment(id: string): Promise<Env> {
    return this.withLauncher(id, async (launcher, provider) => (await launcher.environment(provider)).env);
  }

  /** Rejects with a `Failure` that offers the next step. For a terminal, `args` come before those of `manifest.terminal`. */
  launch(id: string, way: Way): Promise<Launch> {
    return this.withLauncher(id, (launcher, provider) => launcher.launch(provider, way));
  }

  /** Where the agent's own program or the IDE is, if it is installed. */
  locate(id: string): Promise<string | undefined> {
    return this.withLauncher(id, (launcher, provider) => launcher.locate(provider));
  }

  /** The installed version. It is asked for once per file, and noted in version-history.json. */
  version(id: string): Promise<string | undefined> {
    return this.withLauncher(id, (launcher, provider) => launcher.version(provider));
  }

  /** Reads the folders and `muster.agents` again, if they have been read at all, and tells the listeners. */
  async reload(): Promise<void> {
    await (await this.shelf)?.reload();
  }

  /** Tells the listeners of a change outside the folders, such as an install or a stored key. */
  changed(): void {
    this.changes.fire();
  }

  dispose(): void {
    void this.shelf?.then((shelf) => shelf.dispose());
  }
}
