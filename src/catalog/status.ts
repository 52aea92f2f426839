// What the Providers page and Doctor say of a provider.
import { Failure, messageOf } from '../core/notice';
import type { KeyField, ProviderDetails, ProviderRow, SettingField, SettingValue } from '../core/providers-page';
import type { Way } from '../core/state';
import type { Catalog } from './catalog';
import { authVariables } from './environment';
import { hookStatus, type HookSubject } from './hooks/hooks';
import { iconOf } from './icons';
import { installCommands } from './install-commands';
import { copyUpdate } from './install/plans';
import { readInstalled } from './installed';
import { KEY_MISSING } from './launcher';
import { hasProgram, MUSTERS_COPY, NOT_INSTALLED, type Provider, type Tier } from './provider';
import { declaredSettings, settingValues } from './provider-settings';
import { Unavailable } from './resolver';
import { isUntested } from './versions';

const ORIGINS: Record<Tier, string> = {
  'built-in': 'Built in',
  upstream: 'From upstream',
  user: 'From your providers folder',
  settings: 'From muster.agents',
};

const waysOf = ({ ways }: Provider) => Object.keys(ways) as Way[];

/** What can be said of a provider that has no program of its own to find. */
function standing({ manifest: { category, url, demo } }: Provider): string {
  if (category === 'extension') return 'Runs in an IDE';
  if (category === 'model') return 'Model server';
  return url ? 'Remote' : demo ? 'Scripted' : 'Installed';
}

export async function providerRow(catalog: Catalog, provider: Provider): Promise<ProviderRow> {
  const { id, name, manifest } = provider;
  const launcher = await catalog.launcher();
  const hasInstaller = Boolean(manifest.registryId ?? installCommands(manifest, catalog.platform)[0]);
  const ways = await Promise.all(
    waysOf(provider).map(async (way) => {
      if (await launcher.lacksServer(provider)) return { way, reason: NOT_INSTALLED, installable: hasInstaller };
      const fault = await launcher.fault(provider, way);
      const offersInstall = fault?.notice.actions?.some(({ name }) => name.startsWith('install-'));
      return {
        way,
        reason: fault?.reason,
        installable: way === 'ide' ? Boolean(fault) && hasInstaller : Boolean(offersInstall),
      };
    }),
  );
  const isAbsent = ways.every(({ reason }) => reason === NOT_INSTALLED);
  const obstacle = ways.find(({ reason }) => reason && reason !== NOT_INSTALLED)?.reason;
  const warning = isAbsent ? undefined : (obstacle ?? ((await launcher.lacksKey(provider)) ? KEY_MISSING : undefined));
  return {
    id,
    name,
    description: manifest.description,
    aliases: manifest.aliases ?? [],
    icon: await iconOf(provider),
    group: provider.ways.ide ? 'ide' : isAbsent ? 'available' : 'ready',
    ways,
    status: isAbsent ? NOT_INSTALLED : (warning ?? standing(provider)),
    needsAttention: Boolean(warning),
    tested: Boolean(manifest.testedVersions?.length),
  };
}

export async function hookSubject(catalog: Catalog, { id, manifest }: Provider, cwd?: string): Promise<HookSubject> {
  return { id, hooks: manifest.hooks, configRoot: manifest.configRoot, env: await catalog.environment(id), cwd };
}

function settingFields(catalog: Catalog, provider: Provider): SettingField[] {
  const values = settingValues(provider, catalog.choices(provider));
  return Object.entries(declaredSettings(provider))
    .filter(([, setting]) => setting.public !== false)
    .map(([key, { type, label = key, description, options }]) => ({
      key,
      type,
      label,
      description,
      options: options?.map((option) =>
        typeof option === 'string'
          ? { value: option, label: option }
          : { ...option, label: option.label ?? option.value },
      ),
      value: values[key] as SettingValue | undefined,
    }));
}

/** What a form's control holds, as the setting's own type. Undefined is the default. */
export function parseSetting(provider: Provider, key: string, input: string | boolean): SettingValue | undefined {
  const setting = declaredSettings(provider)[key];
  if (!setting) throw new Failure(`${provider.name} has no setting “${key}”.`);
  if (typeof input === 'string' && input.trim() === '') return undefined;
  if (setting.type !== 'number') return input;
  const { min = -Infinity, max = Infinity, label = key } = setting;
  const value = Number(input);
  if (!Number.isFinite(value)) throw new Failure(`${label} takes a number.`);
  if (value < min) throw new Failure(`${label} is at least ${min}.`);
  if (value > max) throw new Failure(`${label} is at most ${max}.`);
  return value;
}

async function startOf(catalog: Catalog, provider: Provider, way: Way): Promise<ProviderDetails['starts']> {
  const { url, category } = provider.manifest;
  // A query or a user name may hold a token.
  if (way === 'chat' && url) return [{ way, target: url.replace(/\/\/[^/]*@/, '//').replace(/\?.*/, '') }];
  if (category === 'ide') {
    const target = await catalog.locate(provider.id);
    return [target ? { way, target } : { way, fault: `${provider.name} was not found on this machine.` }];
  }
  if (!provider.starts[way]) return [];
  try {
    return [{ way, target: (await (await catalog.launcher()).resolve(provider, way)).file }];
  } catch (error) {
    const advice = error instanceof Unavailable ? error.notice.output : undefined;
    return [{ way, fault: [messageOf(error), advice].filter(Boolean).join(' ') }];
  }
}

export async function providerDetails(catalog: Catalog, provider: Provider, cwd?: string): Promise<ProviderDetails> {
  const { manifest, starts } = provider;
  const choices = catalog.choices(provider);
  const [{ env, withheld, stored, fromShell }, copy] = await Promise.all([
    (await catalog.launcher()).environment(provider),
    readInstalled(catalog.options.home, provider.id),
  ]);
  const keyOf = (variable: Omit<KeyField, 'source'>): KeyField => {
    const source = stored.includes(variable.name) ? 'stored' : fromShell.includes(variable.name) ? 'shell' : 'settings';
    return { ...variable, source: env[variable.name] ? source : undefined };
  };
  const runs = hasProgram(provider) && !manifest.demo;
  const auto = manifest.binaries ?? [manifest.cli ?? (starts.chat ?? starts.terminal)?.command ?? []].flat();
  return {
    origin: ORIGINS[provider.tier],
    hasFile: provider.file !== '',
    homepage: manifest.homepage,
    testedVersions: manifest.testedVersions ?? [],
    starts: (await Promise.all(waysOf(provider).map((way) => startOf(catalog, provider, way)))).flat(),
    copy: copy && { version: copy.version, update: (await copyUpdate(catalog, provider, copy.version))?.version },
    updatesItself: Boolean(manifest.update && (await catalog.locate(provider.id))),
    executable:
      (runs && auto[0] !== MUSTERS_COPY && auto[0] !== '{node}') || manifest.category === 'ide' || choices.executable
        ? { value: choices.executable ?? '', auto: auto.join(', ') }
        : undefined,
    keys: authVariables(provider).map(keyOf),
    environment: runs ? { passed: Object.keys(env).sort(), withheld, added: choices.passEnv ?? [] } : undefined,
    settings: settingFields(catalog, provider),
    hooks: provider.ways.terminal && (await hookStatus(await hookSubject(catalog, provider, cwd))),
  };
}

export async function providerVersion(catalog: Catalog, provider: Provider) {
  const version = await catalog.version(provider.id);
  return version ? { version, untested: isUntested(provider, version) } : undefined;
}
