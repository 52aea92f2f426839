// Review over real agents in a real VS Code, from the packaged extension.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { newChat } from '../support/chat';
import { prepareAgents } from '../support/real-agents';
import { statusShows, terminalIn } from '../support/terminal-tab';
import { until } from '../support/until';
import { openWorkbench } from '../support/workbench';
import { commitAll, everything } from '../unit/review/project';

const START_MS = 25_000;

describe('Review of real agents in VS Code', function () {
  this.timeout(90_000);
  let rig, w;

  const answer = (name) => w.dialog.getByRole('button', { name, exact: true }).click();
  const files = () => Object.entries(everything(rig.folder)).filter(([path]) => !path.startsWith('.git/'));

  before(async () => {
    rig = await prepareAgents(['claude', 'codex']);
    commitAll(rig.folder);
    const settings = { 'muster.rules': [{ action: 'allow', kind: 'edit', path: 'hello.txt' }] };
    w = await openWorkbench({ ...rig.workbench, settings, viewport: { width: 1400, height: 1000 } });
    await w.runCommand('Focus on Sessions View');
  });
  after(() => w?.close().finally(rig.stop));

  for (const name of ['Claude', 'Codex']) {
    it(`${name}: undoes and redoes the edit and the shell command's file`, async () => {
      rig.resetFolder();
      const start = files();
      const chat = await newChat(w, name);
      await chat.send('[turn] please');
      const request = w.treeRow(/echo ran/);
      await request.hover({ timeout: START_MS });
      await request.getByRole('button', { name: 'Allow' }).click();
      await chat.paragraphs('All done.').waitFor({ timeout: START_MS });
      await w
        .treeRows('Changes')
        .and(w.treeRow(/shell\.txt/))
        .waitFor();
      await statusShows(w, 'idle');
      const end = files();

      await w.runCommand('Muster: Undo Last Turn');
      assert.match(await w.dialog.innerText(), /by the agent:\s+• hello\.txt[^]*during the turn:\s+• shell\.txt/);
      await answer('Undo');
      await chat.button('Redo').waitFor({ timeout: START_MS });
      assert.deepEqual(files(), start);
      await chat.button('Redo').click();
      await w.notification('Redid the last turn').waitFor({ timeout: START_MS });
      assert.deepEqual(files(), end);

      await w.runCommand('Muster: Keep All Changes');
      await w.treeRows('Changes').first().waitFor({ state: 'detached' });
      await w.runCommand('Notifications: Clear All Notifications');
      await w.runCommand('Muster: Close Session');
      await w.treeRows('Sessions').waitFor({ state: 'hidden' });
    });
  }

  it("starts Claude's terminal in a worktree with the main folder's trust, and opens that in a new window", async () => {
    await w.runCommand('Muster: New Session in Worktree');
    await w.page.locator('.quick-input-title', { hasText: 'New Session in Worktree' }).waitFor();
    await w.pick('Terminal');
    await w.page.getByPlaceholder(/in a terminal/).fill('Claude');
    await until('the filtered list', async () => (await w.quickPickRows.allInnerTexts())[0]?.includes('Claude'));
    await w.pick('Claude');
    await w.page.getByPlaceholder(/What it is for/).waitFor();
    await w.answerInput('Side job');
    await w.dialog.filter({ hasText: 'trust the worktree too' }).waitFor();
    await w.screenshot('review-trust');
    await answer('Trust');
    const terminal = terminalIn(w);
    await terminal.shows('for shortcuts', START_MS);
    const root = join(rig.home, '.muster/worktrees');
    const worktree = join(root, readdirSync(root)[0]);
    const { projects } = JSON.parse(readFileSync(join(rig.home, '.claude.json'), 'utf8'));
    assert.equal(projects[worktree].hasTrustDialogAccepted, true);
    assert.ok(existsSync(join(worktree, 'hello.txt')));
    await terminal.focus();
    await terminal.submit('[ping] here');
    await terminal.shows('Pong.', START_MS);
    await w.screenshot('review-worktree-terminal');

    const opened = w.browser.waitForEvent('page');
    await w.runCommand('Muster: Open Worktree in New Window');
    await w.pick('muster/side-job');
    await (await opened).waitForURL((url) => url.searchParams.get('folder') === worktree, { waitUntil: 'commit' });
  });
});
