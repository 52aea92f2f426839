// Other IDEs for Muster to attach to, and a Muster without an editor that attaches to them.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { Catalog } from '../../src/catalog/catalog';
import { scriptsSource } from '../../src/catalog/ide/user-copy';
import { Bridge } from '../../src/runtimes/cdp/bridge';
import { CdpRuntime } from '../../src/runtimes/cdp/runtime';
import type { Session } from '../../src/sessions/session';
import { Sessions } from '../../src/sessions/sessions';
import { launchBrowser } from './browser';
import { extensionRoot } from './built';
import { openStore, quietLog } from './stored';
import { type Files, tempFolder, writeFiles } from './temp';
import { until } from './until';
import { openWorkbench } from './workbench';

const FIXTURE = join(__dirname, '../fixtures/ide/other-ide');
export const ANY_DEBUGGING_PORT = '--remote-debugging-port=0';

/** The chat of chat.html, for `chatScripts`. */
export const SAMPLE_CHAT = {
  root: '#sample-chat',
  input: 'textarea[role="textbox"]',
  title: '.tab[aria-selected="true"]',
  messages: { user: '.from-user', assistant: '.from-agent' },
  busy: '.spinner',
  stop: '[aria-label="Stop"]',
  approval: { area: '.approval', buttons: 'button' },
  newChat: '[aria-label="New chat"]',
  sessions: { item: '.tab', active: '[aria-selected="true"]' },
  models: { trigger: '[data-testid="model"]', current: '[data-testid="model"]', item: '[role="option"]' },
};

/** A provider's files, as they lie under Muster's home. `scripts` is source, or a chat for `chatScripts`. */
export const providerFiles = (type: string, manifest: object, scripts: string | object): Files => ({
  [`providers/${type}/provider.json`]: { type, name: type, category: 'ide', ...manifest },
  [`providers/${type}/scripts.js`]: typeof scripts === 'string' ? scripts : scriptsSource(scripts),
});

export const SAMPLE_PROVIDERS: Files = {
  ...providerFiles('sample', { watchSelector: '#sample-chat' }, { ...SAMPLE_CHAT, notifications: true }),
  ...providerFiles(
    'sample-view',
    { category: 'extension', extensionId: 'Fixture.Other-IDE' },
    { ...SAMPLE_CHAT, webview: true, notifications: true },
  ),
};

/** What both fixtures answer to a prompt, so that a test sees its exact bytes. */
export const heard = (prompt: string, model = 'Swift') => `${model} heard ${Buffer.from(prompt).toString('hex')}`;

export const portOf = (browserData: string) =>
  Number(readFileSync(join(browserData, 'DevToolsActivePort'), 'utf8').split('\n')[0]);

/** A Chromium with a debugging port. `/` is a window with the sample chat, and `/hosting` one with that chat in a webview. */
export async function openSampleIde() {
  const server = createServer(({ url = '' }, response) => {
    const { port } = server.address() as AddressInfo;
    const style = 'border: 0; position: absolute; left: 300px; top: 120px; width: 500px; height: 420px';
    // Another site gets another process, and so is a target of its own, as a webview is on the desktop.
    const pages: Files = {
      '/hosting': `<title>Sample IDE</title><button>Run</button><iframe style="${style}" src="http://localhost:${port}/shell?extensionId=fixture.other-ide"></iframe>`,
      '/shell': '<iframe id="active-frame" style="margin: 20px; width: 440px; height: 360px" src="/"></iframe>',
    };
    response.setHeader('content-type', 'text/html');
    response.end(pages[url.split('?')[0]!] ?? readFileSync(join(FIXTURE, 'chat.html')));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const data = tempFolder();
  let browser = await launchBrowser({ browserFlags: [ANY_DEBUGGING_PORT, '--site-per-process'] }, data);
  const port = portOf(data);
  return {
    port,
    get page() {
      return browser.pages()[0]!;
    },
    show: (path = '/') => browser.pages()[0]!.goto(url + path),
    quit: () => browser.close(),
    async start() {
      browser = await launchBrowser({ browserFlags: [`--remote-debugging-port=${port}`, '--site-per-process'] });
    },
    async close() {
      await browser.close();
      server.close().closeAllConnections();
    },
  };
}

/** A real VS Code with a debugging port, whose own chat answers, and which has the sample chat in a webview. */
export async function openOtherVsCode() {
  const workbench = await openWorkbench({
    vsix: false,
    extensions: [FIXTURE],
    browserFlags: [ANY_DEBUGGING_PORT],
    theme: 'light',
    files: { '.github/agents/review.agent.md': '---\nname: Review\ndescription: Reviews.\n---\nReview the code.\n' },
    settings: { 'chat.disableAIFeatures': false, 'workbench.secondarySideBar.defaultVisibility': 'visible' },
  });
  const ready = async () => {
    await workbench.frameWith('#sample-chat');
    await workbench.page.locator('.interactive-input-editor').waitFor();
  };
  await ready().catch(async (error) => {
    await workbench.screenshot('other-vs-code');
    await workbench.close();
    throw error;
  });
  return { ...workbench, ready, port: portOf(join(workbench.profile, 'browser')) };
}

/** Settings with which Muster looks at these ports, and never at those of real IDEs. */
export async function onlyPorts(ports: Record<string, number[]>) {
  const catalog = new Catalog({ extensionRoot, home: tempFolder(), log: quietLog });
  const ides = (await catalog.providers()).filter(({ manifest }) => manifest.cdpPorts);
  catalog.dispose();
  return { 'muster.ide.ports': { ...Object.fromEntries(ides.map(({ id }) => [id, []])), ...ports } };
}

/** Looks only at `port`, and never at the ports of real IDEs. */
export function musterWithoutEditor(port: number, files: Files = SAMPLE_PROVIDERS) {
  const home = tempFolder(files);
  const cwd = tempFolder();
  const catalog = new Catalog({ extensionRoot, home, log: quietLog, env: async () => ({}) });
  const bridge = new Bridge({ catalog, ports: () => [port] });
  const sessions = new Sessions({ store: openStore(home), providers: catalog, log: quietLog, folders: () => [cwd] });
  sessions.addRuntime('cdp', async () => new CdpRuntime(bridge, quietLog));

  const targetOf = async (ide: string) => (await bridge.surveyOne(await catalog.provider(ide))).chats[0]!.target;
  return {
    home,
    cwd,
    catalog,
    bridge,
    sessions,
    targetOf,
    async addProviders(more: Files) {
      writeFiles(home, more);
      await catalog.reload();
    },
    async attach(providerId: string, ide = providerId) {
      const session = await sessions.create({
        providerId,
        way: 'ide',
        cwd,
        target: JSON.stringify(await targetOf(ide)),
      });
      await session.connect();
      return driveSession(session);
    },
    async close() {
      await sessions.dispose();
      catalog.dispose();
    },
  };
}

export function driveSession(session: Session) {
  /** The prompts and replies, in order. */
  const said = async () =>
    (await session.history()).flatMap((item) => (item.kind === 'user' || item.kind === 'agent' ? item.text : []));
  const waitFor = <T>(what: string, probe: () => T) =>
    until(what, probe).catch(async (error) => {
      const { status, banners, options } = session.state;
      throw new Error(
        `${error.message} ${JSON.stringify({ status, banners, options, last: await session.history(6) })}`,
      );
    });
  const status = (wanted: string) =>
    waitFor(wanted, () => session.state.status === wanted && !session.state.queue.length);
  const says = (text: string) => waitFor(text, async () => (await said()).some((one) => one.includes(text)));
  return {
    session,
    said,
    waitFor,
    status,
    says,
    banner: (words: RegExp) =>
      waitFor(`${words}`, () =>
        Object.values(session.state.banners).find(({ title, detail }) => words.test(`${title} ${detail}`)),
      ),
    offers: (id: string, value: string) =>
      waitFor(`${id} ${value}`, () =>
        session.state.options.find((option) => option.id === id)?.choices?.some((choice) => choice.value === value),
      ),
    act: (label: string) => session.runAction(session.state.actions!.find((action) => action.label === label)!),
    async turn(text: string, reply = heard(text)) {
      session.send({ text });
      await says(reply);
      await status('idle');
    },
    async choose(name: string) {
      const request: any = await waitFor('a request', () => session.state.requests[0]);
      return session.answer(request.id, {
        kind: 'choice',
        choiceId: request.choices.find((choice: any) => choice.name === name).id,
      });
    },
  };
}
