// Puts together what a provider starts: its program, its settings and its environment.
import { Failure, RETRY } from '../core/notice';
import type { Way } from '../core/state';
import { overlay } from '../system/env';
import { loginEnv } from '../system/login-env';
import type { Catalog } from './catalog';
import { authVariables, inherit, type Inheritance } from './environment';
import { locateIde } from './locate-ide';
import { hasProgram, NOT_INSTALLED, type Env, type Launch, type Provider } from './provider';
import { declaredSettings, deliverSettings, isSet, settingText, settingValues } from './provider-settings';
import {
  findAgent,
  interpreterFault,
  resolve,
  settingsAction,
  Unavailable,
  type Lookup,
  type Resolved,
} from './resolver';
import type { Versions } from './versions';

export interface AgentEnvironment extends Inheritance {
  /** Variables whose value is that of the user's shell. */
  fromShell: string[];
  /** Variables that the user has stored with Muster. */
  stored: string[];
}

export const KEY_MISSING = 'API key missing';

/** npm's `.cmd` files call a bare `node`, which Windows would look for in the repository first. */
const safeguards = (platform: NodeJS.Platform): Env =>
  platform === 'win32' ? { NoDefaultCurrentDirectoryInExePath: '1' } : {};

export class Launcher {
  private loaded?: Promise<Versions>;

  constructor(private readonly catalog: Catalog) {}

  /** Most launches ask for no version, and need not load what it takes. */
  private versions(): Promise<Versions> {
    const { platform, options } = this.catalog;
    return (this.loaded ??= import('./versions').then(
      ({ Versions }) => new Versions(options.home, platform, options.log),
    ));
  }

  /** With `refresh`, the login shell is asked again, since an installer may have changed PATH. */
  loginEnv(options?: { refresh?: boolean }): Promise<Env> {
    return (this.catalog.options.env ?? loginEnv)(options);
  }

  private delivered(provider: Provider) {
    return deliverSettings(provider, settingValues(provider, this.catalog.choices(provider)));
  }

  /** The environment without the stored keys, which finding a program does not need and a keychain is slow to give. */
  private async inherited(provider: Provider): Promise<Inheritance & { own: Env }> {
    const { catalog } = this;
    const [login, all] = await Promise.all([this.loginEnv(), catalog.providers()]);
    const added = [catalog.options.settings?.().passEnv ?? [], catalog.choices(provider).passEnv ?? []]
      .flat()
      .map(String);
    const marks = all.flatMap(({ manifest }) => manifest.environment?.parentMarks ?? []);
    const { env, withheld } = inherit(login, provider, added, marks);
    const own = { ...this.delivered(provider).env, ...provider.env };
    return { env: overlay(catalog.platform, env, own), withheld, own };
  }

  async environment(provider: Provider): Promise<AgentEnvironment> {
    const [{ env, withheld, own }, stored = {}] = await Promise.all([
      this.inherited(provider),
      this.catalog.options.secrets?.(provider.id),
    ]);
    return {
      env: overlay(this.catalog.platform, env, stored),
      withheld,
      fromShell: Object.keys(env).filter((name) => !(name in own || name in stored)),
      stored: Object.keys(stored),
    };
  }

  async lookup(provider: Provider, executable = this.catalog.choices(provider).executable): Promise<Lookup> {
    const { env } = await this.inherited(provider);
    const { platform, options } = this.catalog;
    const nodeVersion = async (path: string) =>
      parseInt((await (await this.versions()).ofProgram(path, env)) ?? '') || undefined;
    return { provider, env, executable, home: options.home, platform, nodeVersion };
  }

  /** Rejects with a `Failure` if the agent could not start with this override. */
  async validate(provider: Provider, executable: string): Promise<void> {
    const lookup = await this.lookup(provider, executable);
    const fault = await interpreterFault(lookup, (await findAgent(lookup))!, provider.manifest.requires?.node);
    if (fault) throw fault;
  }

  /** No key is set, and the manifest knows of no other way to sign in. */
  async lacksKey(provider: Provider): Promise<boolean> {
    const { auth = [], requires } = provider.manifest;
    const keys = authVariables(provider).filter(({ isKey }) => isKey);
    if (keys.length === 0 || (!requires?.apiKey && auth.some(({ type }) => type !== 'env_var'))) return false;
    const { env } = await this.environment(provider);
    return !keys.some(({ name }) => env[name]);
  }

  /** Fills `{key}` in the arguments from the provider's settings. */
  private filled(provider: Provider, args: string[]): string[] {
    const declared = declaredSettings(provider);
    const values = settingValues(provider, this.catalog.choices(provider));
    const fill = (whole: string, key: string) => {
      if (!Object.hasOwn(declared, key)) return whole;
      if (isSet(values[key])) return settingText(values[key]);
      throw new Unavailable('Needs a setting', `${provider.name} needs a setting.`, {
        detail: `Fill in “${declared[key]?.label ?? key}”.`,
        actions: [settingsAction(provider), RETRY],
      });
    };
    return args.map((arg) => arg.replace(/\{(\w+)\}/g, fill));
  }

  /** Rejects with `Unavailable`. */
  async resolve(provider: Provider, way: Way): Promise<Resolved> {
    const resolved = await resolve(await this.lookup(provider), way);
    const needsKey = provider.manifest.requires?.apiKey && !(way === 'chat' && provider.ownChat);
    if (needsKey && (await this.lacksKey(provider))) {
      const names = authVariables(provider).flatMap(({ name, isKey }) => (isKey ? [name] : []));
      throw new Unavailable(KEY_MISSING, `${provider.name} needs an API key.`, {
        detail: `Store one in its settings, or set ${names.join(' or ')} in your shell.`,
        actions: [settingsAction(provider), RETRY],
      });
    }
    return { ...resolved, args: [...this.filled(provider, resolved.args), ...this.delivered(provider).args] };
  }

  /** Model servers and remote agents are not asked: their runtime finds out when it connects. */
  private startsProgram({ ways, manifest }: Provider, way: Way): boolean {
    return ways[way] === 'pty' || (ways[way] === 'acp' && !manifest.url);
  }

  /** What keeps it from opening this way, found without starting it. */
  async fault(provider: Provider, way: Way): Promise<Unavailable | undefined> {
    const { name, ways, manifest } = provider;
    if (!ways[way]) return new Unavailable(`Has no ${way} mode`, `${name} cannot be opened that way.`, {});
    if (manifest.category === 'ide' && !(await this.locate(provider))) {
      return new Unavailable(NOT_INSTALLED, `${name} is not installed.`, {});
    }
    if (!this.startsProgram(provider, way)) return undefined;
    return this.resolve(provider, way).then(
      () => undefined,
      (error: unknown) => (error instanceof Unavailable ? error : Promise.reject(error)),
    );
  }

  /**
   * Neither a model server's program nor an address for it is known here. Lists then call it not installed.
   * It can still be opened, since one in a container may listen at the default address.
   */
  async lacksServer(provider: Provider): Promise<boolean> {
    if (provider.manifest.category !== 'model') return false;
    const variable = provider.manifest.settings?.host?.env;
    const { env } = await this.inherited(provider);
    return (
      !this.catalog.choices(provider).settings?.host && !(variable && env[variable]) && !(await this.locate(provider))
    );
  }

  async launch(provider: Provider, way: Way): Promise<Launch> {
    const { url, headers } = provider.manifest;
    const { meta } = this.delivered(provider);
    if (way === 'chat' && url) return { url, headers, meta };
    if (!this.startsProgram(provider, way)) throw new Failure(`${provider.name} has no program to start for ${way}.`);
    const resolved = await this.resolve(provider, way).catch(async (error: unknown) => {
      if (!(error instanceof Unavailable)) throw error;
      // The user may have installed it, or changed their shell's start-up files, since the shell was asked.
      await this.loginEnv({ refresh: true });
      return this.resolve(provider, way);
    });
    const { env, stored } = await this.environment(provider);
    const chosen = Object.entries(env).filter(([name]) => stored.includes(name) || provider.env?.[name] !== undefined);
    const whole = overlay(
      this.catalog.platform,
      safeguards(this.catalog.platform),
      env,
      resolved.env,
      Object.fromEntries(chosen),
    );
    const isKey = (name: string) => authVariables(provider).find((variable) => variable.name === name)?.isKey ?? true;
    const secrets = stored.filter(isKey).map((name) => env[name]!);
    return { command: resolved.command, args: resolved.args, env: whole, meta, secrets };
  }

  async locate(provider: Provider): Promise<string | undefined> {
    const lookup = await this.lookup(provider);
    if (provider.manifest.category === 'ide') return locateIde(lookup);
    return hasProgram(provider) || provider.manifest.binaries ? findAgent(lookup).catch(() => undefined) : undefined;
  }

  async version(provider: Provider): Promise<string | undefined> {
    const [file, lookup] = await Promise.all([this.locate(provider), this.lookup(provider)]);
    if (file) return (await this.versions()).detect(provider, file, lookup.env);
    const copy = provider.ways.chat === 'acp' ? await resolve(lookup, 'chat').catch(() => undefined) : undefined;
    if (copy?.version) await (await this.versions()).note(provider.id, copy.version);
    return copy?.version;
  }
}
