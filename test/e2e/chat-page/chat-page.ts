// The chat in a bare Chromium, joined to real sessions and a real store, with an agent whose every step a test takes.
import { buildSync } from 'esbuild';
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { basename, extname, join } from 'node:path';
import { projectRoot } from '../../../scripts/paths.mjs';
import { answerCall, chatCalls } from '../../../src/sessions/calls';
import { Feed } from '../../../src/sessions/feed';
import themes from '../../fixtures/webview-themes.json';
import { launchBrowser } from '../../support/browser';
import { failureRecorders } from '../../support/failure';
import { until } from '../../support/until';
import { testResults } from '../../support/window';
import { closeWindows, steppedWindow } from '../../unit/sessions/stepped-window';

export { END, permission, say } from '../../unit/sessions/stepped-window';
export const THEMES = Object.keys(themes);

const TYPES = { '.js': 'text/javascript', '.css': 'text/css', '.ttf': 'font/ttf' };
const POLICY = `default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src data:; media-src data:`;
const PAGE = `<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Muster</title>
<link rel="stylesheet" href="/main.css"><script type="module" src="/main.js"></script></head><body></body></html>`;
const EDITOR_API = `window.acquireVsCodeApi = () => ({
  postMessage: (message) => toHost(JSON.stringify(message)),
  getState: () => JSON.parse(sessionStorage.state ?? 'null') ?? undefined,
  setState: (state) => (sessionStorage.state = JSON.stringify(state)),
})`;

export const bundleChat = () =>
  buildSync({
    absWorkingDir: projectRoot,
    entryPoints: ['webview-ui/chat/main.tsx'],
    outdir: 'page',
    bundle: true,
    minify: true,
    splitting: true,
    format: 'esm',
    loader: { '.ttf': 'file' },
    metafile: true,
    write: false,
  });

async function serve() {
  const files = new Map(bundleChat().outputFiles.map(({ path, contents }) => [`/${basename(path)}`, contents]));
  const server = createServer(({ url }, response) => {
    const path = url.split('?')[0];
    response.writeHead(200, { 'content-type': TYPES[extname(path)] ?? 'text/html', 'content-security-policy': POLICY });
    response.end(files.get(path) ?? PAGE);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { server, url: `http://127.0.0.1:${(server.address() as any).port}/` };
}

/** Call it in a `describe`. Each test then opens a chat of its own, and fails if the page threw or broke its policy. */
export function chatPages() {
  let browser, served;
  const opened = [];
  const record = (name) => opened.at(-1)?.screenshot(name);
  before(async () => {
    [browser, served] = await Promise.all([launchBrowser(), serve()]);
    browser.setDefaultTimeout(8000);
  });
  beforeEach(() => void failureRecorders.add(record));
  afterEach(async function () {
    if (this.currentTest.state === 'failed') await record(this.currentTest.title.replace(/\W+/g, '-').slice(0, 80));
    failureRecorders.delete(record);
    const chats = opened.splice(0);
    await Promise.all(chats.map((chat) => chat.close()));
    await closeWindows();
    assert.deepEqual(
      chats.flatMap(({ errors }) => errors),
      [],
    );
  });
  after(async () => {
    await browser?.close();
    served?.server.close();
  });
  return async (options = {}) => {
    const chat = await openChat(await browser.newPage(), served.url, options);
    opened.push(chat);
    return chat;
  };
}

async function openChat(page, url, options) {
  const { width = 640, height = 720, editor = true, attached = true, calls = {}, link, prepare, ...rest } = options;
  const window = options.window ?? steppedWindow({ link, ...rest });
  const newSession = () => window.sessions.create({ providerId: 'agent', cwd: window.folder });
  /** What only an editor can do, and the actions of other features, as `[name, ...args]`. */
  const asked = [];
  const record =
    (name) =>
    async (...args) =>
      void asked.push([name, ...args]);
  const editorCalls = Object.fromEntries(
    ['openLink', 'openDiff', 'newChat', 'fork'].map((name) => [name, record(name)]),
  );
  for (const name of ['rewind', 'review-changes', 'review-file', 'create-rule', 'show-terminal', 'sign-out']) {
    window.sessions.addAction(name, (_session, arg) => record(name)(arg));
  }

  let feed;
  let delivered = Promise.resolve();
  const posted = [];
  const errors = [];
  function post(message) {
    const json = JSON.stringify(message);
    posted.push(json);
    if (chat.drops?.(message)) return;
    // The page may be reloading, and then misses the message as a webview would.
    delivered = delivered.then(() => page.evaluate((text) => postMessage(JSON.parse(text)), json)).catch(() => {});
  }

  const chat = {
    ...window,
    session: undefined,
    /** Whether a message to or from the page is lost. */
    drops: undefined,
    page,
    asked,
    posted,
    errors,
    post,
    newSession,
    prompt: page.getByLabel('Prompt', { exact: true }),
    log: page.getByRole('log'),
    button: (name) => page.getByRole('button', { name, exact: typeof name === 'string' }),
    sees: (text) => page.getByText(text).first().waitFor(),
    wasAsked: (...call) => until(`the call ${call}`, () => asked.some((one) => String(one) === String(call))),
    hasDraft: (text) => until(`the draft "${text}"`, async () => (await chat.prompt.inputValue()) === text),
    frames: () => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))),
    screenshot: (name) => page.screenshot({ path: join(testResults, `${name}.png`) }),
    show(session) {
      feed?.dispose();
      chat.session = session;
      feed = new Feed(session, post);
      feed.sync();
    },
    async send(text) {
      await chat.prompt.fill(text);
      await chat.prompt.press('Enter');
    },
    /** Sends a prompt and waits until the agent has it. */
    async startTurn(text = 'go') {
      const count = window.agent.prompts.length + 1;
      await chat.send(text);
      await window.prompted(count);
    },
    /** The colours are those that VS Code gives a webview. */
    setTheme: (name) =>
      page.evaluate(
        ([name, variables]) => {
          document.documentElement.removeAttribute('style');
          for (const [key, value] of Object.entries(variables)) document.documentElement.style.setProperty(key, value);
          document.body.className = `vscode-${name} ${name === 'high-contrast-light' ? 'vscode-high-contrast' : ''}`;
        },
        [name, themes[name]],
      ),
    async reload() {
      await page.reload();
      await chat.setTheme('dark');
    },
    async close() {
      feed?.dispose();
      await page.close();
    },
  };

  page.on('pageerror', (error) => errors.push(error.stack));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  await page.exposeFunction('toHost', async (json) => {
    const message = JSON.parse(json);
    if (message.type === 'focus' || chat.drops?.(message)) return;
    if (message.type === 'sync') {
      post({ type: 'host', host: { name: 'devbox', editor } });
      return feed?.sync();
    }
    const all = { ...chatCalls(chat.session, window.store), ...editorCalls, ...calls };
    const answer = await answerCall(chat.session, all, message);
    if (answer) post(answer);
  });
  await page.addInitScript(EDITOR_API);
  await page.setViewportSize({ width, height });
  await page.goto(url);
  await chat.setTheme('dark');
  await prepare?.(chat);
  if (attached) {
    const session = chat.session ?? (await newSession());
    await session.connect();
    chat.show(session);
    await page.locator('.status:not(.status-starting)').waitFor();
  }
  return chat;
}
