// Claude Code, driven from outside a real VS Code: by the examples of docs/api.md, and from a phone's browser.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync, globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { projectRoot } from '../../scripts/paths.mjs';
import { apiClient } from '../support/api-client';
import { newChat } from '../support/chat';
import { binFolder } from '../support/environment';
import { prepareAgents } from '../support/real-agents';
import { until } from '../support/until';
import { openWorkbench } from '../support/workbench';

describe('a real agent, driven from outside the editor', function () {
  this.timeout(90_000);
  let rig, w, api;
  const fileText = (name) => readFileSync(join(rig.folder, name), 'utf8');

  before(async () => {
    rig = await prepareAgents(['claude']);
    w = await openWorkbench({
      ...rig.workbench,
      proxy: true,
      programs: { curl: '/usr/bin/curl', jq: '/usr/bin/jq' },
      settings: { 'muster.api.enabled': true, 'muster.api.port': 0 },
    });
    const home = join(rig.home, '.muster');
    const note = await until('the window’s note', () => globSync(join(home, 'windows/*.json'))[0]);
    api = apiClient(JSON.parse(readFileSync(note, 'utf8')).port, home);
  });
  beforeEach(() => rig.resetFolder());
  after(async () => {
    await w?.close();
    await rig?.stop();
  });

  it('takes a whole turn by the curl examples of the docs', async () => {
    const file_path = join(rig.folder, 'hello.txt');
    rig.models.claude.onToolCalls('Greet the agent in hello.txt', [
      ['Read', { file_path }],
      ['Edit', { file_path, old_string: 'world', new_string: 'agent' }],
      ['Bash', { command: 'echo ran > shell.txt' }],
    ]);
    const docs = readFileSync(join(projectRoot, 'docs/api.md'), 'utf8');
    const script = [...docs.matchAll(/^```sh\n(.*?)^```/gms)].map(([, block]) => block).join('');
    const { stdout, stderr } = await promisify(execFile)(join(binFolder(rig.home), 'bash'), ['-ec', script], {
      cwd: rig.folder,
      env: w.env,
    });
    assert.equal(stderr, '');
    assert.match(stdout, /^claude$.*^working\nAll done\.\n$/ms);
    assert.deepEqual([fileText('hello.txt'), fileText('shell.txt')], ['hello agent\n', 'ran\n']);
    assert.deepEqual((await api.get('/api/agents')).body.tabs, []);
  });

  it('starts in a mode, changes it, and is cancelled', async () => {
    const { body } = await api.post('/api/agents/tabs', { agentId: 'claude', modeId: 'plan' });
    const tab = `/api/agents/tabs/${body.id}`;
    assert.equal(body.modeId, 'plan');
    assert.equal((await api.post(`${tab}/mode`, { modeId: 'default' })).body.modeId, 'default');
    await api.post(`${tab}/prompt`, { text: '[slow]' });
    const socket = await api.socket(`/ws/agents/${body.id}`);
    await socket.next('the first words', (message) => JSON.stringify(message).includes('word0'));
    await api.post(`${tab}/cancel`);
    assert.equal((await api.get(`${tab}?wait=20`)).body.status, 'idle');
    await api.call('DELETE', tab);
  });

  it('serves a terminal session by the same routes', async () => {
    const made = await api.post('/api/agents/tabs', { agentId: 'claude', way: 'terminal' });
    assert.deepEqual([made.status, made.body.way], [201, 'terminal']);
    const tab = `/api/agents/tabs/${made.body.id}`;
    await api.post(`${tab}/prompt`, { text: '[turn]' });
    let last;
    const finish = async () => {
      const { status, permissions, total } = (last = (await api.get(`${tab}?wait=5`)).body);
      for (const { id, options } of permissions) {
        const { optionId } = options.find(({ kind }) => kind === 'allow_once');
        await api.post(`${tab}/permissions/${encodeURIComponent(id)}`, { optionId });
      }
      return status === 'idle' && total > 0;
    };
    await until('the turn to end', finish, 20_000).catch(() => assert.fail(JSON.stringify(last)));
    assert.deepEqual([fileText('hello.txt'), fileText('shell.txt')], ['hello agent\n', 'ran\n']);
    await api.call('DELETE', tab);
  });

  it('is approved in a browser 390 px wide, and the card clears in VS Code', async () => {
    const chat = await newChat(w, 'Claude Code');
    await chat.send('[turn]');
    const editCard = chat.approval.filter({ hasText: 'Edit hello.txt' });
    await editCard.waitFor();

    const [phone] = await Promise.all([w.browser.waitForEvent('page'), w.runCommand('Muster: Open Dashboard')]);
    await phone.setViewportSize({ width: 390, height: 844 });
    const card = phone.getByRole('group', { name: 'Approval' });
    await card.filter({ hasText: 'Edit hello.txt' }).locator('.button.primary').click();
    await editCard.waitFor({ state: 'detached' });

    await phone.getByRole('navigation').getByRole('link', { name: 'needs you' }).click();
    await phone.getByLabel('Prompt', { exact: true }).waitFor();
    await card.filter({ hasText: 'echo ran' }).waitFor();
    await phone.screenshot({ path: join(projectRoot, 'test-results/dashboard-real-agent.png') });
    assert.equal(existsSync(join(rig.folder, 'shell.txt')), false);
    await card.locator('.button.primary').click();
    await phone.locator('p', { hasText: 'All done.' }).waitFor();
    await chat.paragraphs('All done.').waitFor();
    assert.equal(await chat.approval.count(), 0);
    assert.deepEqual([fileText('hello.txt'), fileText('shell.txt')], ['hello agent\n', 'ran\n']);
  });
});
