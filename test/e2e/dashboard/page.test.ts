// The dashboard in a bare Chromium, behind a tunnel, over the real server and sessions.
import assert from 'node:assert/strict';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { dist } from '../../../scripts/bundle';
import { TokenFile } from '../../../src/api/token';
import { launchBrowser } from '../../support/browser';
import { driveChat } from '../../support/chat';
import { until } from '../../support/until';
import { testResults } from '../../support/window';
import { closeServers, servedWindow } from '../../unit/api/served-window';
import { permission, say } from '../../unit/sessions/stepped-window';
import { startTunnel } from './tunnel';

const PHONE = { width: 390, height: 844 };

describe('the dashboard’s page', function () {
  this.timeout(60_000);
  let browser, w, tunnel, page, chat, errors;
  let screenshot;

  before(async () => {
    browser = await launchBrowser();
  });
  after(() => browser?.close());

  beforeEach(async () => {
    w = await servedWindow({ pages: join(dist, 'webview'), link: { screenshot: async () => screenshot } });
    tunnel = await startTunnel(w.server.port);
    w.addresses.push(tunnel.url);
    page = await browser.newPage();
    await page.setViewportSize(PHONE);
    chat = driveChat(page.mainFrame());
    errors = [];
    page.on('pageerror', (error) => errors.push(error.stack));
    page.on('console', (message) => /Content Security Policy/.test(message.text()) && errors.push(message.text()));
    page.on('dialog', (dialog) => dialog.accept());
  });
  afterEach(async function () {
    if (this.currentTest.state === 'failed')
      await page.screenshot({ path: join(testResults, 'dashboard-failure.png') });
    await page.close();
    tunnel.stop();
    await closeServers();
    assert.deepEqual(errors, []);
  });

  const shows = (text) => page.getByText(text).filter({ visible: true }).first().waitFor();
  const link = (name) => page.getByRole('link', { name }).first();

  async function open(session) {
    const { url } = await w.server.link(tunnel.url);
    await page.goto(url.href);
    await shows(`on ${hostname()}`);
    if (session) {
      await page.locator(`nav [href$="${session.id}"]`).click();
      await until('the chat to connect', () => session.inView);
    }
    return url;
  }

  it('signs in with a link once, keeps every secret out of addresses, and is signed out by a new token', async () => {
    const url = await open();
    assert.equal(page.url(), tunnel.url.href);
    await page.reload();
    await shows('No agent is waiting for you.');
    assert.doesNotMatch(tunnel.urls.join(' '), /[\w-]{43}/);
    assert.ok(!(await page.evaluate('JSON.stringify(localStorage)')).includes(w.token()));

    await new TokenFile(w.home).replace();
    await shows('VS Code has signed this browser out.');
    await page.goto(url.href);
    await shows('This link has been used, or has expired.');
    await open();
  });

  it('starts a session, chats, says what needs the editor, and closes it', async () => {
    await open();
    await link('New Session').click();
    assert.equal(await page.getByRole('button', { name: 'Absent' }).count(), 0);
    await page.getByRole('button', { name: 'Agent' }).click();
    await chat.send('<b>Hello</b>');
    await w.prompted(1);
    const notice = { severity: 'error', title: 'Not signed in.', actions: [{ label: 'Sign In', name: 'sign-in' }] };
    w.emit(say('Hello **there**.'), { type: 'turn-end', reason: 'failed', notice });
    await chat.paragraphs('Hello there.').waitFor();
    await page.getByRole('heading', { name: '<b>Hello</b>' }).waitFor();
    await chat.button('Sign In').click();
    await shows('"Sign In" needs the editor.');

    screenshot = (await page.screenshot({ type: 'jpeg' })).toString('base64');
    await chat.button('More Actions').click();
    await page.getByText('Show Screenshot').click();
    await until('the screenshot', () => page.locator('.screenshot img').evaluate((image) => image.naturalWidth));

    await chat.button('Close Session').click();
    await shows('No session is open in this window.');
  });

  it('neither loses nor repeats anything when the line breaks', async () => {
    const session = await w.working();
    await open(session);
    w.emit(say('Before. '));
    await chat.paragraphs('Before.').waitFor();

    tunnel.loseAnswers();
    await chat.send('arrived, unconfirmed');
    await until('the first prompt', () => session.state.queue.length === 1);
    tunnel.cut();
    await shows('Reconnecting…');
    await chat.send('typed while cut off');
    await shows('2 prompts will go');
    await chat.composer.fill('a draft');
    w.emit(say('During.'));
    tunnel.mend();
    await page.reload();

    await chat.paragraphs(/^Before\. During\.$/).waitFor();
    await until('the draft', () => session.state.draft?.text === 'a draft');
    const queued = () => session.state.queue.map(({ text }) => text);
    assert.deepEqual(queued(), ['arrived, unconfirmed', 'typed while cut off']);

    tunnel.cut();
    await shows('Reconnecting…');
    await chat.composer.press('Enter');
    await link('Back').click();
    tunnel.mend();
    await until('the prompt of a chat that was left', () => queued().length === 3);
    await page.getByText('Reconnecting…').waitFor({ state: 'detached' });
    assert.equal(queued()[2], 'a draft');
  });

  it('gives a prompt back rather than repeat it to a server that has restarted', async () => {
    const session = await w.working();
    await open(session);
    tunnel.loseAnswers();
    await chat.send('only once');
    await until('the prompt', () => session.state.queue.length === 1);
    w.server.dispose();
    await w.serve(w.server.port);
    await shows('VS Code restarted before it confirmed this.');
    assert.equal(await chat.composer.inputValue(), 'only once');
    assert.equal(session.state.queue.length, 1);
  });

  it('replaces a connection that has gone silent', async () => {
    await page.clock.install();
    const session = await w.working();
    await open(session);
    tunnel.loseAnswers();
    w.emit(say('Still here.'));
    await page.clock.runFor(31_000);
    await chat.paragraphs('Still here.').waitFor();
  });

  it('raises a notification for a request elsewhere, and takes it down when it is answered', async () => {
    await browser.grantPermissions(['notifications']);
    const [watched, other] = [await w.working('Watched'), await w.working('Other')];
    await open();
    await chat.button('Notifications').click();
    await page.locator('[aria-pressed="true"]').waitFor();
    await page.locator(`nav [href$="${watched.id}"]`).click();
    await chat.composer.waitFor();
    const raised = () =>
      page.evaluate(async () => {
        const [registration] = await navigator.serviceWorker.getRegistrations();
        return (await registration.getNotifications()).map(({ title, body }) => [title, body]);
      });
    // Asking the browser for its notifications while one is on its way makes it forget that one.
    await page.evaluate(() => {
      const show = ServiceWorkerRegistration.prototype.showNotification;
      ServiceWorkerRegistration.prototype.showNotification = function (...args) {
        return show.apply(this, args).then(() => void (globalThis.hasShown = true));
      };
    });
    w.emit(permission('p', { title: 'Run the tests' }));
    await until('a notification', () => page.evaluate('globalThis.hasShown'));
    assert.deepEqual(await raised(), [['Agent needs you', 'Other\nRun the tests']]);
    assert.match(await page.title(), /^\(1\) /);
    await other.answer('p', { kind: 'choice', choiceId: 'yes' });
    await until('it to go', async () => (await raised()).length === 0);
  });
});
