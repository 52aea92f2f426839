// Turns folders, in the order of their tiers, and `muster.agents` into one provider per agent.
import { checkEntry, type AgentEntry } from './agent-entry';
import { problemOf, type Folder } from './folders';
import { FieldError, type Problem, type Provider } from './provider';
import type { Manifest, Spawn } from './schema';

const isBridged = ({ category }: Manifest) => category === 'ide' || category === 'extension';

const lower = (name: string) => name.toLowerCase();

function spawnOf({ manifest: { spawn }, folder }: Folder): Spawn | undefined {
  if (!spawn) return undefined;
  const fill = (text: string) => text.replaceAll('{folder}', () => folder);
  const command = /^\.\.?[\\/]/.test(spawn.command) ? `{folder}/${spawn.command}` : spawn.command;
  const env = Object.fromEntries(Object.entries(spawn.env ?? {}).map(([name, value]) => [name, fill(value)]));
  return { command: fill(command), args: spawn.args?.map(fill), env };
}

function providerOf(source: Folder): Provider {
  const { manifest } = source;
  const provider: Provider = {
    ...source,
    id: manifest.type,
    name: manifest.displayName ?? manifest.name,
    ways: {},
    starts: {},
  };
  const spawn = spawnOf(source);
  // ADHDev's terminal providers may name their program in `binary` alone.
  const own = manifest.binaries?.[0] ?? (typeof manifest.binary === 'string' ? manifest.binary : undefined);
  if (isBridged(manifest)) provider.ways.ide = 'cdp';
  if (manifest.category === 'model') provider.ways.chat = 'ollama';
  if (manifest.category === 'acp') {
    provider.ways.chat = 'acp';
    if (!manifest.url) provider.starts.chat = spawn;
    if (manifest.terminal) provider.starts.terminal = { command: own ?? spawn?.command ?? manifest.type };
  }
  if (manifest.category === 'cli') provider.starts.terminal = spawn ?? { command: own ?? manifest.type };
  if (provider.starts.terminal) provider.ways.terminal = 'pty';
  return provider;
}

/** ADHDev has one folder for an agent's ACP mode and one for its terminal. Each replaces only its own. */
function withOneWay(base: Provider, part: Provider): Provider {
  const { manifest: own } = part;
  const manifest: Manifest = {
    ...base.manifest,
    aliases: [...(base.manifest.aliases ?? []), ...(own.aliases ?? [])],
    auth: [...(own.auth ?? []), ...(base.manifest.auth ?? [])],
    settings: { ...base.manifest.settings, ...own.settings },
    environment: {
      ...base.manifest.environment,
      pass: [...(base.manifest.environment?.pass ?? []), ...(own.environment?.pass ?? [])],
    },
  };
  const way = own.category === 'acp' ? 'chat' : 'terminal';
  if (way === 'chat') {
    Object.assign(manifest, { url: own.url, headers: own.headers });
  } else {
    // The folder's own arguments take the place of the built-in ones.
    manifest.terminal = own.terminal ?? (manifest.terminal && { ...manifest.terminal, baseArgs: [] });
    manifest.hooks = own.hooks ?? manifest.hooks;
    manifest.configRoot = own.configRoot ?? manifest.configRoot;
  }
  return {
    ...base,
    manifest,
    tier: part.tier,
    ways: { ...base.ways, [way]: part.ways[way] },
    starts: { ...base.starts, [way]: part.starts[way] },
  };
}

function withEntry(base: Provider | undefined, id: string, entry: AgentEntry): Provider {
  const { name, command, args, env, url, headers } = entry;
  if (!base && !command && !url) throw new FieldError('command', 'A new agent needs a command or a url.');
  const provider: Provider = base ?? {
    id,
    name: id,
    manifest: { type: id, name: id, category: 'acp' },
    folder: '',
    file: '',
    tier: 'settings',
    ways: {},
    starts: {},
  };
  const old = provider.starts.chat;
  const program = command ?? old?.command;
  const address = url ?? (command ? undefined : provider.manifest.url);
  const chat = program && !address ? { ...old, command: program, args: args ?? old?.args } : undefined;
  return {
    ...provider,
    name: name ?? provider.name,
    ownChat: command !== undefined && command !== old?.command,
    manifest: { ...provider.manifest, url: address, headers: headers ?? provider.manifest.headers },
    ways: chat || address ? { ...provider.ways, chat: 'acp' } : provider.ways,
    starts: { ...provider.starts, chat },
    env,
  };
}

/** The providers, by id and by their other names. Letter case does not matter. */
export class ProviderIndex {
  private readonly byName = new Map<string, Provider>();

  constructor(readonly all: Provider[]) {
    // A later name wins, so that an id always beats an alias.
    for (const provider of all) {
      const { aliases = [], adhdevTypes = [] } = provider.manifest;
      for (const name of [...aliases, ...adhdevTypes]) this.byName.set(lower(name), provider);
    }
    for (const provider of all) this.byName.set(lower(provider.id), provider);
  }

  find(name: string): Provider | undefined {
    return this.byName.get(lower(name));
  }
}

export function combine(folders: Folder[], entries: Record<string, unknown>, problems: Problem[]): ProviderIndex {
  const agents = new Map<string, Provider>();
  const bridged = new Map<string, Provider>();
  const seen = new Map<string, string>();
  for (const folder of folders) {
    const provider = providerOf(folder);
    const type = lower(provider.id);
    const key = `${folder.tier} ${isBridged(folder.manifest)} ${type}`;
    const twin = seen.get(key);
    if (twin) {
      problems.push({ file: folder.file, field: 'type', reason: `${twin} has the same type.` });
      continue;
    }
    seen.set(key, folder.file);
    if (isBridged(folder.manifest)) {
      bridged.set(type, provider);
      continue;
    }
    const whole = agents.has(type)
      ? undefined
      : [...agents.values()].find(({ manifest }) => manifest.adhdevTypes?.includes(type));
    if (whole) agents.set(lower(whole.id), withOneWay(whole, provider));
    else agents.set(type, { ...provider, id: agents.get(type)?.id ?? provider.id });
  }
  const known = new ProviderIndex([...agents.values()]);
  for (const [id, entry] of Object.entries(entries)) {
    try {
      const provider = withEntry(known.find(id), id, checkEntry(id, entry));
      agents.set(lower(provider.id), provider);
    } catch (error) {
      problems.push(problemOf(`muster.agents.${id}`, error));
    }
  }
  // An IDE and its vendor's agent can have one type, as Cursor's do. They are two things to the user.
  const ides = [...bridged].map(([type, ide]) =>
    agents.has(type) ? { ...ide, id: `${ide.id}-${ide.manifest.category}` } : ide,
  );
  return new ProviderIndex([...ides, ...agents.values()].sort((a, b) => (lower(a.name) < lower(b.name) ? -1 : 1)));
}
