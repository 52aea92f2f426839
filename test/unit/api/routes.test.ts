import assert from 'node:assert/strict';
import { mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../../../src/core/notice';
import { tempFolder, writeFiles } from '../../support/temp';
import { END, permission, say } from '../sessions/stepped-window';
import { closeServers, servedWindow } from './served-window';

const TABS = '/api/agents/tabs';

function refused({ status, body }, expected, pattern) {
  assert.equal(status, expected, JSON.stringify(body));
  assert.deepEqual(Object.keys(body), ['error']);
  assert.match(body.error, pattern);
}

describe('the API’s routes', () => {
  afterEach(closeServers);

  it('lists definitions, with a reason for one that cannot start', async () => {
    const w = await servedWindow();
    const session = await w.working();
    const { body } = await w.get('/api/agents');
    assert.deepEqual(
      body.definitions.map(({ id, available, reason }) => [id, available, reason]),
      [
        ['agent', true, undefined],
        ['absent', false, 'Not installed'],
        ['other', false, 'Attach to it in VS Code, with "Muster: Attach to IDE…"'],
      ],
    );
    assert.deepEqual(
      body.tabs.map(({ id, status }) => [id, status]),
      [[session.id, 'working']],
    );
  });

  it('takes a tab through a turn with an approval', async () => {
    const w = await servedWindow();
    const made = await w.post(TABS, { agentId: 'agent' });
    assert.deepEqual([made.status, made.body.status, made.body.cwd], [201, 'idle', w.folder]);
    const tab = `${TABS}/${made.body.id}`;
    assert.equal((await w.post(`${tab}/prompt`, { text: 'héllo 🙂' })).status, 202);
    await w.prompted(1);

    const waiting = w.get(`${tab}?wait=10`);
    w.emit(say('May I?'), permission('a/b 1'));
    const { status, permissions } = (await waiting).body;
    assert.equal(status, 'waiting');
    assert.deepEqual(permissions[0].options[0], { id: 'yes', optionId: 'yes', name: 'Yes', kind: 'allow_once' });

    const request = `${tab}/permissions/${encodeURIComponent(permissions[0].id)}`;
    refused(await w.post(request, { optionId: 'maybe' }), 400, /^optionId: .*"yes", "no"/);
    refused(await w.post(`${tab}/permissions/never`, { optionId: 'yes' }), 404, /^permissionId: /);
    const both = await Promise.all([w.post(request, { optionId: 'yes' }), w.post(request, { optionId: 'yes' })]);
    assert.deepEqual(both.map((answer) => answer.status).sort(), [200, 409]);
    assert.deepEqual(w.agent.answers, [['a/b 1', { kind: 'choice', choiceId: 'yes' }]]);

    assert.equal((await w.post(`${tab}/cancel`)).status, 202);
    assert.equal(w.agent.cancels, 1);
    w.emit(END);
    const { body } = await w.get(`${tab}?wait=10`);
    assert.deepEqual([body.status, ...body.transcript.map(({ text }) => text)], ['idle', 'héllo 🙂', 'May I?']);

    assert.equal((await w.call('DELETE', tab)).status, 204);
    refused(await w.get(tab), 404, /^id: /);
    assert.equal(w.agent.closes, 1);
  });

  it('answers 409 for a request that was answered in the editor', async () => {
    const w = await servedWindow();
    const session = await w.working();
    w.emit(permission('p'));
    await w.get(`${TABS}/${session.id}?wait=10`);
    await session.answer('p', { kind: 'choice', choiceId: 'no' });
    refused(await w.post(`${TABS}/${session.id}/permissions/p`, { optionId: 'yes' }), 409, /already been answered/);
  });

  it('answers an agent’s question', async () => {
    const w = await servedWindow();
    const tab = `${TABS}/${(await w.working()).id}`;
    const fields = [{ name: 'colour', title: 'Colour', type: 'string' }];
    w.emit({ type: 'request', request: { kind: 'form', id: 'q', title: 'Which?', fields } });
    assert.deepEqual((await w.get(`${tab}?wait=10`)).body.questions[0].fields, fields);
    const reply = { kind: 'accept', values: { colour: 'red' } };
    assert.equal((await w.post(`${tab}/questions/q`, reply)).status, 200);
    assert.deepEqual(w.agent.answers, [['q', reply]]);
  });

  it('does not call a tab idle while its prompt is on the way, and leaves the editor’s draft alone', async () => {
    const w = await servedWindow();
    const { id } = (await w.post(TABS, { agentId: 'agent' })).body;
    const gate = Promise.withResolvers();
    w.sessions.observe({ beforeTurn: () => gate.promise });
    w.sessions.get(id).saveDraft({ text: 'half a thought' });
    await w.post(`${TABS}/${id}/prompt`, { text: 'go' });
    assert.equal((await w.get(`${TABS}/${id}`)).body.status, 'working');
    assert.equal(w.sessions.get(id).state.draft.text, 'half a thought');
    gate.resolve();
    await w.prompted(1);
  });

  it('does not call a tab idle while a new prompt overtakes those that a cancel has paused', async () => {
    const w = await servedWindow();
    const tab = `${TABS}/${(await w.working()).id}`;
    await w.post(`${tab}/prompt`, { text: 'held back' });
    await w.post(`${tab}/cancel`);
    w.emit(END);
    const { body } = await w.get(`${tab}?wait=10`);
    assert.deepEqual([body.status, body.queued], ['idle', 1]);
    const gate = Promise.withResolvers();
    w.sessions.observe({ beforeTurn: () => gate.promise });
    await w.post(`${tab}/prompt`, { text: 'instead' });
    assert.equal((await w.get(tab)).body.status, 'working');
    gate.resolve();
    await w.prompted(2);
    assert.deepEqual(w.sent(), ['go', 'instead']);
  });

  it('sets a mode, and leaves no tab behind when the mode or the agent fails', async () => {
    const choices = ['ask', 'plan'].map((value) => ({ value, name: value }));
    const report = (value) =>
      w.emit({ type: 'report', report: { options: [{ id: 'm', name: 'Mode', category: 'mode', value, choices }] } });
    const w = await servedWindow({ link: { setOption: async (_, value) => report(value) } });
    w.sessions.observe({ event: (_, event) => event.report?.agentSessionId && report('ask') });

    const { body } = await w.post(TABS, { agentId: 'agent', modeId: 'plan' });
    assert.equal(body.modeId, 'plan');
    assert.equal((await w.post(`${TABS}/${body.id}/mode`, { modeId: 'ask' })).body.modeId, 'ask');
    refused(await w.post(`${TABS}/${body.id}/mode`, { modeId: 'fly' }), 400, /^modeId: .*"ask", "plan"/);
    refused(await w.post(TABS, { agentId: 'agent', modeId: 'fly' }), 400, /^modeId: /);
    w.agent.beforeOpen = () => Promise.reject(new Failure('Sign in first.'));
    refused(await w.post(TABS, { agentId: 'agent' }), 502, /Sign in first/);
    assert.equal(w.sessions.list().length, 1);
  });

  it('pages a transcript, and keeps big bodies for the item’s own route', async () => {
    const w = await servedWindow();
    const tab = `${TABS}/${(await w.working()).id}`;
    for (let at = 1; at < 400; at++) w.emit({ ...say(`m${at}`), messageId: `m${at}` });
    w.emit({ type: 'tool', id: 't', call: { title: 'cat', output: 'x'.repeat(20_000) } });
    const last = (await w.get(tab)).body;
    assert.deepEqual([last.total, last.transcript.length, last.transcript.at(-1).deferred], [401, 50, true]);
    assert.equal((await w.get(`${tab}/items/400`)).body.output.length, 20_000);
    const texts = async (query) => (await w.get(`${tab}?${query}`)).body.transcript.map(({ text }) => text);
    assert.deepEqual(await texts('from=0&limit=3'), ['go', 'm1', 'm2']);
    assert.deepEqual(await texts('from=9000'), []);
    refused(await w.get(`${tab}?limit=201`), 400, /^limit: /);
    refused(await w.get(`${tab}?from=-1`), 400, /^from: /);
    refused(await w.get(`${tab}/items/401`), 404, /^index: /);
  });

  it('keeps cwd inside the window’s folders, with links resolved', async () => {
    const outside = tempFolder();
    const real = join(tempFolder(), 'project');
    writeFiles(real, { 'sub/file.txt': '' });
    mkdirSync(`${real}-sibling`);
    symlinkSync(outside, join(real, 'way-out'));
    const folder = join(outside, 'linked');
    symlinkSync(real, folder);
    const w = await servedWindow({ folder });
    for (const cwd of [outside, '..', 'way-out', `${real}-sibling`, 'sub/file.txt', 'missing', 'a\0b']) {
      refused(await w.post(TABS, { agentId: 'agent', cwd }), 400, /^cwd: /);
    }
    for (const cwd of ['sub', join(real, 'sub/'), join(folder, 'sub')]) {
      const { body } = await w.post(TABS, { agentId: 'agent', cwd });
      assert.equal(body.cwd, join(folder, 'sub'));
      assert.equal(w.sessions.get(body.id).state.folder, realpathSync(real));
    }
  });

  it('names the field of each bad request', async () => {
    const w = await servedWindow();
    const prompt = `${TABS}/${(await w.working()).id}/prompt`;
    const cases = [
      [TABS, undefined, 400, /^agentId: Required$/],
      [TABS, { agentId: 7 }, 400, /^agentId: /],
      [TABS, { agentId: 'nobody' }, 400, /^agentId: There is no agent "nobody"/],
      [TABS, { agentId: 'absent' }, 409, /^agentId: .*Not installed/],
      [TABS, { agentId: 'other' }, 409, /^agentId: .*Attach to IDE/],
      [TABS, { agentId: 'agent', way: 'ide' }, 400, /^way: /],
      [TABS, { agentId: 'agent', mode: 'plan' }, 400, /^mode: No such field/],
      [TABS, '{"agentId":', 400, /^body: Not valid JSON/],
      [TABS, '[]', 400, /^body: /],
      [prompt, Buffer.from('{"text":"caf\xe9"}', 'latin1'), 400, /^body: .*UTF-8/],
      [prompt, { text: ' \n' }, 400, /^text: /],
      [prompt, { text: 'hi', preamble: 'unseen' }, 400, /^preamble: /],
      ['/api/nothing', {}, 404, /^path: /],
      ['/api/agents', {}, 405, /takes GET/],
    ];
    for (const [path, body, status, pattern] of cases) refused(await w.post(path, body), status, pattern);
    assert.equal((await w.post(prompt, '\ufeff{"text":"from Notepad"}\r\n')).status, 202);
    assert.deepEqual(w.logged, []);
  });

  it('takes requests as other languages’ clients write them', async () => {
    const w = await servedWindow();
    const offersHttp2 = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': 'AAMAAABk' };
    const { status, body } = await w.call(
      'POST',
      `${TABS}/`,
      { agentId: 'agent', cwd: null, modeId: null },
      offersHttp2,
    );
    assert.deepEqual([status, body.cwd], [201, w.folder]);
  });

  it('refuses a body past the limit, whether or not its length is declared', async () => {
    const w = await servedWindow();
    const big = { agentId: 'x'.repeat(5 * 2 ** 20) };
    for (const extra of [{}, { 'transfer-encoding': 'chunked' }]) {
      refused(await w.call('POST', TABS, big, { connection: 'keep-alive', ...extra }), 413, /^body: /);
    }
  });
});
