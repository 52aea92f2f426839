import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { COMPOSER } from '../support/chat';
import { chooseFromMenu } from '../support/context-menu';
import { scriptedAgent } from '../support/scripted-agent';
import { numbered, openStore, sessionRecord } from '../support/stored';
import { tempFolder } from '../support/temp';
import { until } from '../support/until';
import { openWorkbench, type Window, type Workbench } from '../support/workbench';

const DAY_MS = 86_400_000;

describe('the history in VS Code', function () {
  this.timeout(60_000);
  let w: Workbench, agent;
  const [folder, musterHome] = [tempFolder({ 'README.md': '' }), tempFolder()];
  const row = (text: string, window: Window = w) => window.treeRows('History').filter({ hasText: text });
  const chatWith = (text: string, window: Window = w) => window.frameWith(`[role="log"] :text("${text}")`);

  async function fromMenu(text: string, entry: string): Promise<void> {
    await row(text).click({ button: 'right' });
    await chooseFromMenu(w, entry);
  }

  async function fromTitle(button: string): Promise<void> {
    await w.page.locator('.pane-header', { hasText: 'History' }).hover();
    await w.page.getByRole('button', { name: button }).click();
  }

  before(async () => {
    const store = openStore(musterHome);
    const save = (name: string, daysAgo: number, items, fields = {}) => {
      const mine = { providerId: 'scripted', providerName: 'Scripted', cwd: folder, folder };
      const record = sessionRecord({ ...mine, name, updatedAt: Date.now() - daysAgo * DAY_MS, ...fields });
      return store.save(record, numbered(...items));
    };
    const output = { kind: 'text', text: 'at parseQuokkaConfig (数据库.ts)' };
    const tool = {
      kind: 'tool',
      id: 't',
      title: 'Run tests',
      toolKind: 'execute',
      status: 'completed',
      content: [output],
      locations: [],
    };
    const long = Array.from({ length: 2000 }, (_, at) => `Message ${at}`).with(2, tool);
    await save('Long talk', 0, long, { agentSessionId: 'known' });
    await save('Old secret', 3, [{ kind: 'user', text: 'my wombat', at: 0 }, 'Noted.'], { agentSessionId: 'old' });
    for (let n = 1; n <= 110; n++) await save(`Elsewhere ${n}`, 3 + n / 1000, [], { folder: '/other/shop' });
    await store.close();

    agent = await scriptedAgent({ capabilities: { loadSession: true, sessionCapabilities: { list: {} } } });
    const settings = {
      'muster.agents': { scripted: agent.entry },
      'muster.defaultProvider': 'scripted',
      'muster.saveBeforeTurn': 'never',
    };
    w = await openWorkbench({ folder, settings, env: { MUSTER_HOME: musterHome } });
    await w.runCommand('Muster: Focus on History View');
  });

  after(async () => {
    await w?.close();
    agent?.stop();
  });

  it('lists this folder’s sessions by day, and all folders’ in pages', async () => {
    await row('Old secret').waitFor();
    assert.equal(await w.treeRows('History').count(), 4);
    await fromTitle('Show History of All Folders');
    await w.treeRow('Elsewhere 1, Scripted, shop').waitFor();
    const toEnd = async (last: string) => {
      await w.runCommand('Muster: Focus on History View');
      await until(last, async () => (await w.page.keyboard.press('End'), row(last).count()));
    };
    await toEnd('Show More');
    await row('Show More').click();
    await toEnd('Elsewhere 110');
    await fromTitle('Show History of This Folder');
    await row('Long talk').waitFor();
  });

  it('searches as the user types, and opens at a hit in a folded tool result, starting no agent', async () => {
    await w.runCommand('Muster: Search Sessions');
    await w.quickPickRows.filter({ hasText: 'Old secret' }).waitFor();
    await w.quickInput.pressSequentially('quokkaconf');
    await w.quickPickRows.filter({ hasText: 'parseQuokkaConfig' }).filter({ hasText: 'Long talk' }).waitFor();
    await w.screenshot('history-search');
    await w.answerInput('据库');
    const chat = await chatWith('parseQuokkaConfig');
    await until('the hit to be in sight', () =>
      chat
        .getByText('parseQuokkaConfig')
        .evaluate((hit) => hit.getBoundingClientRect().top >= 0 && hit.getBoundingClientRect().top < innerHeight),
    );
    await w.screenshot('history-hit');
    assert.equal(agent.peers.length, 0);
  });

  it('pins, renames, exports and deletes', async () => {
    await fromMenu('Old secret', 'Pin Session');
    await w.treeRow('Old secret, Scripted, pinned').waitFor();
    await fromMenu('Old secret', 'Rename Session');
    await until('the old name', async () => (await w.quickInput.inputValue()) === 'Old secret');
    await w.answerInput('Dear diary');
    await fromMenu('Dear diary', 'Export Session as Markdown');
    await until('the file name', async () => (await w.quickInput.inputValue()).endsWith('Dear-diary.md'));
    await w.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    const file = join(folder, 'Dear-diary.md');
    const markdown = await until('the export', () => existsSync(file) && readFileSync(file, 'utf8'));
    assert.match(markdown, /^# Dear diary\n[^]*## You\n\nmy wombat\n\n## Scripted\n\nNoted\.\n$/);
    await w.screenshot('history-pinned');

    await fromMenu('Dear diary', 'Delete Session');
    await w.dialog.getByRole('button', { name: 'Delete' }).click();
    await w.notification('Scripted keeps its own copy').waitFor();
    await row('Dear diary').waitFor({ state: 'detached' });
    assert.equal(readFileSync(join(musterHome, 'sessions.db')).includes('wombat'), false);
  });

  it('lists a session begun outside Muster once, before and after it is opened', async () => {
    const listed = (sessionId: string, title: string) => ({
      sessionId,
      title,
      cwd: folder,
      updatedAt: new Date().toISOString(),
    });
    agent.on['session/list'] = () => ({ sessions: [listed('known', 'Long talk'), listed('cli', 'From the shell')] });
    agent.on['session/load'] = ({ sessionId }, peer) => {
      peer.update(sessionId, {
        sessionUpdate: 'user_message_chunk',
        content: { type: 'text', text: 'Typed in a shell' },
      });
      peer.update(sessionId, {
        sessionUpdate: 'agent_message_chunk',
        content: { type: 'text', text: 'Answered there' },
      });
    };
    assert.deepEqual(agent.received('session/list'), []);
    await fromTitle('Find Sessions Begun Outside Muster');
    await w.quickPickRows.first().waitFor();
    await w.quickInput.fill('Scripted');
    await w.pick(/^Scripted/);
    await row('outside Muster').waitFor();
    await w.screenshot('history-outside');
    await row('outside Muster').dblclick();
    await chatWith('Answered there');
    await row('outside Muster').waitFor({ state: 'detached' });
    await row('From the shell').waitFor();
    assert.deepEqual([await row('From the shell').count(), await row('Long talk').count()], [1, 1]);
  });

  it('lets a second window list a session, read it live and take it over', async () => {
    const second = await w.openWindow();
    await second.runCommand('Muster: Focus on History View');
    await row('Long talk', second).waitFor();

    await w.page.bringToFront();
    await w.runCommand('View: Close All Editors');
    await w.runCommand('Muster: New Chat');
    const owner = await w.frameWith(COMPOSER);
    await owner.fill(COMPOSER, 'Tell a story');
    await owner.press(COMPOSER, 'Enter');
    const turn = await agent.nextTurn();
    turn.say('Once upon a time');
    await row('Tell a story').waitFor();

    await second.page.bringToFront();
    await row('Tell a story', second).click();
    const reader = await chatWith('Once upon a time', second);
    turn.say(' there were two windows.');
    await reader.getByText('there were two windows').first().waitFor();
    await second.screenshot('history-reading');
    await reader.getByRole('button', { name: 'Take Over' }).click();
    await turn.cancelled;
    turn.end('cancelled');
    await reader.getByText('This turn was interrupted').first().waitFor();
    await reader.fill(COMPOSER, 'Go on');
    await reader.press(COMPOSER, 'Enter');
    (await agent.nextTurn()).say('The end.');

    await w.page.bringToFront();
    await owner.getByText('The end.').first().waitFor();
    await owner.getByRole('button', { name: 'Take Over' }).waitFor();
  });
});
