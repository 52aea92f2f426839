// A window without the editor: real sessions, store, catalog and ACP runtime, with files straight from disk.
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Catalog } from '../../src/catalog/catalog';
import type { Item } from '../../src/core/items';
import type { Prompt } from '../../src/core/prompt';
import type { Status } from '../../src/core/state';
import { AcpRuntime } from '../../src/runtimes/acp/acp-runtime';
import type { AcpHost, Key } from '../../src/runtimes/acp/host';
import type { Session } from '../../src/sessions/session';
import { Sessions, type NewSession } from '../../src/sessions/sessions';
import { useWatchdog } from '../../src/system/processes';
import { builtEntry, extensionRoot } from './built';
import { isolatedEnvironment } from './environment';
import { scriptedAgent, type Script } from './scripted-agent';
import { openStore } from './stored';
import { tempFolder } from './temp';
import { until } from './until';

export interface HostOptions extends Partial<AcpHost> {
  /** `muster.agents`. */
  agents?: Record<string, object>;
  /** The login environment. */
  env?: Record<string, string>;
}

export function acpHost({ agents = {}, env = isolatedEnvironment(tempFolder()), ...overrides }: HostOptions = {}) {
  useWatchdog(builtEntry('watchdog'));
  const logged: string[] = [];
  const note = (line: string) => void logged.push(line);
  const log = { trace: note, info: note, warn: note, error: note };
  const keys = new Map<string, Key | undefined>();
  const variables: Record<string, string> = {};
  /** Path → the text in the editor. */
  const unsaved = new Map<string, string>();
  const settings = () => ({ agents });
  const catalog = new Catalog({
    extensionRoot,
    home: tempFolder(),
    log,
    settings,
    env: async () => env,
    secrets: async () => variables,
  });
  const onDisk = (path: string) => readFile(path, 'utf8').catch(() => undefined);
  const unexpected = (what: string) => () => Promise.reject(new Error(`The test did not expect ${what}.`));
  const host: AcpHost = {
    log,
    catalog,
    tracing: () => false,
    version: '0.0.0',
    otherFolders: () => [],
    mcpServers: async () => [],
    systemPrompt: () => undefined,
    askSecret: unexpected('a question for a key'),

    runInTerminal: unexpected('a terminal'),
    keys: {
      get: async (id) => keys.get(id),
      set: async (id, key) => void keys.set(id, key),
      setVariable: async (_id, name, value) => void (variables[name] = value),
    },
    buffers: {
      read: async (path) => unsaved.get(path) ?? onDisk(path),
      async update(path, change) {
        const [saved, typed] = [await onDisk(path), unsaved.get(path)];
        const text = change(
          typed !== undefined ? { text: typed, saved } : saved === undefined ? saved : { text: saved },
        );
        if (text === undefined) return;
        unsaved.delete(path);
        await mkdir(dirname(path), { recursive: true });
        await writeFile(path, text);
      },
    },
    ...overrides,
  };
  return { host, catalog, logged, keys, unsaved };
}

export const reaches = (session: Session, status: Status) =>
  until(status, () => session.state.status === status).catch(async (error) => {
    const { status, banners } = session.state;
    throw new Error(`${error.message} ${JSON.stringify({ status, banners, last: await session.history(3) })}`);
  });

/** A transcript in one line per item. */
export const outlineOf = (items: Item[]): string[] =>
  items.map((item) => {
    const status = item.kind === 'tool' ? ` (${item.status})` : '';
    const said = 'text' in item ? item.text : 'title' in item ? item.title : 'media' in item ? item.media.name : '';
    return `${item.parent ? '  ' : ''}${item.kind}: ${said}${status}`;
  });

export const shown = async (session: Session) => outlineOf(await session.history());

export function windowOver(options: HostOptions, folder = tempFolder()) {
  const parts = acpHost(options);
  const home = tempFolder();
  const open = () => {
    const { catalog, host } = parts;
    const sessions = new Sessions({
      store: openStore(home),
      providers: catalog,
      log: host.log,
      folders: () => [folder],
    });
    sessions.addRuntime('acp', async () => new AcpRuntime(host));
    return sessions;
  };
  const window = {
    ...parts,
    folder,
    sessions: open(),
    /** Starts a session, and does not wait for its agent. */
    start: (fields: Partial<NewSession> = {}) =>
      window.sessions.create({ providerId: 'scripted', cwd: folder, ...fields }),
    async chat(fields: Partial<NewSession> = {}): Promise<Session> {
      const session = await window.start(fields);
      await session.connect();
      return session;
    },
    /** Closes the window, opens another, and gives the same session there. */
    async restart(session: Session): Promise<Session> {
      await window.sessions.dispose();
      window.sessions = open();
      return window.sessions.open(session.id);
    },
    async dispose() {
      await window.sessions.dispose();
      parts.catalog.dispose();
    },
  };
  return window;
}

export type AcpWindow = Awaited<ReturnType<typeof acpWindow>>;

/** A window whose provider `scripted` follows `script`. */
export async function acpWindow(script: Script = {}, options: HostOptions = {}) {
  const agent = await scriptedAgent(script);
  const agents: Record<string, object> = { scripted: agent.entry, ...options.agents };
  const window = windowOver({ ...options, agents });
  return Object.assign(window, {
    agent,
    agents,
    /** Sends a prompt, and gives the agent's side of that turn. */
    turn(session: Session, prompt: string | Prompt = 'Go') {
      session.send(typeof prompt === 'string' ? { text: prompt } : prompt);
      return agent.nextTurn();
    },
    close: () => window.dispose().finally(agent.stop),
  });
}
