import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Claims, USER } from '../../src/review/claims';
import { newChat, shownChat } from '../support/chat';
import { scriptedAgent } from '../support/scripted-agent';
import { tempFolder, writeFiles } from '../support/temp';
import { until } from '../support/until';
import { openWorkbench } from '../support/workbench';
import { commitAll, numbered } from '../unit/review/project';

describe('review in VS Code', function () {
  this.timeout(60_000);
  const folder = commitAll(
    tempFolder({ 'src/a.txt': numbered(50), 'gone.txt': 'old\n', 'notes.txt': 'notes\n', '.gitignore': '.env\n' }),
  );
  let agent, workbench, chat;

  const read = (path, from = folder) =>
    existsSync(join(from, path)) ? readFileSync(join(from, path), 'utf8') : undefined;
  const becomes = (path, text, from = folder) =>
    until(`${path} to be ${JSON.stringify(text)}`, () => read(path, from) === text);
  const lens = (name) => workbench.page.locator('.codelens-decoration a:visible', { hasText: name });
  const line = (text) => workbench.page.locator('.editor-instance .view-line', { hasText: new RegExp(`^${text}$`) });
  const row = (name) => workbench.treeRows('Changes').and(workbench.treeRow(name));
  const answer = (name) => workbench.dialog.getByRole('button', { name, exact: true }).click();
  const nextChange = () => workbench.page.keyboard.press('Control+K').then(() => workbench.page.keyboard.press(']'));
  async function addComment(text) {
    await lens('Comment').first().click();
    await workbench.page.locator('.review-widget .monaco-editor.focused').waitFor();
    await workbench.page.keyboard.type(text);
    await workbench.page.getByRole('button', { name: 'Add Comment' }).click();
  }
  async function typeAt(number, text) {
    await workbench.runCommand('Go to Line/Column');
    await workbench.answerInput(`:${number}`);
    await workbench.page.keyboard.type(text);
  }
  async function turn(prompt, files, during = async () => {}) {
    await chat.send(prompt);
    const running = await agent.nextTurn();
    writeFiles(folder, files);
    running.tool(prompt, {
      title: 'Edit a.txt',
      kind: 'edit',
      status: 'completed',
      locations: [{ path: join(folder, 'src/a.txt') }],
    });
    await during();
    running.say('Done.');
    running.end();
    return running;
  }

  before(async () => {
    agent = await scriptedAgent();
    writeFiles(folder, { '.env': 'KEY=1\n' });
    workbench = await openWorkbench({
      folder,
      viewport: { width: 1500, height: 1000 },
      settings: {
        'muster.agents': { scripted: agent.entry, other: { ...agent.entry, name: 'Other Agent' } },
        'muster.defaultProvider': 'scripted',
        'muster.worktree.copy': ['.env'],
        'muster.worktree.setup': 'cat .env > set-up.txt',
        'files.autoSave': 'off',
      },
    });
  });
  after(() => Promise.all([workbench?.close(), agent?.stop()]));

  it("lists a turn's files apart from what the user saved, and undoes and redoes them", async () => {
    await workbench.openFile('notes.txt');
    chat = await newChat(workbench);
    await turn(
      'Tidy up',
      { 'src/a.txt': numbered(50, { 2: 'two', 10: 'ten', 20: 'twenty' }), 'made.txt': 'new\n' },
      async () => {
        rmSync(join(folder, 'gone.txt'));
        await line('notes').click();
        await workbench.page.keyboard.type(' of mine');
        await workbench.runCommand('File: Save');
        await becomes('notes.txt', 'notes of mine\n');
      },
    );
    await chat.button(/made\.txt/).waitFor();
    await workbench.runCommand('Focus on Changes View');
    await row(/notes\.txt, .*changed by you/).waitFor();
    await workbench.runCommand('Muster: Review Changes');
    await workbench.page.locator('.multiDiffEntry .view-line', { hasText: 'two' }).first().waitFor();
    await workbench.screenshot('review-diff');

    await workbench.runCommand('Muster: Undo Last Turn');
    assert.match(
      await workbench.dialog.innerText(),
      /Edited by the agent:\s+• src\/a\.txt[^]*during the turn:\s+• gone\.txt[^]*made\.txt[^]*Left out[^]*notes\.txt[^]*another program of yours/,
    );
    await workbench.screenshot('review-undo');
    await answer('Undo');
    await chat.button('Redo').waitFor();
    assert.deepEqual(
      ['src/a.txt', 'gone.txt', 'made.txt', 'notes.txt'].map((path) => read(path)),
      [numbered(50), 'old\n', undefined, 'notes of mine\n'],
    );
    await workbench.screenshot('review-undone');
    await workbench.runCommand('Muster: Redo');
    await row(/made\.txt/).waitFor();
    assert.deepEqual([read('gone.txt'), read('made.txt')], [undefined, 'new\n']);
  });

  it("undoes a hunk after a reload and keeps the user's line 40, and shows an overlap as a conflict", async () => {
    await workbench.runCommand('View: Close All Editors');
    await workbench.openFile('src/a.txt');
    await typeAt(40, 'mine ');
    await typeAt(20, 'my ');
    await workbench.runCommand('File: Save');
    const mine = { 20: 'my twenty', 40: 'mine 40' };
    await becomes('src/a.txt', numbered(50, { 2: 'two', 10: 'ten', ...mine }));
    await workbench.reload();
    await lens('3 of 3').waitFor();
    await line('two').hover({ position: { x: 10, y: 5 } });
    await workbench.page.locator('.monaco-hover', { hasText: '-2' }).waitFor();
    await workbench.screenshot('review-lenses');
    await workbench.page.keyboard.press('Escape');
    await workbench.page.mouse.move(0, 0);
    await lens('Undo').first().click();
    await becomes('src/a.txt', numbered(50, { 10: 'ten', ...mine }));

    await lens('2 of 2').waitFor();
    await line('1').click();
    await nextChange();
    await workbench.page.locator('.statusbar', { hasText: 'Ln 10,' }).waitFor();
    await nextChange();
    await workbench.page.locator('.statusbar', { hasText: 'Ln 20,' }).waitFor();
    await workbench.page.keyboard.press('Shift+Alt+N');
    await workbench.notification('conflict are marked in src/a.txt').waitFor();
    assert.match(read('src/a.txt'), /\n<<<<<<< Yours\nmy twenty\n=======\n20\n>>>>>>> Before the agent\n/);
    await workbench.runCommand('Muster: Redo');
    await becomes('src/a.txt', numbered(50, { 10: 'ten', ...mine }));
  });

  it('undoes under unsaved text, which stays unsaved and can then be saved', async () => {
    await lens('2 of 2').waitFor();
    await line('my.twenty').waitFor();
    await typeAt(5, 'unsaved ');
    await lens('Undo').first().click();
    const saved = { 20: 'my twenty', 40: 'mine 40' };
    await becomes('src/a.txt', numbered(50, saved));
    await line('10').waitFor();
    // VS Code drops a pending redraw of its lenses when the editor loses the focus.
    await lens('2 of 2').waitFor({ state: 'detached' });
    await workbench.page.locator('.tab.dirty', { hasText: 'a.txt' }).waitFor();
    await workbench.runCommand('File: Save');
    await becomes('src/a.txt', numbered(50, { 5: 'unsaved 5', ...saved }));
  });

  it('sends comments on changed lines as one prompt, and keeps all', async () => {
    await workbench.runCommand('Notifications: Clear All Notifications');
    await addComment('Use a digit.');
    await workbench.page.locator('.review-comment', { hasText: 'Use a digit.' }).waitFor();
    await workbench.screenshot('review-comment');
    await workbench.runCommand('Muster: Send Comments to Agent');
    const running = await agent.nextTurn();
    assert.match(running.text, /undone a part of your changes[^]*src\/a\.txt:20\n> my twenty\n\nUse a digit\./);
    running.end();
    await workbench.runCommand('Muster: Review Changes');
    await workbench.page.locator('.editor-actions').getByRole('button', { name: 'Keep All Changes' }).click();
    await workbench.runCommand('View: Close Editor');
    await lens('Keep').first().waitFor({ state: 'detached' });
    await workbench.treeRows('Changes').first().waitFor({ state: 'detached' });
  });

  it('rewinds from a prompt with a file left out, and opens a file of a turn from the chat', async () => {
    chat = await shownChat(workbench);
    await turn('Two more', { 'one.txt': '1\n', 'two.txt': '2\n' });
    await chat.button(/\bone\.txt/).click();
    await workbench.page.locator('.tab', { hasText: /^one\.txt \(this turn/ }).waitFor();
    await chat.frame.getByText('Two more').hover();
    await chat.button('Rewind').last().click();
    await answer('Choose Files…');
    await workbench.pick('two.txt');
    await workbench.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    await chat.button('Redo').waitFor();
    assert.deepEqual([read('one.txt'), read('two.txt')], [undefined, '2\n']);
  });

  it('creates a rule from a card, which then answers by itself', async () => {
    await chat.send('Look');
    const running = await agent.nextTurn();
    const call = { title: 'Look around', kind: 'execute', rawInput: { command: 'git status' } };
    const first = running.ask('status 1', call);
    await chat.button(/Create Rule/i).click();
    await workbench.quickPickRows.first().waitFor();
    await workbench.screenshot('review-rule');
    await workbench.pick('allow "git status"');
    await workbench.pick('Every agent, in this folder');
    assert.deepEqual([await first, await running.ask('status 2', call)], ['allow', 'allow']);
    await chat.frame.getByTitle('by the rule allow "git status"').waitFor();
    running.end();
  });

  it('hands the conversation to another agent as a brief that waits to be edited', async () => {
    await workbench.runCommand('Muster: Continue With');
    await workbench.quickInput.fill('Other Agent');
    await workbench.pick('Other Agent');
    await workbench.page.locator('.tab.active', { hasText: '(continued)' }).waitFor();
    const brief = await until('the brief', async () => (await shownChat(workbench)).composer.inputValue());
    assert.match(brief, /## Goal\n\nTidy up[^]*- src\/a\.txt \(modified\)[^]*\*\*User:\*\* Look/);
    await workbench.screenshot('review-brief');
  });

  it('starts a session in a worktree, warns before losing its work, and applies it', async () => {
    await workbench.runCommand('Muster: New Session in Worktree');
    await workbench.pick('Chat');
    await workbench.page.getByPlaceholder(/agent/i).fill('Scripted');
    await workbench.pick('Scripted');
    await workbench.page.getByPlaceholder(/What it is for/).waitFor();
    await workbench.answerInput('Side job');
    await (await shownChat(workbench, 'its own worktree')).send('Work');
    const running = await agent.nextTurn();
    const { cwd } = agent.received('session/new').at(-1);
    assert.deepEqual([read('set-up.txt', cwd), read('src/a.txt', cwd)], ['KEY=1\n', numbered(50)]);
    writeFiles(cwd, { 'side.txt': 'side\n' });
    running.end();
    await row(/side\.txt/).waitFor();

    await workbench.runCommand('Muster: Remove Worktree');
    assert.match(await workbench.dialog.innerText(), /has not been applied[^]*side\.txt/);
    await answer('Cancel');
    await workbench.runCommand('Muster: Apply Worktree to Main Folder');
    await answer('Apply');
    await workbench.notification('Applied 2 files').waitFor();
    assert.equal(read('side.txt'), 'side\n');
    await workbench.runCommand('Muster: Remove Worktree');
    await answer('Remove');
    await until('the worktree to go', () => !existsSync(cwd));
    assert.deepEqual(workbench.pageErrors, []);
  });

  it('goes back to a checkpoint, asks again about a file saved meanwhile, and compares one that it had to leave', async () => {
    await workbench.runCommand('View: Close All Editors');
    await workbench.runCommand('Notifications: Clear All Notifications');
    await workbench.openFile('notes.txt');
    chat = await newChat(workbench);
    await workbench.runCommand('Muster: Checkpoint');
    await chat.button('Rewind to Here').waitFor();
    writeFiles(folder, { 'late.txt': 'agent\n', 'side.txt': 'agent\n', 'both.txt': 'agent\n' });
    await chat.button('Rewind to Here').click();
    await workbench.dialog.waitFor();
    // As a save in another window does.
    writeFiles(folder, { 'both.txt': 'mine\n' });
    await new Claims(join(workbench.home, '.muster/snapshots')).add(join(folder, 'both.txt'), USER);
    await answer('Undo');
    await workbench.dialog.filter({ hasText: /Left out[^]*both\.txt/ }).waitFor();
    await answer('Undo');
    await chat.button('Redo').waitFor();
    assert.deepEqual([read('late.txt'), read('side.txt'), read('both.txt')], [undefined, 'side\n', 'mine\n']);

    writeFiles(folder, { 'late.txt': 'mine\n' });
    await chat.button('Redo').click();
    await workbench.notification('Left as it is: late.txt').getByRole('button', { name: 'Compare' }).click();
    await workbench.page.locator('.multiDiffEntry .view-line', { hasText: 'mine' }).first().waitFor();
    await workbench.screenshot('review-compare');
    assert.deepEqual([read('late.txt'), read('side.txt')], ['mine\n', 'agent\n']);
  });

  it('keeps a comment across a reload', async () => {
    await workbench.openFile('side.txt');
    await addComment('Say more.');
    const comment = workbench.page.locator('.review-comment', { hasText: 'Say more.' });
    await comment.waitFor();
    await workbench.reload();
    await comment.waitFor();
  });

  it('opens the rules in settings', async () => {
    await workbench.runCommand('Muster: Edit Rules');
    await line('.*"command":."git.status".*').waitFor();
  });
});
