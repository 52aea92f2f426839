import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { COMPOSER } from '../support/chat';
import { chooseFromMenu } from '../support/context-menu';
import { extensionOf } from '../support/extension';
import { scriptedAgent } from '../support/scripted-agent';
import { tempFolder } from '../support/temp';
import { until } from '../support/until';
import { openWorkbench, type Workbench } from '../support/workbench';

/** Stands for a language server: one problem, and one symbol that the workspace search places at its name. */
const LANGUAGE = `
    const { Diagnostic, DocumentSymbol, Location, Range, SymbolInformation, Uri, languages, workspace } = require('vscode');
    exports.activate = () => {
      const uri = Uri.joinPath(workspace.workspaceFolders[0].uri, 'src/cart.txt');
      const name = new Range(0, 9, 0, 19);
      languages.createDiagnosticCollection().set(uri, [new Diagnostic(new Range(0, 0, 0, 8), 'Cannot find price')]);
      languages.registerWorkspaceSymbolProvider({
        provideWorkspaceSymbols: (query) => ('totalPrice'.startsWith(query) ? [new SymbolInformation('totalPrice', 11, '', new Location(uri, name))] : []),
      });
      languages.registerDocumentSymbolProvider({ pattern: '**/cart.txt' }, {
        provideDocumentSymbols: () => [new DocumentSymbol('totalPrice', '', 11, new Range(0, 0, 2, 1), name)],
      });
    };`;
const FUNCTION = 'function totalPrice() {\n  return price;\n}';

describe('giving an agent context in VS Code', function () {
  this.timeout(60_000);
  let w: Workbench, agent, chat;
  const folder = tempFolder({
    '.gitignore': 'built\n',
    'built/cart.txt': '',
    'src/cart.txt': `${FUNCTION}\nother();\n`,
    'notes.txt': 'first line\nsecond line\n',
    'shot.PNG': new Uint8Array([1, 2, 3]),
  });
  const chip = (name: string) => chat.getByRole('group', { name: 'Attachments' }).getByText(name).waitFor();
  const sentText = ({ prompt }) => prompt.flatMap((block) => block.resource?.text ?? []);

  async function mention(query: string, option: string | RegExp): Promise<void> {
    await chat.locator(COMPOSER).pressSequentially(` @${query}`);
    await chat.getByRole('option', { name: option }).first().click();
  }

  async function send(text?: string, ends = true) {
    if (text) await chat.locator(COMPOSER).pressSequentially(text);
    await chat.press(COMPOSER, 'Enter');
    const turn = await agent.nextTurn();
    if (ends) turn.end();
    return turn;
  }

  async function toStartOf(file: string, line: string): Promise<void> {
    await w.runCommand('View: Focus First Editor Group');
    await w.openFile(file);
    await w.page.locator('.view-line', { hasText: line }).click();
    await w.page.keyboard.press('Home');
  }

  async function typeInNotes(text: string): Promise<void> {
    await toStartOf('notes.txt', 'first line');
    await w.page.keyboard.type(text);
    await w.page.locator('.tab.dirty', { hasText: 'notes.txt' }).waitFor();
  }
  const notes = () => readFileSync(join(folder, 'notes.txt'), 'utf8');

  before(async () => {
    execFileSync('git', ['init', '-q', folder]);
    agent = await scriptedAgent({ capabilities: { promptCapabilities: { image: true, embeddedContext: true } } });
    const settings = { 'muster.agents': { scripted: agent.entry }, 'muster.defaultProvider': 'scripted' };
    w = await openWorkbench({ folder, settings, extensions: [extensionOf('language', LANGUAGE)] });
    await w.browser.grantPermissions(['clipboard-read', 'clipboard-write']);
  });

  after(async () => {
    await w?.close();
    agent?.stop();
  });

  it('adds a selection to a chat that it opens, and sends only when asked', async () => {
    await toStartOf('notes.txt', 'first line');
    await w.page.keyboard.press('Shift+ArrowDown');
    await w.runCommand('Muster: Add to Muster Chat');
    chat = await w.frameWith(COMPOSER);
    await chip('notes.txt:1');
    assert.deepEqual(agent.received('session/prompt'), []);
    assert.deepEqual(sentText(await send('Explain')), ['first line\n']);
  });

  it('mentions files that git does not ignore, folders, symbols and Problems', async () => {
    await chat.locator(COMPOSER).pressSequentially('@crt');
    await chat.getByRole('option', { name: 'cart.txt' }).waitFor();
    await w.screenshot('context-mentions');
    assert.equal(await chat.getByRole('option', { name: 'built' }).count(), 0);
    await chat.getByRole('option', { name: 'cart.txt' }).click();
    await chip('cart.txt');
    for (const [query, name] of [
      ['sr', /^\W*src/],
      ['total', 'totalPrice'],
      ['prob', 'Problems'],
    ] as const)
      await mention(query, name);
    await chip('Problems (1)');
    const turn = await send('Look');
    assert.deepEqual(
      turn.prompt.flatMap((block) => (block.type === 'resource_link' ? block.uri : [])),
      [`file://${folder}/src/cart.txt`, `file://${folder}/src/`],
    );
    assert.deepEqual(sentText(turn), [FUNCTION, 'src/cart.txt:1:1: error: Cannot find price']);
  });

  it('adds an explorer item and terminal text, and leaves the clipboard as it was', async () => {
    await w.treeRow('shot.PNG').click({ button: 'right' });
    await chooseFromMenu(w, 'Add to Muster Chat');
    await chat.getByRole('group', { name: 'Attachments' }).waitFor();
    await w.runCommand('Terminal: Create New Terminal');
    await w.page.locator('.xterm-rows', { hasText: /[$#]/ }).waitFor();
    await w.page.keyboard.type('echo $((6 * 7))nd\n');
    await w.page.locator('.xterm-rows', { hasText: '42nd' }).waitFor();
    const addTerminal = async () => {
      await w.runCommand('Terminal: Select All');
      await w.page.locator('.xterm-screen').click({ button: 'right' });
      await chooseFromMenu(w, 'Add to Muster Chat');
    };
    await w.page.evaluate(async () => {
      const canvas = new OffscreenCanvas(1, 1).getContext('2d')!.canvas;
      await navigator.clipboard.write([new ClipboardItem({ 'image/png': await canvas.convertToBlob() })]);
    });
    await addTerminal();
    await w.dialog.getByRole('button', { name: 'Cancel' }).click();
    assert.deepEqual(await w.page.evaluate(async () => (await navigator.clipboard.read())[0]!.types), ['image/png']);
    await w.page.evaluate(() => navigator.clipboard.writeText('mine'));
    await addTerminal();
    await chip('Terminal: ');
    await w.screenshot('context-chips');
    const turn = await send('Why');
    assert.equal(turn.prompt.find(({ type }) => type === 'image').data, 'AQID');
    assert.match(sentText(turn)[0], /42nd/);
    assert.equal(await w.page.evaluate(() => navigator.clipboard.readText()), 'mine');
    await w.runCommand('Terminal: Kill All Terminals');
  });

  it('offers to fix a problem', async () => {
    await toStartOf('src/cart.txt', 'totalPrice');
    await w.page.locator('.squiggly-error').waitFor();
    await w.page.keyboard.press('Control+.');
    await w.page.locator('.action-widget').getByText('Fix with Muster').waitFor();
    await w.page.keyboard.press('Enter');
    await chip('cart.txt:1-4');
    assert.match((await send()).text, /Fix this problem:\nsrc\/cart.txt:1:1: error: Cannot find price/);
  });

  it('sends unsaved text as it is seen, and offers to save without holding the prompt', async () => {
    await typeInNotes('unsaved ');
    await mention('notes', 'notes.txt');
    await chip('notes.txt (unsaved)');
    await chat.getByText('notes.txt has unsaved changes').waitFor();
    await w.screenshot('context-save-offer');
    assert.deepEqual(sentText(await send('Read')), ['unsaved first line\nsecond line\n']);
    assert.equal(notes(), 'first line\nsecond line\n');
    await chat.getByRole('button', { name: 'Always Save' }).click();
    await chat.getByText('has unsaved changes').waitFor({ state: 'detached' });
    assert.match(notes(), /^unsaved first/);

    await typeInNotes('more ');
    await send('Again');
    assert.match(notes(), /^more unsaved first/);
  });

  it('follows the agent only when asked, and leaves the keyboard where it is', async () => {
    await w.runCommand('View: Focus First Editor Group');
    await w.runCommand('View: Close All Editors in Group');
    const turn = await send('Work', false);
    turn.tool('unseen', { kind: 'read', locations: [{ path: join(folder, 'notes.txt') }] });
    await chat.getByText('unseen').first().waitFor();
    await w.runCommand('Muster: Toggle Follow the Agent');
    await chat.locator(COMPOSER).pressSequentially('still ');
    const followed = w.page.locator('.tab', { hasText: 'cart.txt' });
    await until('the file to be shown', () => {
      turn.tool('seen', { kind: 'read', locations: [{ path: 'src/cart.txt', line: 2 }] });
      return followed.count();
    });
    await w.page.keyboard.type('typing');
    await w.screenshot('context-follow');
    assert.equal(await chat.inputValue(COMPOSER), 'still typing');
    assert.equal(await w.page.locator('.tab', { hasText: 'notes.txt' }).count(), 0);
    turn.end();
  });
});
