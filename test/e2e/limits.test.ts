// The limits of docs/limits.md that only the editor has.
import assert from 'node:assert/strict';
import { existsSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { newChat } from '../support/chat';
import { extensionOf } from '../support/extension';
import { scriptedAgent } from '../support/scripted-agent';
import { writeFiles } from '../support/temp';
import { openWorkbench } from '../support/workbench';

/** Stands for a language server that has found 250 warnings, and then an error. */
const LINTER = `
    const { Diagnostic, Range, Uri, languages, workspace } = require('vscode');
    const found = Array.from({ length: 251 }, (_, n) => new Diagnostic(new Range(0, 0, 0, 1), 'No. ' + n, n < 250 ? 1 : 0));
    exports.activate = () =>
      languages.createDiagnosticCollection().set(Uri.joinPath(workspace.workspaceFolders[0].uri, 'README.md'), found);`;

describe('past a limit in VS Code', function () {
  this.timeout(60_000);
  let agent, w, chat, turn;

  before(async () => {
    agent = await scriptedAgent();
    const settings = { 'muster.agents': { scripted: agent.entry }, 'muster.defaultProvider': 'scripted' };
    w = await openWorkbench({ settings, extensions: [extensionOf('linter', LINTER)] });
    chat = await newChat(w);
  });
  after(() => Promise.all([w?.close(), agent?.stop()]));

  it('mentions 200 problems, errors first, and counts the others', async () => {
    await chat.composer.pressSequentially('@prob');
    await chat.frame.getByRole('option', { name: 'Problems' }).click();
    await chat.frame.getByText('Problems (251)').waitFor();
    await chat.send('Fix these');
    turn = await agent.nextTurn();
    assert.equal(turn.text.match(/README\.md:1:1/g).length, 200);
    assert.match(turn.text, /^README\.md:1:1: error: No\. 250\nREADME[^]*… and 51 more/m);
  });

  it('refuses the agent a file that is too large, and leaves it as it is', async () => {
    const [path, size] = [join(w.folder, 'huge.log'), 50 * 2 ** 20 + 1];
    writeFiles(w.folder, { 'huge.log': '' });
    truncateSync(path, size);
    await assert.rejects(turn.request('fs/read_text_file', { path }), { message: /huge\.log is over 50 MB/ });
    await assert.rejects(turn.request('fs/write_text_file', { path, content: '' }), { message: /is over 50 MB/ });
    assert.equal(statSync(path).size, size);
  });

  it('lists 2,000 changed files, opens 500 diffs, and undoes all', async () => {
    const paths = Array.from({ length: 2001 }, (_, n) => `made/${n}.txt`);
    writeFiles(w.folder, Object.fromEntries(paths.map((path) => [path, 'new\n'])));
    turn.end();
    await w.runCommand('Focus on Changes View');
    await w.page.getByText('first 2000 of 2001').waitFor();
    await w.runCommand('Muster: Undo Last Turn');
    await w.dialog.getByRole('button', { name: 'Undo', exact: true }).click();
    await chat.button('Redo').waitFor();
    assert.deepEqual(
      paths.filter((path) => existsSync(join(w.folder, path))),
      [],
    );
    await chat.button('Redo').click();
    await w.page.getByText('first 2000 of 2001').waitFor();
    await w.runCommand('Muster: Review Changes');
    await w.page.locator('.tab', { hasText: '(first 500 of 2001)' }).waitFor();
  });
});
