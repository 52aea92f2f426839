// The one answer to "which program would start?", for the picker, for validating an override and for launch.
import { access } from 'node:fs/promises';
import { dirname, join, normalize } from 'node:path';
import { Failure, RETRY, type Action, type Notice } from '../core/notice';
import type { Way } from '../core/state';
import { findExecutable, missingInterpreter } from '../system/executables';
import { expandHome } from '../system/paths';
import { nodeLaunch } from '../system/processes';
import { describeInstall, installCommands } from './install-commands';
import { agentFolder, readInstalled } from './installed';
import { MUSTERS_COPY, NOT_INSTALLED, type Env, type Program, type Provider } from './provider';

/** A failure with a few words for a list, such as "Not installed". */
export class Unavailable extends Failure {
  constructor(
    readonly reason: string,
    title: string,
    rest: Omit<Notice, 'severity' | 'title'>,
  ) {
    super(title, rest);
  }
}

export const settingsAction = ({ id }: Provider): Action => ({
  label: 'Open Provider Settings',
  name: 'open-provider',
  arg: id,
});

const installAction = ({ id }: Provider, way: Way, label: string): Action => ({
  label,
  name: way === 'chat' ? 'install-for-chat' : 'install-for-terminal',
  arg: id,
  retries: true,
});

export interface Lookup {
  provider: Provider;
  /** The agent's own environment. */
  env: Env;
  /** The user's override. Without one, the provider's binary names are looked up on PATH. */
  executable?: string;
  home: string;
  platform: NodeJS.Platform;
  /** The major version of the `node` at that path. */
  nodeVersion(path: string): Promise<number | undefined>;
}

export interface Resolved extends Program {
  /** The file that holds the agent or its adapter, which for a script is not `command`. */
  file: string;
  source: 'override' | 'path' | 'muster';
  /** Known without asking, for a copy that Muster installed. */
  version?: string;
}

function ownNames({ manifest, starts }: Provider): string[] {
  const start = starts.chat ?? starts.terminal;
  return manifest.binaries ?? (start ? [start.command] : []);
}

/** Whether chat goes through a program other than the agent's own. */
export const usesAdapter = (provider: Provider): boolean =>
  Boolean(provider.starts.chat && !ownNames(provider).includes(provider.starts.chat.command));

async function firstFound(names: string[], env: Env): Promise<string | undefined> {
  return (await Promise.all(names.map((name) => findExecutable(expandHome(name, env.HOME), env)))).find(Boolean);
}

/** The agent's own program. An override that fails is an error, whatever else is on PATH. */
export async function findAgent({ provider, env, executable }: Lookup): Promise<string | undefined> {
  const found = await firstFound(executable ? [String(executable)] : ownNames(provider), env);
  if (found || !executable) return found;
  throw new Unavailable('Executable not found', `The executable set for ${provider.name} cannot be run.`, {
    detail: `“${executable}” is neither an executable file nor a command on PATH. It takes a full path or a name, without arguments.`,
    actions: [settingsAction(provider), RETRY],
  });
}

/** What keeps a file from running: no interpreter, or a Node that is too old. */
export async function interpreterFault(
  lookup: Lookup,
  file: string,
  oldest?: number,
): Promise<Unavailable | undefined> {
  const { provider, env } = lookup;
  const missing = await missingInterpreter(file, env);
  const needs = (what: string, detail: string) =>
    new Unavailable(`Needs ${what}`, `${provider.name} needs ${what}.`, { detail, actions: [RETRY] });
  if (missing) {
    const what = missing === 'node' ? `Node ${oldest ?? ''}`.trim() : missing;
    return needs(what, `${file} is run by “${missing}”, which is not on your shell’s PATH.`);
  }
  // With no PATH to find it on, the interpreter is always named.
  if (!oldest || (await missingInterpreter(file, {})) !== 'node') return undefined;
  const node = (await findExecutable('node', env))!;
  const version = (await lookup.nodeVersion(node)) ?? oldest;
  return version < oldest ? needs(`Node ${oldest}`, `${node} is Node ${version}.`) : undefined;
}

async function installedCopy({ provider, home }: Lookup, way: Way, agent?: string): Promise<Resolved | undefined> {
  const record = await readInstalled(home, provider.id);
  if (!record || (record.needsAgent && !agent)) return undefined;
  const file = join(agentFolder(home, provider.id), record.folder, record.program);
  if (await access(file).catch(() => 'gone')) return undefined;
  const { command, args, env } = record.isScript ? nodeLaunch(file) : { command: file, args: [], env: {} };
  const acp = way === 'chat' ? record : undefined;
  const program = { command, args: [...args, ...(acp?.args ?? [])], env: { ...env, ...acp?.env } };
  return { ...program, file, source: 'muster', version: record.version };
}

function notInstalled({ provider, platform }: Lookup, way: Way, command: string, agent?: string): Unavailable {
  const { name, manifest } = provider;
  const isShipped = way === 'terminal' || (provider.tier !== 'settings' && command === manifest.spawn?.command);
  const viaAdapter = way === 'chat' && usesAdapter(provider);
  if (isShipped && viaAdapter && manifest.adapter) {
    const title = agent ? `Chat with ${name} needs its ACP adapter.` : `${name} is not installed.`;
    return new Unavailable(agent ? 'Adapter not installed' : NOT_INSTALLED, title, {
      detail: `Muster can install ${manifest.adapter.package} in its own folder. ${
        agent ? `It will drive your ${agent}.` : `It comes with a copy of ${name}.`
      }`,
      actions: [installAction(provider, way, agent ? 'Install the Adapter' : 'Install'), settingsAction(provider)],
    });
  }
  const [best] = isShipped ? installCommands(manifest, platform) : [];
  const canInstall = isShipped && (best ?? manifest.registryId);
  const fault = `“${command}” is ${/[\\/]/.test(command) ? 'not an executable file' : 'not on your shell’s PATH'}.`;
  return new Unavailable(NOT_INSTALLED, `${name} is not installed.`, {
    detail: command === MUSTERS_COPY ? 'It comes from the ACP registry.' : fault + (best ? ' To install it:' : ''),
    output: best && describeInstall(best),
    actions: [...(canInstall ? [installAction(provider, way, 'Install…')] : []), RETRY, settingsAction(provider)],
  });
}

/** An adapter starts the agent without a shell, which Windows allows only for an .exe. Its own copy serves otherwise. */
export const canDrive = (agent: string | undefined, platform: NodeJS.Platform): agent is string =>
  agent !== undefined && (platform !== 'win32' || /\.exe$/i.test(agent));

/** Left in place, the variable would reach the agent's commands, and turn every Electron app there into Node. */
const FORGET_ELECTRON = ['--import', 'data:text/javascript,delete process.env.ELECTRON_RUN_AS_NODE'];

/** Rejects with `Unavailable`. The result's `env` holds only what is to be added. */
export async function resolve(lookup: Lookup, way: Way): Promise<Resolved> {
  const { provider, env, platform } = lookup;
  const { manifest } = provider;
  const start = provider.starts[way];
  const { command, args = [] } = start ?? { command: provider.id };
  if (command === '{node}' && !lookup.executable) {
    const [script = '', ...rest] = args;
    const program = nodeLaunch(script, ...rest);
    return { ...program, env: { ...start?.env, ...program.env }, file: normalize(script), source: 'path' };
  }

  const agent = await findAgent(lookup);
  const isOwn = ownNames(provider).includes(command);
  const isUsers = way === 'chat' && provider.ownChat;
  const beside = agent && !isUsers && !/[\\/]/.test(command) ? [join(dirname(agent), command)] : [];
  const file = isOwn ? agent : start && (await firstFound([...beside, command], env));
  const adapter = way === 'chat' && !isOwn ? manifest.adapter : undefined;
  const driven = canDrive(agent, platform) ? agent : undefined;
  const pointer = adapter?.agentPathEnv;
  const drives = pointer && driven && (lookup.executable || !env[pointer]) ? { [pointer]: driven } : {};

  const oldestNode = isUsers ? undefined : (adapter?.node ?? manifest.requires?.node);
  const fault = file ? await interpreterFault(lookup, file, oldestNode) : undefined;
  const source = isOwn && lookup.executable ? 'override' : 'path';
  if (file && !fault) return { command: file, args, env: { ...start?.env, ...drives }, file, source };
  if (fault && source === 'override') throw fault;

  // What the user or another folder has put in the shipped command's place is never swapped for Muster's copy.
  const isShipped = way === 'chat' ? start?.command === manifest.spawn?.command : isOwn && !usesAdapter(provider);
  const copy = isShipped ? await installedCopy(lookup, way, driven ?? (pointer && env[pointer])) : undefined;
  if (copy) {
    // An adapter with its own agent may start that on this Node too, and then needs the variable.
    const forget = copy.command === process.execPath && driven ? FORGET_ELECTRON : [];
    return { ...copy, args: [...forget, ...copy.args], env: { ...start?.env, ...copy.env, ...drives } };
  }
  if (!fault) throw notInstalled(lookup, way, command, way === 'chat' ? driven : undefined);
  if (isShipped && adapter) fault.notice.actions?.unshift(installAction(provider, way, 'Install Muster’s Copy'));
  throw fault;
}
