// Two real VS Codes: Muster in one follows and drives the chats of the other.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { shownChat } from '../support/chat';
import {
  ANY_DEBUGGING_PORT,
  heard,
  onlyPorts,
  openOtherVsCode,
  openSampleIde,
  portOf,
  providerFiles,
  SAMPLE_CHAT,
  SAMPLE_PROVIDERS,
} from '../support/ide';
import { writeFiles } from '../support/temp';
import { until } from '../support/until';
import { openWorkbench } from '../support/workbench';

const MULTI_LINE = 'Fix **/*.ts (and $&\n  keep "this\n\nlast line';

describe('Another IDE', function () {
  this.timeout(60_000);
  let here, other, chat;
  const theirInput = () => other.page.locator('.interactive-input-editor .view-lines');
  const times = async (text) => (await chat.frame.getByLabel('Transcript').innerText()).split(text).length - 1;
  const shot = (name) => process.env.TEST_SHOTS && here.screenshot(name);

  async function turn(prompt, reply = heard(prompt)) {
    await chat.send(prompt);
    await chat.paragraphs(reply).last().waitFor();
    await chat.status('idle').waitFor();
  }

  async function choose(option, value) {
    await chat.button(new RegExp(`^${option}: `)).click();
    await chat.frame.getByRole('menuitemradio', { name: value }).click();
    await chat.button(`${option}: ${value}`).waitFor();
  }

  async function newChatThere() {
    await chat.button('More Actions').click();
    await chat.frame.getByRole('menuitem', { name: 'New Chat in the IDE' }).click();
  }

  async function confirmDeploy(choice, reply) {
    await chat.send('deploy');
    await chat.approval.getByText('Deploy to production?').first().waitFor();
    await shot('ide-approval');
    await chat.approval.getByRole('button', { name: choice }).click();
    await chat.paragraphs(reply).waitFor();
  }

  /** In place of any draft. */
  async function sendThere(prompt) {
    await theirInput().click();
    await other.page.keyboard.press('ControlOrMeta+A');
    await other.page.keyboard.insertText(prompt);
    await until('the prompt in the input', async () => (await theirInput().innerText()) === prompt);
    await other.page.keyboard.press('Enter');
  }

  const repliedThere = (hasText) =>
    other.page.locator('.chat-most-recent-response:not(.chat-response-loading)', { hasText }).waitFor();

  async function dismissNotification() {
    await other.notification('The disk is nearly full.').waitFor();
    await chat.button('Dismiss in the IDE').click();
    await other.notification('The disk is nearly full.').waitFor({ state: 'detached' });
    await chat.frame.getByText('The disk is nearly full.').waitFor({ state: 'detached' });
  }

  before(async function () {
    this.timeout(120_000);
    other = await openOtherVsCode();
    here = await openWorkbench({
      browserFlags: [ANY_DEBUGGING_PORT],
      settings: await onlyPorts({ vscode: [other.port] }),
    });
    writeFiles(join(here.home, '.muster'), SAMPLE_PROVIDERS);
    here.updateSettings(await onlyPorts({ vscode: [other.port], vscodium: [portOf(join(here.profile, 'browser'))] }));
  });
  after(() => Promise.all([here?.close(), other?.close()]));

  it('is offered with its extensions, unlike the window that Muster runs in', async () => {
    for (const prompt of ['opening', 'rich', 'third']) {
      await sendThere(prompt);
      await repliedThere(prompt === 'rich' ? 'Plan' : heard(prompt));
    }
    await here.runCommand('Muster: Attach to IDE');
    await here.quickPickRows.filter({ hasText: 'VSCodium has no other window' }).waitFor();
    const rows = await here.quickPickRows.allInnerTexts();
    assert.doesNotMatch(
      rows.find((row) => row.includes('Visual Studio Code')),
      /untested/,
    );
    assert.match(
      rows.find((row) => row.includes('sample-view')),
      /untested against the real IDE/,
    );
    assert.ok(rows.some((row) => row.includes('remote window')));
    await shot('ide-picker');
    await here.pick('Visual Studio Code');
    await here.dialog.getByText('any program on this computer').waitFor();
    await here.dialog.getByRole('button', { name: 'Continue' }).click();
    chat = await shownChat(here);
  });

  it('has the whole chat, also what is scrolled out of view there, as Markdown', async () => {
    await chat.paragraphs(heard('third')).waitFor();
    assert.equal(await times(heard('opening')), 1);
    assert.equal((await chat.frame.locator('pre').first().innerText()).trim(), 'if (a) {\n  b();\n}');
    await chat.frame.getByRole('cell', { name: '2' }).waitFor();
  });

  it('reads a reply as it streams', async () => {
    await chat.send('hold');
    await chat.paragraphs('The first half is here.').waitFor();
    await chat.status('working').waitFor();
    assert.equal(await times('The second half'), 0);
    await other.page.keyboard.press('F7');
    await chat.paragraphs('The second half is here.').waitFor();
    await chat.status('idle').waitFor();
    assert.equal(await times('The first half'), 1);
  });

  it('sends a prompt of several lines exactly, and keeps the draft there', async () => {
    await theirInput().click();
    await other.page.keyboard.insertText('unfinished');
    await turn(MULTI_LINE);
    await until('the draft', async () => (await theirInput().innerText()) === 'unfinished');
  });

  it('stops a turn, although the draft hides the stop button there', async () => {
    await chat.send('hold');
    await chat.status('working').waitFor();
    await other.page.locator('.chat-response-loading', { hasText: 'The first half' }).waitFor();
    await chat.button('Stop').click();
    await chat.frame.getByText('Stopped.', { exact: true }).waitFor();
    await chat.status('idle').waitFor();
    assert.equal(await theirInput().innerText(), 'unfinished');
  });

  it('is not idle while a confirmation is scrolled away', async () => {
    await chat.send('deploy');
    await chat.approval.waitFor();
    await other.page.locator('.interactive-request').last().hover();
    await until('the chat to be scrolled up', async () => {
      await other.page.mouse.wheel(0, -2000);
      return !(await other.page.locator('.interactive-list [data-last-element="true"]').count());
    });
    await chat.status('status unknown').waitFor();
    await chat.button('Scroll to Its End').click();
    await chat.approval.getByRole('button', { name: 'Skip' }).click();
    await repliedThere();
    await chat.status('idle').waitFor();
    await shot('ide-scrolled');
    assert.equal(await times('Deploy to production?'), 1);
  });

  it('answers a confirmation', () => confirmDeploy('Allow in this Session', 'It is deployed.'));

  it('dismisses a notification', async () => {
    await turn('notify', 'Notified.');
    await shot('ide-chat');
    await dismissNotification();
  });

  it('starts and switches chats', async () => {
    await newChatThere();
    await turn('elsewhere');
    await other.page.locator('.chat-view-title-label', { hasText: 'elsewhere' }).waitFor();
    await choose('Chat', 'opening');
    await other.page.locator('.chat-view-title-label', { hasText: 'opening' }).waitFor();
    await turn('back');
    assert.equal(await times('Notified.'), 1);
  });

  it('changes the model and the mode', async () => {
    await choose('Model', 'Deep');
    await turn('which', heard('which', 'Deep'));
    await choose('Mode', 'Review');
    await other.page.locator('.chat-mode-picker-item', { hasText: 'Review' }).waitFor();
  });

  it("survives the other's reload, and repeats nothing", async () => {
    await other.reload();
    await other.ready();
    await turn('reloaded', heard('reloaded', '').trim());
    assert.equal(await times(heard('which', 'Deep')), 1);
  });

  it('says that the chat is closed there, and opens it', async () => {
    await other.runCommand('View: Toggle Secondary Side Bar Visibility');
    await chat.status('status unknown').waitFor();
    await chat.button('Open Its Chat').click();
    await chat.status('idle').waitFor();
  });

  it('does the same with a chat in a webview', async () => {
    await here.runCommand('Muster: Attach to IDE');
    await here.pick('sample-view');
    chat = await shownChat(here, 'Chat 1');
    await chat.send('hold');
    await chat.paragraphs('The first half is here.').waitFor();
    await (await other.frameWith('#sample-chat')).evaluate('release()');
    await chat.paragraphs('The second half is here.').waitFor();
    await turn(MULTI_LINE);
    await confirmDeploy('Skip', 'It is not deployed.');
    await newChatThere();
    await choose('Model', 'Deep');
    await turn('second', heard('second', 'Deep'));
    await choose('Chat', 'Chat 1');
    await (await other.frameWith('#sample-chat')).getByText('It is not deployed.').waitFor();
    await other.runCommand('Warn of a Full Disk');
    await dismissNotification();
  });

  it('comes back by itself after Muster reloads', async () => {
    await here.reload();
    const view = await other.frameWith('#sample-chat');
    await view.evaluate('submit("meanwhile")');
    chat = await shownChat(here, heard('meanwhile', 'Deep'));
    assert.equal(await times('It is not deployed.'), 1);
  });

  it('is started with its port, and is never quit', async () => {
    const ide = await openSampleIde();
    await ide.quit();
    const manifest = { cli: 'sample-ide', cdpPorts: [ide.port] };
    const processNames = { [process.platform]: [basename(process.execPath), 'chromium'] };
    writeFiles(here.home, {
      'bin/sample-ide': '#!/bin/sh\n[ "$1" = --version ] && echo 2.5.0 || echo "$@" > "$HOME/started"\n',
    });
    writeFiles(join(here.home, '.muster'), {
      ...providerFiles('running', { ...manifest, processNames }, SAMPLE_CHAT),
      ...providerFiles('resting', manifest, { ...SAMPLE_CHAT, root: '#renamed' }),
    });
    const started = join(here.home, 'started');
    try {
      await here.runCommand('Muster: Attach to IDE');
      await here.pick(/^\s*running/);
      await here.dialog.getByText('is running without a debugging port').waitFor();
      await here.dialog.getByRole('button', { name: 'Cancel' }).click();
      assert.equal(existsSync(started), false);

      await here.runCommand('Muster: Attach to IDE');
      await here.pick(/^\s*resting/);
      assert.equal(
        await until('it to start', () => existsSync(started) && readFileSync(started, 'utf8')),
        `--remote-debugging-port=${ide.port}\n`,
      );
      await ide.start();
      await ide.show();
      await shownChat(here, 'The script readChat of resting failed on resting 2.5.0.');
      await shot('ide-unrecognised');
    } finally {
      await ide.close();
    }
  });

  describe('in the provider console', () => {
    let page;
    const button = (name) => page.getByRole('button', { name });

    async function clickInPicture(locator) {
      await locator.waitFor();
      const { x, y, width, height } = await locator.boundingBox();
      const scale = (await page.getByRole('img', { name: "The IDE's window" }).boundingBox()).width / 1440;
      await page
        .getByRole('img', { name: "The IDE's window" })
        .click({ position: { x: (x + Math.min(width / 2, 20)) * scale, y: (y + height / 2) * scale } });
    }

    it('scaffolds a provider on a free port', async () => {
      await here.runCommand('Muster: New Provider');
      await here.pick('An Electron app');
      for (const [prompt, answer] of [
        ['The name to show', 'My IDE'],
        ['Its id', 'my-ide'],
        ['The command', 'my-ide'],
      ]) {
        await here.page.locator('.quick-input-message', { hasText: prompt }).waitFor();
        await here.answerInput(answer);
      }
      await here.notification('The wizard').waitFor();
      const manifest = JSON.parse(readFileSync(join(here.home, '.muster/providers/ide/my-ide/provider.json'), 'utf8'));
      assert.deepEqual(manifest.cdpPorts, [9357, 9358]);
      here.updateSettings(await onlyPorts({ 'my-ide': [other.port], vscode: [other.port] }));
      await here.runCommand('View: Close All Editors');
    });

    it('picks elements in the picture, and writes a provider that works', async () => {
      await here.runCommand('Muster: Provider Console');
      await here.pick(/^\s*My IDE/);
      page = await here.frameWith('[role="tablist"] + [role="tabpanel"]');
      await page.getByRole('tab', { name: 'Wizard' }).click();
      async function step(selector, wanted, typed?: string) {
        const proposal = page.getByLabel('Proposed selectors').getByRole('button', { name: wanted }).first();
        // A chat that is being drawn moves under the pointer.
        await until(`the proposal ${wanted}`, async () => {
          await clickInPicture(other.page.locator(selector).last());
          return proposal.click({ timeout: 2000 }).then(
            () => true,
            () => false,
          );
        });
        if (typed) await page.locator('vscode-textfield input').fill(typed);
        await page.locator('.outline').first().waitFor();
        await shot('console-wizard');
        await button('Use This Selector').click();
      }
      await step('.interactive-input-editor .view-lines', '.native-edit-context');
      await step('.interactive-request p', '.interactive-request');
      await step('.interactive-response .chat-markdown-part p', '.interactive-response');
      await sendThere('hold');
      await other.page.locator('.chat-response-loading', { hasText: 'The first half' }).waitFor();
      await step('.chat-execute-toolbar .codicon-stop-circle', '.codicon-stop-circle');
      await other.page.keyboard.press('F7');
      await repliedThere('The second half');
      await sendThere('deploy');
      await step(
        '.chat-confirmation-widget-title:has-text("Deploy to production?")',
        /chat-confirmation-widget-container|chat-tool-invocation-part/,
      );
      await step('.chat-buttons .monaco-text-button', '.monaco-text-button', '.chat-buttons .monaco-text-button');
      await button('Write Provider').click();
      await page.getByLabel('Result').getByText('"content": "deploy"').waitFor();
      await page.getByLabel('Result').getByText('"status": "waiting_approval"').waitFor();
      await here.page.locator('.tab', { hasText: 'scripts.js' }).waitFor();
    });

    it('runs a script with parameters, and the code in the open editor', async () => {
      await page.getByRole('tab', { name: 'Run' }).click();
      await page.locator('[role="tabpanel"] vscode-single-select').click();
      await page.getByRole('option', { name: 'sendMessage' }).click();
      await page.locator('vscode-textarea textarea').fill('{ "text": "Hello" }');
      await button('Run Script').click();
      await page.getByLabel('Result').getByText('"needsTypeAndSend": true').waitFor();
      await shot('console-run');

      writeFiles(here.folder, { 'probe.js': 'document.querySelectorAll(".chat-viewpane").length + 41' });
      await here.page.locator('.tab', { hasText: 'scripts.js' }).click();
      await here.openFile('probe.js');
      await button('Run Open Editor').click();
      await page.getByLabel('Result').getByText('42', { exact: true }).waitFor();
      await here.page.locator('.tab', { hasText: 'probe.js' }).click();
      await here.runCommand('View: Close All Editors in Group');
    });

    it('asks before each step of the checklist that changes something', async () => {
      await page.getByRole('tab', { name: 'Verify' }).click();
      await button('Run Checklist').click();
      await here.dialog.getByText('Answer the open approval with “Skip”').waitFor();
      await here.dialog.getByRole('button', { name: 'Run' }).click();
      await repliedThere();
      for (const [question, answer] of [
        ['Move the focus', 'Skip'],
        ['Send “Reply', 'Run'],
      ]) {
        await here.dialog.getByText(question).waitFor();
        await here.dialog.getByRole('button', { name: answer }).click();
      }
      await page.getByLabel('Checks').getByText('dismissNotification').waitFor();
      await shot('console-verify');
      await page.getByText('The chat shows the prompt.').waitFor();
      assert.equal(await page.getByRole('img', { name: 'failed' }).count(), 0);
    });

    it("edits a built-in provider's scripts in a copy, which saving reloads", async () => {
      await here.runCommand('View: Close All Editors');
      await here.runCommand('Muster: Provider Console');
      await here.pick(/^\s*Visual Studio Code/);
      page = await here.frameWith('h1:text-is("Visual Studio Code")');
      await button('Edit Scripts').click();
      await here.page.locator('.editor-instance .view-line', { hasText: 'vscode-chat' }).click();
      await here.page.keyboard.press('ControlOrMeta+End');
      await here.page.keyboard.insertText('throw 4711;');
      await here.page.locator('.editor-instance .view-line', { hasText: '4711' }).waitFor();
      await here.page.keyboard.press('ControlOrMeta+S');
      await page.getByRole('alert').getByText('4711').waitFor();
      await shot('console-edit');
      assert.match(readFileSync(join(here.home, '.muster/providers/ide/vscode/scripts.js'), 'utf8'), /throw 4711;/);
    });
  });
});
