// An extension host without VS Code: real sessions, store, catalog and runtimes, in a process that a test can kill.
import { createReadStream } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { Catalog } from '../../src/catalog/catalog';
import { AcpRuntime } from '../../src/runtimes/acp/acp-runtime';
import type { Limits } from '../../src/runtimes/acp/host';
import { Bridge } from '../../src/runtimes/cdp/bridge';
import { CdpRuntime } from '../../src/runtimes/cdp/runtime';
import { OllamaRuntime } from '../../src/runtimes/ollama/ollama-runtime';
import { PtyRuntime } from '../../src/runtimes/pty/runtime';
import { chatCalls } from '../../src/sessions/calls';
import { Feed } from '../../src/sessions/feed';
import type { Session } from '../../src/sessions/session';
import { Sessions } from '../../src/sessions/sessions';
import { Store } from '../../src/store/store';
import { useWatchdog } from '../../src/system/processes';

/** The most streamed text that a crash may cost. */
const MAY_BE_LOST_MS = 250;
const RECONNECT_MS = 20;

const [extensionRoot, watchdog, workerPath] = process.argv.slice(2);
const quiet = () => {};
const log = { trace: quiet, info: quiet, warn: quiet, error: quiet };
const post = (message: object) => void process.send(message, quiet);
useWatchdog(watchdog);
process.on('disconnect', () => process.exit());

let limits: Partial<Limits>;
let catalog: Catalog, store: Store, sessions: Sessions, session: Session, feed: Feed | undefined;

/**
 * Reports each chunk of text from the moment at which the store must have it. That moment is a timer of this process,
 * which fires after the journal's however slow the machine is, and then the writes that are under way.
 */
function reportDueText(): void {
  const { save } = store;
  /** The length of each text item that has been written, by its index. */
  const stored = new Map<number, number>();
  let emitted = 0;
  let writing: Promise<unknown> = Promise.resolve();
  let reported: Promise<unknown> = Promise.resolve();
  async function write(record, items): Promise<boolean> {
    const saved = await save(record, items);
    for (const [index, item] of items) if (item.kind === 'agent') stored.set(index, item.text.length);
    return saved;
  }
  Object.assign(store, { save: (record, items) => (writing = write(record, items)) });
  const written = () => nextTurn().then(() => writing.catch(quiet));
  sessions.observe({
    event({ id }, event) {
      if (event.type !== 'text') return;
      const end = (emitted += event.text.length);
      const isLate = () => [...stored.values()].reduce((a, b) => a + b, 0) < end;
      const late = sleep(MAY_BE_LOST_MS).then(written).then(written).then(isLate);
      reported = Promise.all([late, reported]).then(([late]) => post({ due: { id, text: event.text, late } }));
    },
  });
}

const methods = {
  /** Opens a window with a new session, or with the one that `restore` brings back. */
  async open({ home, folder, env, settings = {}, port, providerId, way, restores }) {
    catalog = new Catalog({ extensionRoot, home, log, env: async () => env, settings: () => settings });
    store = new Store({ home, workerPath, log });
    sessions = new Sessions({ store, providers: catalog, log, folders: () => [folder] });
    limits = { reconnectMs: RECONNECT_MS };
    reportDueText();
    const bridge = new Bridge({ catalog, ports: () => (port ? [port] : []) });
    const keys = { get: async () => undefined };
    const editor = { tracing: () => false, otherFolders: () => [], mcpServers: async () => [], systemPrompt: quiet };
    sessions.addRuntime('acp', async () => new AcpRuntime({ log, catalog, version: '0', keys, limits, ...editor }));
    sessions.addRuntime('pty', async () => new PtyRuntime({ catalog, home, log, mayInstallHooks: async () => true }));
    sessions.addRuntime('cdp', async () => new CdpRuntime(bridge, log));
    sessions.addRuntime('ollama', async () => new OllamaRuntime(catalog, async () => env));
    await sessions.restore();
    if (restores) session = sessions.list()[0];
    else {
      const survey = port && (await bridge.surveyOne(await catalog.provider(providerId)));
      const target = survey ? JSON.stringify(survey.chats[0].target) : undefined;
      session = await sessions.create({ providerId, way, cwd: folder, target, lazy: way === 'terminal' });
      await session.journal.save();
    }
    return session.id;
  },
  async close() {
    methods.killView();
    await sessions.dispose();
    catalog.dispose();
  },
  chat: (method, ...args) => chatCalls(session, store)[method](...args),
  setLimits: (changed) => void Object.assign(limits, changed),
  start: () => session.start(),
  disconnect: () => session.disconnect(),
  closeSession: () => sessions.close(session),
  truth: async () => ({ items: await session.history(), state: session.state, linked: Boolean(session.link) }),
  openView() {
    feed = new Feed(session, (view) => post({ view }));
    feed.sync();
  },
  hideView: () => feed?.pause(),
  showView: () => feed?.resume(),
  killView: () => void (feed = feed?.dispose() ?? undefined),
  /** Stands in for another program that takes all the room on the disk, which only this process can see. */
  fill: (folder) => writeFile(join(folder, 'ballast'), createReadStream('/dev/zero')).catch((error) => error.code),
  free: (folder) => rm(join(folder, 'ballast')),
};

process.on('message', async ({ id, method, args }) => {
  try {
    post({ id, value: await methods[method](...args) });
  } catch (error) {
    post({ id, error: error.message });
  }
});
