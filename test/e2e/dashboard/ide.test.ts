// An IDE that is attached over CDP, driven by a script and shown in the dashboard.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { dist } from '../../../scripts/bundle';
import { serveApi } from '../../support/api-server';
import { launchBrowser } from '../../support/browser';
import { driveChat } from '../../support/chat';
import { heard, musterWithoutEditor, openSampleIde } from '../../support/ide';
import { openStore } from '../../support/stored';
import { until } from '../../support/until';
import { testResults } from '../../support/window';

describe('an attached IDE, from outside the editor', function () {
  this.timeout(60_000);
  let ide, muster, store, api, browser, id, tab;
  const tabOnce = (what, matches) =>
    until(what, async () => {
      const { body } = await api.get(tab);
      return matches(body) && body;
    });

  before(async () => {
    ide = await openSampleIde();
    await ide.show();
    muster = musterWithoutEditor(ide.port);
    const { sessions, catalog, home, cwd } = muster;
    store = openStore(home);
    api = await serveApi({ sessions, catalog, store, home, folder: cwd, pages: join(dist, 'webview') });
    const attached = await muster.attach('sample');
    await attached.status('idle');
    id = attached.session.id;
    tab = `/api/agents/tabs/${id}`;
  });
  after(async () => {
    api?.server.dispose();
    await Promise.all([browser?.close(), store?.close(), muster?.close()]);
    await ide?.close();
  });

  it('takes a prompt, an approval and a cancel by the same routes', async () => {
    assert.equal((await api.post(`${tab}/prompt`, { text: 'ping' })).status, 202);
    const { body } = await api.get(`${tab}?wait=15`);
    assert.deepEqual([body.way, body.status], ['ide', 'idle']);
    await tabOnce('the reply', ({ transcript }) => transcript.some(({ text }) => text?.includes(heard('ping'))));

    await api.post(`${tab}/prompt`, { text: 'deploy' });
    const [request] = (await tabOnce('the request', ({ permissions }) => permissions.length > 0)).permissions;
    const { optionId } = request.options.find(({ name }) => name === 'Run');
    assert.equal((await api.post(`${tab}/permissions/${request.id}`, { optionId })).status, 200);
    assert.ok(await ide.page.evaluate('clicks.includes("Run")'));
    await tabOnce('the turn to end', ({ status }) => status === 'idle');

    await api.post(`${tab}/prompt`, { text: 'hold' });
    await ide.page.locator('.spinner').waitFor();
    await tabOnce('the turn to start', ({ status, queued }) => status === 'working' && queued === 0);
    assert.equal((await api.post(`${tab}/cancel`)).status, 202);
    await tabOnce('the turn to stop', ({ status }) => status === 'idle');
  });

  it('shows its screenshot on a phone', async () => {
    browser = await launchBrowser();
    const page = await browser.newPage();
    await page.setViewportSize({ width: 390, height: 844 });
    await page.goto((await api.server.link(new URL(api.origin))).url.href);
    await page.locator(`nav [href$="${id}"]`).click();
    await driveChat(page.mainFrame()).button('More Actions').click();
    await page.getByText('Show Screenshot').click();
    const image = page.locator('.screenshot img');
    assert.ok((await until('the screenshot', () => image.evaluate(({ naturalWidth }) => naturalWidth))) > 390);
    await page.screenshot({ path: join(testResults, 'dashboard-ide-screenshot.png') });
  });
});
