import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { Access, parsePublicUrl } from '../../../src/api/access';
import { TokenFile } from '../../../src/api/token';
import { tempFolder, writeFiles } from '../../support/temp';
import { permission } from '../sessions/stepped-window';
import { closeServers, servedWindow } from './served-window';

const STRANGERS = [
  ['no token', { authorization: undefined }, 401],
  ['a wrong token', { authorization: `Bearer ${'x'.repeat(43)}` }, 401],
  ['a foreign origin', { origin: 'https://example.org' }, 403],
  ['another local page', { origin: 'http://127.0.0.1:3000' }, 403],
  ['a sandboxed page', { origin: 'null' }, 403],
  ['a foreign host', { host: 'example.org' }, 403],
  ['a host that only begins like ours', { host: 'localhost.example.org' }, 403],
];

describe('who the API lets in', () => {
  afterEach(closeServers);

  for (const [who, headers, status] of STRANGERS) {
    it(`refuses ${who} on every route and socket`, async () => {
      const w = await servedWindow();
      const session = await w.working();
      w.emit(permission('p'));
      const tab = `/api/agents/tabs/${session.id}`;
      const routes = [
        ['GET', '/api/agents'],
        ['POST', '/api/agents/tabs', { agentId: 'agent' }],
        ['GET', tab],
        ['GET', `${tab}/items/0`],
        ['POST', `${tab}/prompt`, { text: 'more' }],
        ['POST', `${tab}/cancel`],
        ['POST', `${tab}/mode`, { modeId: 'plan' }],
        ['POST', `${tab}/permissions/p`, { optionId: 'yes' }],
        ['POST', `${tab}/questions/p`, { kind: 'cancel' }],
        ['DELETE', tab],
        ['GET', '/api/providers/versions'],
        ['POST', '/api/scaffold', { type: 'mine', name: 'Mine', category: 'acp' }],
      ];
      for (const [method, path, body] of routes) {
        const answer = await w.call(method, path, body, headers);
        assert.deepEqual([path, answer.status, Object.keys(answer.body)], [path, status, ['error']]);
      }
      for (const path of ['/ws/agents', `/ws/agents/${session.id}`])
        await assert.rejects(w.socket(path, headers), { status });
      assert.deepEqual(
        [w.sessions.list().length, session.state.queue, w.agent.answers, w.agent.cancels],
        [1, [], [], 0],
      );
    });
  }

  it('gives a page’s socket nothing until its first message holds a credential', async () => {
    const w = await servedWindow();
    const path = `/ws/agents/${(await w.working()).id}`;
    const credential = await w.newCredential();
    const longerLived = credential.replace(/^\d/, '9');
    for (const first of [{ type: 'sync' }, 'text', { type: 'auth' }, { type: 'auth', credential: longerLived }]) {
      const socket = await w.pageSocket(path);
      socket.send(first);
      assert.deepEqual([await socket.closed, socket.messages], [4401, []]);
    }
    const wordy = await w.pageSocket(path);
    wordy.send('x'.repeat(1e6));
    assert.deepEqual([await wordy.closed, wordy.messages], [1006, []]);

    const socket = await w.pageSocket(path);
    socket.send({ type: 'auth', credential });
    await socket.next('a snapshot', ({ type }) => type === 'snapshot');
    assert.equal(
      (await w.call('GET', '/api/agents', undefined, { authorization: `Bearer ${credential}` })).status,
      401,
    );
  });

  it('takes a code once, and not after its link was withdrawn', async () => {
    const w = await servedWindow();
    const code = await w.newCode();
    const answers = await Promise.all([w.pair(code), w.pair(code)]);
    assert.deepEqual(answers.map(({ status }) => status).sort(), [200, 401]);
    assert.ok(!JSON.stringify(answers).includes(w.token()));
    const link = await w.server.link(new URL(w.origin));
    link.dispose();
    assert.equal((await w.pair(link.url.hash.replace('#pair.', ''))).status, 401);
  });

  it('lets codes and credentials expire', async () => {
    let now = 0;
    const access = new Access(
      new TokenFile(tempFolder()),
      () => [],
      () => now,
    );
    const late = await access.newCode();
    const credential = await access.redeem(await access.newCode());
    now = 5 * 60_000;
    await assert.rejects(access.redeem(late), /expired/);
    await access.checkCredential(credential);
    now = 7 * 24 * 3_600_000;
    await assert.rejects(access.checkCredential(credential), /expired/);
  });

  it('shuts out everyone at once when another window replaces the token', async () => {
    const w = await servedWindow();
    const old = { authorization: `Bearer ${w.token()}` };
    const [script, page, code] = [await w.socket('/ws/agents'), await w.pageSocket('/ws/agents'), await w.newCode()];
    page.send({ type: 'auth', credential: await w.newCredential() });
    await page.next('the overview', ({ type }) => type === 'overview');
    await new TokenFile(w.home).replace();
    assert.equal((await w.call('GET', '/api/agents', undefined, old)).status, 401);
    assert.deepEqual([await script.closed, await page.closed, (await w.pair(code)).status], [4401, 4401, 401]);
    assert.equal((await w.get('/api/agents')).status, 200);
  });

  it('allows a tunnel’s one origin for as long as it is set, and a forwarded port', async () => {
    const w = await servedWindow();
    const statusFor = async (headers) => (await w.call('GET', '/api/agents', undefined, headers)).status;
    const tunnel = { host: 'laptop.example.net', origin: 'https://laptop.example.net' };
    assert.equal(await statusFor(tunnel), 403);
    w.addresses.push(parsePublicUrl(' https://Laptop.example.net/muster '));
    assert.equal(await statusFor(tunnel), 200);
    assert.equal(await statusFor({ origin: tunnel.origin }), 200);
    assert.equal(await statusFor({ ...tunnel, origin: 'http://laptop.example.net' }), 403);
    assert.equal(await statusFor({ host: 'localhost:9999', origin: 'http://localhost:9999' }), 200);
    const socket = await w.socket('/ws/agents', tunnel);
    w.addresses.pop();
    await w.server.refresh();
    assert.equal(await socket.closed, 4403);
  });

  it('takes only a plain https address for a tunnel', () => {
    assert.equal(parsePublicUrl(''), undefined);
    assert.equal(parsePublicUrl('https://a.example/m').href, 'https://a.example/m/');
    for (const bad of [
      'a.example',
      'http://a.example',
      'https://me:pw@a.example',
      'javascript:1',
      'https://a.example/#x',
    ])
      assert.throws(() => parsePublicUrl(bad), /muster\.api\.publicUrl/);
  });

  it('keeps the token private, and reads one that the user has saved', async () => {
    const home = tempFolder({ 'api-token': '\ufeffmy-own-long-enough-token\r\n' });
    chmodSync(join(home, 'api-token'), 0o644);
    const w = await servedWindow({ home });
    assert.equal(statSync(join(home, 'api-token')).mode & 0o777, 0o600);
    const headers = { authorization: 'bearer my-own-long-enough-token' };
    assert.equal((await w.call('GET', '/api/agents', undefined, headers)).status, 200);
    await assert.rejects(servedWindow({ home: tempFolder({ 'api-token': '1234' }) }), /16 to 512/);
  });

  it('serves the page and its own files, and no other', async () => {
    const root = tempFolder({
      'pages/dashboard.js': 'page',
      'pages/lazy-highlight.js': 'chunk',
      'pages/console.js': 'another page',
      'secret.js': 'secret',
    });
    const w = await servedWindow({ pages: join(root, 'pages') });
    const open = (path, headers) => w.call('GET', path, undefined, { authorization: undefined, ...headers });
    assert.match((await open('/')).headers['content-security-policy'], /default-src 'none'.*frame-ancestors 'none'/);
    const script = await open('/assets/dashboard.js');
    assert.equal(script.body, 'page');
    assert.equal((await open('/assets/dashboard.js', { 'if-none-match': script.headers.etag })).status, 304);
    for (const path of ['/assets/..%2Fsecret.js', '/assets/../secret.js', '/assets/none.js', '/assets/console.js'])
      assert.equal((await w.get(path)).status, 404);
    assert.equal((await open('/assets/lazy-highlight.js')).body, 'chunk');
    for (const path of ['/pair', '/index.html', '/assets/', '/ws/agents', '/api', '/api/nothing'])
      assert.equal((await open(path)).status, 401, path);
    assert.equal((await open('/', { host: 'example.org' })).status, 403);
  });

  it('gives a second window the next port, and notes only the windows that run', async () => {
    const home = tempFolder();
    const { pid } = spawnSync(process.execPath, ['-e', '']);
    writeFiles(home, { 'windows/crashed.json': { pid, host: hostname(), port: 1 } });
    const first = await servedWindow({ home });
    const second = await servedWindow({ home, port: first.server.port });
    assert.ok(second.server.port > first.server.port);
    const notes = () =>
      readdirSync(join(home, 'windows'))
        .map((name) => JSON.parse(readFileSync(join(home, 'windows', name), 'utf8')))
        .map(({ port, folders }) => [port, folders]);
    assert.deepEqual(notes(), [
      [first.server.port, [first.folder]],
      [second.server.port, [second.folder]],
    ]);
    const socket = await first.socket('/ws/agents');
    first.server.dispose();
    await socket.closed;
    await assert.rejects(first.get('/api/agents'), { code: 'ECONNREFUSED' });
    assert.deepEqual(notes(), [[second.server.port, [second.folder]]]);
    await assert.rejects(first.serve(70_000), /muster\.api\.port/);
  });
});
