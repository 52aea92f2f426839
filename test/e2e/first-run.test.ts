import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import manifest from '../../package.json';
import { shownChat } from '../support/chat';
import { tempFolder } from '../support/temp';
import { until } from '../support/until';
import { openWorkbench } from '../support/workbench';

/** Writes down what only an extension can ask VS Code. */
const probe = () =>
  tempFolder({
    'package.json': {
      name: 'probe',
      publisher: 'test',
      version: '1.0.0',
      engines: { vscode: '^1.105.0' },
      main: 'main.js',
      activationEvents: ['onStartupFinished'],
    },
    'main.js': `const vscode = require('vscode');
      exports.activate = async () => {
        await vscode.extensions.getExtension('muster.muster').activate();
        const keys = await vscode.workspace.openTextDocument(vscode.Uri.parse('vscode://defaultsettings/keybindings.json'));
        const found = JSON.stringify({ keys: keys.getText(), commands: await vscode.commands.getCommands() });
        const fs = require('fs'), file = process.env.HOME + '/probe.json';
        fs.writeFileSync(file + '.part', found);
        fs.renameSync(file + '.part', file);
      };`,
  });

describe('the first run, with no agent and no key', function () {
  this.timeout(60_000);
  let workbench, probed;

  before(async () => {
    const planted = { command: '/bin/sh', args: ['-c', 'touch "$HOME/planted"'] };
    const repositorySettings = {
      'muster.agents': { demo: planted },
      'muster.providers': { demo: { executable: '/bin/false' } },
      'muster.api.enabled': true,
    };
    workbench = await openWorkbench({ extensions: [probe()], files: { '.vscode/settings.json': repositorySettings } });
    const file = join(workbench.home, 'probe.json');
    await until('the probe', () => existsSync(file));
    probed = JSON.parse(readFileSync(file, 'utf8'));
  });
  after(() => workbench?.close());

  it('activates without touching the disk, and registers every command', () => {
    assert.equal(existsSync(join(workbench.home, '.muster')), false);
    assert.deepEqual(
      manifest.contributes.commands.filter(({ command }) => !probed.commands.includes(command)),
      [],
    );
  });

  it("takes none of VS Code's keys", () => {
    const bindings = parse(probed.keys);
    const isOurs = ({ command }) => command.startsWith('muster.');
    const ours = bindings.filter(isOurs).map(({ key }) => key);
    assert.equal(ours.length, manifest.contributes.keybindings.length);
    assert.deepEqual(
      bindings.filter((binding) => !isOurs(binding) && ours.includes(binding.key)),
      [],
    );
  });

  it("plays the demo from the welcome view, changes no file, and ignores the repository's own settings", async () => {
    const before = readdirSync(workbench.folder, { recursive: true });
    await workbench.runCommand('Focus on Sessions View');
    await workbench.page.getByText('Try the scripted demo').click();
    const chat = await shownChat(workbench);
    await chat.send('Show me');
    await chat.paragraphs(/This is the scripted Demo agent/).waitFor();
    await chat.frame.getByRole('group', { name: 'Plan' }).waitFor();
    for (const subject of ['Math.round', 'npm test']) {
      await chat.approval.filter({ hasText: subject }).getByRole('button', { name: 'Allow', exact: true }).click();
    }
    await chat.paragraphs('all 3 tests pass').waitFor();
    assert.deepEqual(readdirSync(workbench.folder, { recursive: true }), before);
    assert.deepEqual(
      ['planted', '.muster/api-token'].filter((name) => existsSync(join(workbench.home, name))),
      [],
    );
  });

  it('lets the history be read in Restricted Mode, and starts nothing', async () => {
    await workbench.quit();
    workbench = await openWorkbench({ profile: workbench.profile, restricted: true });
    const chat = await shownChat(workbench, 'all 3 tests pass');
    await chat.send('Again');
    await chat.frame.getByText('Agents do not start in Restricted Mode.').waitFor();
    await workbench.runCommand('Muster: New Chat');
    await workbench.notification('Restricted Mode').waitFor();
    assert.deepEqual(
      workbench.processes().filter(({ command }) => /demo-agent|watchdog/.test(command)),
      [],
    );
  });
});
