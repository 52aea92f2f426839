import assert from 'node:assert/strict';
import { existsSync, globSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import manifest from '../../package.json';
import { codeServerRoot } from '../../scripts/paths.mjs';
import { launchBrowser } from '../support/browser';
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

/** The keys of the built-in extensions, which a test's VS Code leaves off. */
const builtInKeys = (system) =>
  globSync(join(codeServerRoot, 'lib/vscode/extensions/*/package.json'))
    .flatMap((file) => JSON.parse(readFileSync(file, 'utf8')).contributes?.keybindings ?? [])
    .map((one) => ({ ...one, key: one[{ Linux: 'linux', Windows: 'win', Macintosh: 'mac' }[system]] ?? one.key }));

/** Theirs needs the keyboard in a panel, and ours rules that panel out or needs a file's editor. */
const areApart = ({ when: ours = '' }, { when: theirs = '' }) =>
  [
    [/^terminalFocus|&& terminalFocus/, /!terminalFocus/],
    [/^focusedView == 'workbench.panel.repl.view'$/, /focusedView != 'workbench.panel.repl.view'/],
  ].some(([panel, notThere]) => panel.test(theirs) && (notThere.test(ours) || ours.includes('resourcePath in')));

describe('the first run, with no agent and no key', function () {
  this.timeout(60_000);
  let workbench, probed;

  async function takeProbe() {
    const file = join(workbench.home, 'probe.json');
    await until('the probe', () => existsSync(file));
    const found = JSON.parse(readFileSync(file, 'utf8'));
    rmSync(file);
    return found;
  }

  /** In a browser, VS Code takes its keys from the system that the browser names. */
  async function probeAs(system) {
    const browser = await launchBrowser({ browserFlags: [`--user-agent=Mozilla/5.0 (${system}) Chrome/140.0`] });
    try {
      await browser.pages()[0].goto(`${workbench.url}/?ew=true`);
      return await takeProbe();
    } finally {
      await browser.close();
    }
  }

  before(async () => {
    const planted = { command: '/bin/sh', args: ['-c', 'touch "$HOME/planted"'] };
    const repositorySettings = {
      'muster.agents': { demo: planted },
      'muster.providers': { demo: { executable: '/bin/false' } },
      'muster.api.enabled': true,
    };
    workbench = await openWorkbench({ extensions: [probe()], files: { '.vscode/settings.json': repositorySettings } });
    probed = await takeProbe();
  });
  after(() => workbench?.close());

  it('activates without touching the disk, and registers every command', () => {
    assert.equal(existsSync(join(workbench.home, '.muster')), false);
    assert.deepEqual(
      manifest.contributes.commands.filter(({ command }) => !probed.commands.includes(command)),
      [],
    );
  });

  for (const [system, modifier] of Object.entries({ Linux: 'ctrl', Windows: 'ctrl', Macintosh: 'cmd' })) {
    it(`takes none of VS Code's keys on ${system}`, async () => {
      // VS Code lists each condition as it stands on that system.
      const listed = parse((system === 'Linux' ? probed : await probeAs(system)).keys);
      const bindings = [...listed, ...builtInKeys(system)].filter(({ when }) => when !== 'false');
      const isOurs = ({ command }) => command.startsWith('muster.');
      const ours = bindings.filter(isOurs);
      assert.equal(ours.length, new Set(manifest.contributes.keybindings.map(({ command }) => command)).size);
      assert.equal(ours.find(({ command }) => command === 'muster.switchSession').key, `${modifier}+k j`);
      // An extension's chord also hides a binding of its first key alone, wherever both apply.
      const clashes = ours.flatMap((our) =>
        bindings
          .filter((their) => !isOurs(their) && [our.key, our.key.split(' ')[0]].includes(their.key))
          .filter((their) => !areApart(our, their))
          .map((their) => [our, their]),
      );
      assert.deepEqual(clashes, []);
    });
  }

  it('has a walkthrough with pictures', async () => {
    await workbench.runCommand('Welcome: Open Walkthrough');
    await workbench.pick('Get Started with Muster');
    const picture = await workbench.frameWith('svg:has-text("Send or queue")');
    assert.notEqual(
      await picture
        .locator('text')
        .first()
        .evaluate((text) => getComputedStyle(text).fill),
      'rgb(0, 0, 0)',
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

  it('has ticked the steps of the walkthrough that were done, and no other', async () => {
    const ticked = workbench.page.locator('.getting-started-step:has(.complete) .step-title');
    assert.deepEqual(await ticked.allInnerTexts(), ['Watch the demo', 'Approve from anywhere']);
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
