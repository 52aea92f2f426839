// The API's settings and commands in a real VS Code, whose proxy gives the dashboard another origin and a path.
import assert from 'node:assert/strict';
import { existsSync, globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { apiClient } from '../../support/api-client';
import { driveChat } from '../../support/chat';
import { tempFolder } from '../../support/temp';
import { until } from '../../support/until';
import { openWorkbench } from '../../support/workbench';

const notesOf = ({ home }) =>
  globSync(join(home, '.muster/windows/*.json')).map((path) => JSON.parse(readFileSync(path, 'utf8')));

describe('the API in the editor', function () {
  this.timeout(60_000);
  let w, dashboard, second;
  const clientFor = async (folder) => {
    const { port } = await until('a note', () => notesOf(w).find(({ folders }) => folders[0] === folder));
    return apiClient(port, join(w.home, '.muster'));
  };

  before(async () => {
    const files = { '.vscode/settings.json': { 'muster.api.enabled': true } };
    w = await openWorkbench({ proxy: true, files });
  });
  after(() => w?.close());

  it('is off whatever a repository says, until the user agrees to open the dashboard', async () => {
    await w.runCommand('Muster: Open Dashboard');
    await w.dialog.waitFor();
    assert.deepEqual([notesOf(w), existsSync(join(w.home, '.muster/api-token'))], [[], false]);
    [dashboard] = await Promise.all([
      w.browser.waitForEvent('page'),
      w.dialog.getByRole('button', { name: 'Turn On' }).click(),
    ]);
    await dashboard.getByText('No agent is waiting for you.').waitFor();
    assert.equal(dashboard.url(), `${w.url}/proxy/${notesOf(w)[0].port}/`);
  });

  it('keeps a chat in the dashboard going across a reload of the window', async () => {
    const chat = driveChat(dashboard.mainFrame());
    await dashboard.getByRole('link', { name: 'New Session' }).click();
    await dashboard.getByRole('button', { name: 'Demo' }).click();
    await chat.send('Hello');
    await chat.approval.waitFor();

    const [{ pid, port }] = notesOf(w);
    await w.reload();
    await until('the same port', () => notesOf(w).some((note) => note.pid !== pid && note.port === port));
    await chat.status('idle').waitFor();
    assert.equal(await chat.approval.count(), 0);
    await chat.send('Again');
    await chat.status(/working|needs you/).waitFor();
  });

  it('shows a QR code for the user’s tunnel, whose link ends with its tab', async () => {
    const api = await clientFor(w.folder);
    const tunnel = { host: 'laptop.example.net', origin: 'https://laptop.example.net', authorization: undefined };
    w.updateSettings({ 'muster.api.publicUrl': tunnel.origin });
    await until('the tunnel to be allowed', async () => (await api.call('GET', '/', undefined, tunnel)).status === 200);
    const shownCode = async () => {
      const frame = await w.frameWith('img[alt*="QR"]');
      assert.ok(await frame.locator('img').evaluate((image) => image.naturalWidth));
      return (await frame.locator('code').innerText()).replace('https://laptop.example.net/#pair.', '');
    };
    const closeTab = async () => {
      await w.runCommand('View: Close All Editors');
      await w.page.locator('.tab').waitFor({ state: 'detached' });
    };
    await w.runCommand('Muster: Open Dashboard');
    await w.pick('On a Phone');
    const unused = await shownCode();
    await w.screenshot('dashboard-qr-code');
    await closeTab();
    await w.runCommand('Muster: Show Dashboard QR Code');
    assert.equal((await api.call('POST', '/pair', { code: await shownCode() }, tunnel)).status, 200);
    assert.equal((await api.call('POST', '/pair', { code: unused }, tunnel)).status, 401);
  });

  it('signs out the sockets of every window when the token is replaced', async () => {
    const folder = tempFolder();
    await w.openWindow(folder);
    second = await clientFor(folder);
    assert.ok(second.origin > (await clientFor(w.folder)).origin, 'The second window takes a later port.');
    const socket = await second.socket('/ws/agents');
    await w.page.bringToFront();
    await w.runCommand('Muster: Replace API Token');
    await w.dialog.getByRole('button', { name: 'Replace' }).click();
    assert.equal(await socket.closed, 4401);
    await dashboard.getByText('VS Code has signed this browser out.').waitFor();
    assert.equal((await second.get('/api/agents')).status, 200);
  });

  it('stops in every window when it is turned off', async () => {
    const clients = [await clientFor(w.folder), second];
    const sockets = await Promise.all(clients.map((client) => client.socket('/ws/agents')));
    w.updateSettings({ 'muster.api.enabled': false });
    await Promise.all(sockets.map(({ closed }) => closed));
    for (const client of clients) await assert.rejects(client.get('/api/agents'), { code: 'ECONNREFUSED' });
    await until('the notes to go', () => globSync(join(w.home, '.muster/windows/*.json')).length === 0);
  });
});

describe('the API in Restricted Mode', function () {
  this.timeout(60_000);
  let w;
  after(() => w?.close());

  it('starts only once the folder is trusted', async () => {
    w = await openWorkbench({ restricted: true, settings: { 'muster.api.enabled': true, 'muster.api.port': 0 } });
    await w.runCommand('Muster: Open Dashboard');
    await w.notification('does not start in Restricted Mode').waitFor();
    assert.deepEqual(notesOf(w), []);
    await w.trustFolder();
    await until('the server', () => notesOf(w).length === 1);
  });
});
