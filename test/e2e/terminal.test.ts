import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inHome, newTerminalSession, sendPrompt, statusShows, terminalIn } from '../support/terminal-tab';
import { noted, TUI_PROGRAM, tuiProvider } from '../support/terminal-window';
import { until } from '../support/until';
import { openWorkbench } from '../support/workbench';

describe('A terminal session in VS Code', function () {
  this.timeout(60_000);
  let w, terminal;
  const row = () => w.treeRows('Sessions').first();
  const statusBar = () => w.page.locator('.statusbar-item', { hasText: /\d (working|needs you)/ });

  before(async () => {
    const homeFiles = { ...inHome(tuiProvider()), 'bin/notify-send': '#!/bin/sh\necho "$@" >> ~/notified\n' };
    w = await openWorkbench({ programs: TUI_PROGRAM, homeFiles });
    terminal = terminalIn(w);
    await w.runCommand('Focus on Sessions View');
  });

  after(() => w?.close());

  it('runs the UI at the size of its tab, in colour, and tells of nothing in view', async () => {
    await newTerminalSession(w, 'Scripted TUI');
    await statusShows(w, 'idle');
    await terminal.shows('Scripted terminal');
    await terminal.submit('size');
    await terminal.shows(/\d+x\d+/);
    const [greeting, answer] = ['Scripted', /\d+x\d+/].map((hasText) => terminal.screen.locator('span', { hasText }));
    const colourOf = (span) => span.evaluate((node) => getComputedStyle(node).color);
    assert.notEqual(await colourOf(answer), await colourOf(greeting));
    assert.equal((await answer.innerText()).split('x')[1], String(await terminal.screen.locator('> div').count()));
    await w.page.locator('.tab', { hasText: 'size' }).waitFor();
    assert.equal(await w.notification('has finished').count(), 0);
  });

  it('outlives its tab, tells once when it finishes, and comes back with its screen', async () => {
    await w.runCommand('View: Close Editor');
    await terminal.screen.waitFor({ state: 'hidden' });
    await sendPrompt(w, 'ping');
    await w.notification('"size" has finished.').getByRole('button', { name: 'Show' }).click();
    await terminal.shows(/Scripted terminal.*Pong\./);
    await sendPrompt(w, 'size');
    await terminal.shows(/Pong\..*\d+x\d+/);
    assert.deepEqual([await w.notification('has finished').count(), noted(w.folder, 'pid').length], [0, 1]);
  });

  it('asks through the tree, the status bar and the system', async () => {
    const setFocus = (focused) =>
      w.page.evaluate(
        `document.hasFocus = () => ${focused}; dispatchEvent(new Event('${focused ? 'focus' : 'blur'}'))`,
      );
    await setFocus(false);
    await sendPrompt(w, 'ask');
    await statusBar().filter({ hasText: '1 needs you' }).waitFor();
    await until('a system notification', () => existsSync(join(w.home, 'notified')));
    await setFocus(true);
    assert.match(readFileSync(join(w.home, 'notified'), 'utf8'), /"size" needs you: touch asked/);
    const request = w.treeRow(/touch asked/);
    await request.hover();
    await w.screenshot('terminal-approval');
    await request.getByRole('button', { name: 'Allow' }).click();
    await terminal.shows('Ran.');
    await statusBar().waitFor({ state: 'hidden' });
  });

  it('is unknown after Esc, and holds a prompt behind Paste', async () => {
    // Esc would close a notification instead.
    await w.runCommand('Clear All Notifications');
    await terminal.focus();
    await w.page.keyboard.press('Escape');
    await statusShows(w, 'status unknown');
    await sendPrompt(w, 'held back');
    const paste = w.notification('is waiting').getByRole('button', { name: 'Paste' });
    await paste.waitFor();
    assert.ok(!noted(w.folder, 'input').join('').includes('held back'));
    await paste.click();
    await terminal.shows('held back');
    assert.ok(!noted(w.folder, 'prompt').join('').includes('held back'));
  });

  it('resumes its conversation after a reload, in the panel, where it knows when it is hidden', async () => {
    w.updateSettings({ 'muster.terminal.location': 'panel' });
    await w.reload();
    await statusShows(w, 'stopped');
    await row().click();
    await w.page.locator('.part.panel .xterm-rows', { hasText: 'Scripted terminal' }).waitFor();
    const [first, second] = noted(w.folder, 'args');
    assert.deepEqual(second.slice(0, 2), ['--resume', first[1]]);
    await statusShows(w, 'idle');
    await terminal.submit('ping');
    await terminal.shows('Pong.');
    await w.runCommand('View: Toggle Panel Visibility');
    assert.equal(await w.notification('has finished').count(), 0);
    await sendPrompt(w, 'ping');
    await w.notification('has finished').getByRole('button', { name: 'Show' }).click();
  });

  it('says that the agent has ended, and starts it again on Enter', async () => {
    await terminal.focus();
    await terminal.submit('exit 0');
    await terminal.shows('Press Enter to start it again.');
    await w.page.keyboard.press('Enter');
    await until('a third start', () => noted(w.folder, 'pid').length === 3);
    await statusShows(w, 'idle');
  });

  it('does not share its tab’s name with a session of the same title', async () => {
    await newTerminalSession(w, 'Scripted TUI');
    await w.treeRows('Sessions').nth(1).waitFor();
    await sendPrompt(w, 'size');
    await w.page.locator('.terminal-tabs-entry', { hasText: 'size (2)' }).waitFor();
    assert.equal((await w.page.locator('[id="status.forwardedPorts"]').innerText()).trim(), '0');
    assert.deepEqual(w.pageErrors, []);
  });
});
