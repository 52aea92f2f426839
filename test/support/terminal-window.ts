// A window without the editor for terminal sessions, and the provider of the scripted terminal UI.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Catalog } from '../../src/catalog/catalog';
import { PtyRuntime, type PtyRuntimeOptions } from '../../src/runtimes/pty/runtime';
import type { Session } from '../../src/sessions/session';
import { Sessions } from '../../src/sessions/sessions';
import { useWatchdog } from '../../src/system/processes';
import { builtEntry, extensionRoot } from './built';
import { isolatedEnvironment } from './environment';
import { openStore, quietLog as log } from './stored';
import { tempFolder, type Files } from './temp';
import { until } from './until';

const decision = (behavior: string) => ({ decision: { behavior } });

export const TUI_HOOKS = {
  format: 'nested-json',
  launchArgs: ['--settings', '{hooks}'],
  events: {
    cancelled: ['Interrupt'],
    needsApproval: ['PermissionRequest'],
    prompt: ['UserPromptSubmit'],
    toolStart: ['PreToolUse'],
    toolEnd: ['PostToolUse'],
    idle: ['Stop', 'Ready'],
    sessionId: ['SessionStart'],
  },
  toolKinds: { execute: ['Bash'] },
  answers: { event: 'PermissionRequest', allow: decision('allow'), reject: decision('deny') },
};

export const TUI_PROGRAM = { 'scripted-tui': join(__dirname, 'scripted-tui.mjs'), node: process.execPath };

/** The manifest of the provider `tui`, by its path under Muster's data folder. */
export const tuiProvider = (flags: string[] = [], { terminal, ...rest }: Record<string, unknown> = {}): Files => ({
  'providers/cli/tui/provider.json': {
    type: 'tui',
    name: 'Scripted TUI',
    category: 'cli',
    binaries: ['scripted-tui'],
    terminal: {
      baseArgs: flags,
      newSessionArgs: ['--session-id', '{id}'],
      resumeByIdArgs: ['--resume', '{id}'],
      ...(terminal as object),
    },
    hooks: TUI_HOOKS,
    ...rest,
  },
});

/** What the scripted UI has noted in `folder` under this key. */
export function noted(folder: string, key: 'args' | 'pid' | 'url' | 'input' | 'prompt' | 'ran' | 'flooded') {
  const file = join(folder, 'tui.log');
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line)).flatMap((entry) => (key in entry ? [entry[key]] : []));
}

export interface TerminalHostOptions extends Partial<PtyRuntimeOptions> {
  /** Under Muster's data folder. */
  files?: Files;
  /** The login environment. */
  env?: Record<string, string>;
  settings?: object;
}

export function terminalHost({ files = tuiProvider(), env, settings = {}, ...options }: TerminalHostOptions = {}) {
  useWatchdog(builtEntry('watchdog'));
  const home = tempFolder(files);
  const login = env ?? isolatedEnvironment(tempFolder(), TUI_PROGRAM);
  const catalog = new Catalog({ extensionRoot, home, log, env: async () => login, settings: () => settings });
  const runtime = () => new PtyRuntime({ catalog, home, log, mayInstallHooks: async () => true, ...options });
  return { home, env: login, catalog, runtime };
}

export function terminalWindow(options: TerminalHostOptions = {}, folder = tempFolder()) {
  const host = terminalHost(options);
  const sessions = new Sessions({ store: openStore(host.home), providers: host.catalog, log, folders: () => [folder] });
  sessions.addRuntime('pty', async () => host.runtime());
  return {
    ...host,
    folder,
    sessions,
    noted: (key: Parameters<typeof noted>[1]) => noted(folder, key),
    /** The agent starts with the first prompt, or on `connect`. */
    create: (providerId = 'tui') => sessions.create({ providerId, cwd: folder, way: 'terminal', lazy: true }),
    close: () => sessions.dispose().finally(() => host.catalog.dispose()),
  };
}

/** The screen as a new tab would get it, without its escape sequences. */
export function screenOf(session: Session): string {
  let screen = '';
  session.link?.terminal?.attach((data) => void (screen += data)).dispose();
  return screen.replace(/\x1b\[\d*C/g, ' ').replace(/\x1b\[[\d;?]*\w/g, '');
}

export const screenShows = (session: Session, text: string | RegExp, timeoutMs?: number) =>
  until(`"${text}" on the screen`, () => screenOf(session).match(text), timeoutMs).catch((error) => {
    throw new Error(`${error.message}\n${screenOf(session)}${JSON.stringify(session.state.banners)}`);
  });

export const press = (session: Session, ...keys: string[]) => keys.forEach((key) => session.link!.terminal!.input(key));
