// The real terminal UIs in a real VS Code, from the packaged extension.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { newChat, shownChat } from '../support/chat';
import { prepareAgents } from '../support/real-agents';
import { newTerminalSession, sendPrompt, statusShows, terminalIn } from '../support/terminal-tab';
import { until } from '../support/until';
import { openWorkbench } from '../support/workbench';

/** The agents ignore keys for a moment after a dialog opens, and take an Enter right after typing for part of a paste. */
const KEY_PAUSE_MS = 500;
const START_MS = 30_000;

describe('Real terminal UIs in VS Code', function () {
  this.timeout(90_000);
  let rig, w, terminal;

  async function press(...keys) {
    for (const key of keys) await sleep(KEY_PAUSE_MS).then(() => w.page.keyboard.press(key));
  }

  async function submit(text) {
    await terminal.focus();
    await w.page.keyboard.type(text);
    await press('Enter');
  }

  /** A turn with an edit and a command. The model answers slowly enough for "working" to be seen between them. */
  async function turn(name, allow) {
    rig.resetFolder();
    await submit('[turn] please');
    for (const request of [/hello\.txt, asked/, /echo ran/]) {
      await statusShows(w, 'working');
      await w.treeRow(request).waitFor();
      await statusShows(w, 'needs you');
      await w.screenshot(`terminal-${name}`);
      await allow(w.treeRow(request));
    }
    await statusShows(w, 'working');
    await statusShows(w, 'idle');
    assert.equal(readFileSync(join(rig.folder, 'hello.txt'), 'utf8'), 'hello agent\n');
    assert.ok(existsSync(join(rig.folder, 'shell.txt')));
  }

  /** Its row has no buttons, and leads to the terminal. */
  async function allowInTerminal(row) {
    await row.click();
    assert.equal(await row.getByRole('button', { name: 'Allow' }).count(), 0);
    await press('Enter');
  }

  /** VS Code moves the focus as the terminal's tab closes, and a key pressed at that moment reaches nothing. */
  async function sendInChat(text) {
    await w.runCommand('Muster: Open in Chat');
    const chat = await shownChat(w, 'All done.');
    await chat.status('idle').waitFor({ timeout: START_MS });
    await until('the text in the composer', async () => {
      await chat.composer.fill(text);
      return (await chat.composer.inputValue()) === text;
    });
    await chat.button('Send').click();
    return chat;
  }

  async function toChatAndBack(name) {
    const chat = await sendInChat('[ping] in the chat');
    await chat.frame.locator('body', { hasText: /in the chat.*Pong\./s }).waitFor({ timeout: START_MS });
    await statusShows(w, 'idle');
    await w.screenshot(`terminal-${name}-as-chat`);
    assert.equal(await chat.paragraphs('All done.').count(), 1);
    assert.equal(await chat.frame.getByText('afresh').count(), 0);
    await w.runCommand('Muster: Open in Terminal');
    await terminal.shows(/All done\..*\[ping\] in the chat.*Pong\./, START_MS);
  }

  before(async () => {
    rig = await prepareAgents(['claude', 'codex', 'gemini']);
    for (const { mock } of Object.values(rig.models))
      for (const fixture of mock.getFixtures()) fixture.streamingProfile = { ttft: 1200 };
    w = await openWorkbench({ ...rig.workbench, viewport: { width: 1400, height: 1000 } });
    terminal = terminalIn(w);
    await w.runCommand('Focus on Sessions View');
  });

  afterEach(async function () {
    if (this.currentTest.state === 'failed') return;
    await w.runCommand('Muster: Close Session');
    await w.treeRows('Sessions').waitFor({ state: 'hidden' });
  });

  after(() => w?.close().finally(rig.stop));

  it('Claude: goes from chat to terminal and back, and is approved from the tree', async () => {
    const chat = await newChat(w, 'Claude');
    await chat.send('[ping] first');
    await chat.paragraphs('Pong.').waitFor({ timeout: START_MS });
    await statusShows(w, 'idle');
    await w.runCommand('Muster: Open in Terminal');
    await terminal.shows(/\[ping\] first.*Pong\./, START_MS);
    await turn('claude', async (row) => {
      await terminal.shows('Do you want to');
      await row.hover();
      await row.getByRole('button', { name: 'Allow' }).click();
    });
    await sendInChat('[ping] last');
    await chat.paragraphs('Pong.').nth(1).waitFor({ timeout: START_MS });
    await statusShows(w, 'idle');
    await w.screenshot('terminal-claude-as-chat');
    assert.deepEqual([await chat.paragraphs('All done.').count(), await chat.paragraphs('Pong.').count()], [1, 2]);
    await w.runCommand('Muster: Open in Terminal');
    await terminal.shows(/All done\..*\[ping\] last/, START_MS);
  });

  it('Codex: holds a prompt during its hook review, reports a turn, and moves to the chat and back', async () => {
    await newTerminalSession(w, 'Codex');
    await terminal.shows('Hooks need review', START_MS);
    await sendPrompt(w, '[ping] held');
    await statusShows(w, 'status unknown');
    await terminal.focus();
    await press('ArrowDown', 'Enter');
    await terminal.shows('Pong.');
    await statusShows(w, 'idle');
    await turn('codex', allowInTerminal);
    await toChatAndBack('codex');
  });

  it('Gemini: gets its hooks after asking, reports a turn, and moves to the chat and back', async () => {
    await newTerminalSession(w, 'Gemini');
    await w.dialog.filter({ hasText: join(rig.home, '.gemini/settings.json') }).waitFor();
    await w.screenshot('terminal-hook-consent');
    await w.dialog.getByRole('button', { name: 'Install Hooks' }).click();
    await terminal.shows('Type your message', START_MS);
    await turn('gemini', allowInTerminal);
    await toChatAndBack('gemini');
  });
});
