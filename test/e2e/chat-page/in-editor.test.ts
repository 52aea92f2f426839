// What only VS Code itself can show of the chat page: its keys, its clipboard, its policy and its storage.
import assert from 'node:assert/strict';
import { newChat, shownChat } from '../../support/chat';
import { scriptedAgent } from '../../support/scripted-agent';
import { until } from '../../support/until';
import { openWorkbench } from '../../support/workbench';

describe('the chat page in VS Code', function () {
  this.timeout(60_000);
  let agent, workbench, chat;
  const hasFocus = (label) =>
    until(`the keyboard in ${label}`, () =>
      chat.frame.evaluate((name) => document.hasFocus() && document.activeElement.ariaLabel === name, label),
    );

  before(async () => {
    agent = await scriptedAgent();
    workbench = await openWorkbench({
      settings: { 'muster.agents': { scripted: agent.entry }, 'muster.defaultProvider': 'scripted' },
    });
    chat = await newChat(workbench);
  });
  after(() => Promise.all([workbench?.close(), agent?.stop()]));

  it('opens with the keyboard in the composer, keeps Ctrl+J and Ctrl+F, and colours and copies code', async () => {
    const { keyboard } = workbench.page;
    await hasFocus('Prompt');
    for (const key of ['a', 'Control+j', 'b', 'Enter']) await keyboard.press(key);
    const turn = await agent.nextTurn();
    turn.say('```rust\nfn main() {}\n```');
    turn.end();
    await chat.frame.locator('.code-keyword', { hasText: 'fn' }).hover();
    assert.equal(await chat.frame.locator('.bubble').textContent(), 'a\nb');
    assert.equal(await workbench.page.locator('.part.panel').isVisible(), false);

    await chat.button('Copy Code').click();
    await chat.button('Copied').waitFor();
    await keyboard.press('Control+f');
    await hasFocus('Find');
    await keyboard.press('Control+v');
    await chat.frame.getByText('1 of 1').waitFor();
    await keyboard.press('Escape');
    await hasFocus('Prompt');
  });

  it("leaves VS Code's chords to it, and types none of their keys", async () => {
    const { keyboard } = workbench.page;
    for (const key of ['x', 'Control+k', 'j']) await keyboard.press(key);
    await workbench.quickPickRows.filter({ hasText: 'Scripted' }).waitFor();
    await keyboard.press('Escape');
    await hasFocus('Prompt');
    await keyboard.press('y');
    assert.equal(await chat.composer.inputValue(), 'xy');
  });

  it('gives back a prompt and a draft that a dead extension host never took', async () => {
    await workbench.runCommand('Muster: Search Sessions');
    await workbench.quickInput.fill('main');
    await workbench.quickPickRows.filter({ hasText: 'fn main' }).waitFor();
    await workbench.page.keyboard.press('Escape');
    // Frozen first, so that it cannot take what is typed, however late the kill comes.
    process.kill(workbench.extensionHosts().at(-1), 'SIGSTOP');
    await chat.send('Unheard');
    await chat.composer.fill('Unsaved');
    workbench.killExtensionHost();
    await until('the old page to go', () => chat.frame.isDetached(), 30_000);
    chat = await shownChat(workbench, 'fn main');
    assert.equal(await chat.composer.inputValue(), 'Unheard\nUnsaved');
  });
});
