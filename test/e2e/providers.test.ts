import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { registryTarget } from '../../src/catalog/registry';
import { script, userProvider } from '../support/catalog';
import { newChat, shownChat } from '../support/chat';
import { serveFiles, sha256, tarGz, zip } from '../support/downloads';
import { scriptedAgent } from '../support/scripted-agent';
import { writeFiles } from '../support/temp';
import { until } from '../support/until';
import { openWorkbench } from '../support/workbench';

describe('providers in VS Code', function () {
  this.timeout(60_000);
  let w, agent, server, program;
  const shot = (name) => process.env.TEST_SHOTS && w.screenshot(`providers-${name}`);
  const machineSettings = () => JSON.parse(readFileSync(join(w.profile, 'data/Machine/settings.json'), 'utf8'));

  async function openPage() {
    await w.runCommand('View: Close All Editors');
    await w.runCommand('Muster: Providers');
    return w.frameWith('.panel');
  }

  async function openPanel(name) {
    const panel = (await openPage()).getByRole('region', { name, exact: true });
    await panel.locator('.toggle').click();
    await panel.locator('.details').waitFor();
    return panel;
  }

  async function enter(panel, label, text) {
    const input = panel.getByRole('textbox', { name: label, exact: true });
    await input.fill(text);
    await input.press('Enter');
  }

  async function talk(chat) {
    await chat.send('Hello');
    await chat.paragraphs('Heard Hello').waitFor();
    return agent.peers.at(-1);
  }

  before(async () => {
    agent = await scriptedAgent({ play: (turn) => turn.say(`Heard ${turn.text}`) });
    const relay = quote([agent.entry.command, ...agent.entry.args]);
    program = script(`[ "$1" = --version ] && echo 9.9.9 && exit\nexec ${relay} "$@"`);
    server = await serveFiles();
    const archive = zip({ 'comet/run': program });
    const binary = {
      archive: `${server.url}/comet.zip`,
      sha256: sha256(archive),
      cmd: './comet/run',
      args: ['--acp'],
    };
    const distribution = { binary: { [registryTarget(process.platform, process.arch)]: binary } };
    server.files['/comet.zip'] = archive;
    server.files['/registry.json'] = { agents: [{ id: 'comet', name: 'Comet', version: '1.0.0', distribution }] };
    w = await openWorkbench({
      settings: { 'muster.upstream.registry': `${server.url}/registry.json` },
      env: { GEMINI_API_KEY: 'gemini-key', ANTHROPIC_API_KEY: 'anthropic-key', TEAM_FLAG: 'on' },
      homeFiles: { '.bashrc': 'PATH=$PATH:~/tools\n' },
    });
  });

  after(async () => {
    await w?.close();
    await agent?.stop();
    server?.stop();
  });

  it('starts no process and makes no request when it activates', async () => {
    const host = w.extensionHosts().at(-1);

    await until('activation', () => /_doActivateExtension muster\.muster/.test(w.logs()));
    assert.deepEqual(
      w.processes().filter((row) => row.parent === host),
      [],
    );
    assert.deepEqual(server.requests, []);
  });

  it('opens the picker before the shell answers, with the demo first, and then moves no row', async () => {
    const names = () =>
      w.quickPickRows.evaluateAll((rows) =>
        rows
          .sort((a, b) => a.dataset.index - b.dataset.index)
          .slice(0, 3)
          .map((row) => row.querySelector('.label-name').textContent),
      );
    // VS Code has read the start-up file by now, so only Muster's own shell learns of this folder.
    writeFiles(w.home, {
      '.bashrc': 'PATH=$PATH:~/tools:~/late\nwhile [ -e ~/slow-shell ]; do sleep 0.05; done\n',
      'slow-shell': '',
      'late/codex-acp': program,
    });
    await w.runCommand('Muster: New Chat');
    await w.quickPickRows.filter({ hasText: /Codex.*Not installed/ }).waitFor();
    const before = await names();
    assert.deepEqual(before, ['Demo', 'Claude Code', 'Codex']);
    rmSync(join(w.home, 'slow-shell'));
    await w.quickPickRows.filter({ hasText: /Codex.*coding agent/ }).waitFor();
    assert.deepEqual(await names(), before);
    await w.quickPickRows.filter({ hasText: /Claude Code.*Not installed/ }).waitFor();
    rmSync(join(w.home, 'late/codex-acp'));
    await shot('picker');
    await w.page.keyboard.press('Escape');
  });

  it('chats with a folder that is dropped in while it runs, and reports a broken one', async () => {
    const page = await openPage();
    writeFiles(w.home, {
      'tools/acme': program,
      ...userProvider('acme', { name: 'Acme', auth: [{ type: 'env_var', vars: [{ name: 'ACME_KEY' }] }] }),
      '.muster/providers/broken/provider.json': { name: 'Broken', category: 'acp' },
    });
    await page.locator('.notice', { hasText: /broken.provider\.json: type: This field is required/ }).waitFor();
    const panel = page.getByRole('region', { name: 'Acme' });
    await panel.getByText('API key missing').waitFor();
    await shot('page');
    await panel.getByRole('button', { name: 'Chat: Acme' }).click();
    await talk(await shownChat(w));
  });

  it('installs an agent from the registry after showing what it would fetch', async () => {
    const page = await openPage();
    await page.getByRole('textbox', { name: 'Search providers' }).fill('comet');
    await page.getByRole('button', { name: 'Install: Comet' }).click();
    await w.dialog.getByText(`${server.url}/comet.zip`).waitFor();
    await shot('install');
    assert.ok(!server.requests.some(({ path }) => path === '/comet.zip'));
    await w.dialog.getByRole('button', { name: 'Install' }).click();
    await page.getByRole('button', { name: 'Chat: Comet' }).click();
    assert.deepEqual((await talk(await shownChat(w))).args, ['--acp']);
    assert.equal(server.requests.filter(({ path }) => path === '/registry.json').length, 1);
  });

  it('gives each agent its own keys only, and a withheld variable after one click', async () => {
    writeFiles(w.home, { 'tools/gemini': program, 'tools/qwen': program });
    const qwen = await openPanel('Qwen Code');
    await enter(qwen, 'DASHSCOPE_API_KEY', 'stored-key');
    await qwen.getByRole('button', { name: 'Remove DASHSCOPE_API_KEY' }).waitFor();
    await qwen.getByRole('button', { name: 'Pass TEAM_FLAG' }).click();
    await qwen.getByRole('button', { name: 'Stop passing TEAM_FLAG' }).waitFor();

    const gemini = await openPanel('Gemini CLI');
    await gemini.getByText('may bill this key').waitFor();
    await gemini.getByText('Tested with 0.72.0').waitFor();
    await gemini.locator('.about').scrollIntoViewIfNeeded();
    await shot('panel');

    const pick = ({ env }) => [env.GEMINI_API_KEY, env.DASHSCOPE_API_KEY, env.ANTHROPIC_API_KEY, env.TEAM_FLAG];
    assert.deepEqual(pick(await talk(await newChat(w, 'Gemini CLI'))), ['gemini-key', undefined, undefined, undefined]);
    assert.deepEqual(pick(await talk(await newChat(w, 'Qwen Code'))), [undefined, 'stored-key', undefined, 'on']);
    assert.doesNotMatch(w.logs() + JSON.stringify(machineSettings()), /stored-key|gemini-key/);
  });

  it('saves an executable and a setting only once they are valid', async () => {
    const panel = await openPanel('Gemini CLI');
    await enter(panel, 'Executable', '/no/such/gemini');
    await panel.getByRole('alert').getByText('/no/such/gemini').waitFor();
    await enter(panel, 'Seconds after which a turn is long', 'soon');
    await panel.getByRole('alert').getByText('takes a number').waitFor();
    assert.equal(machineSettings()['muster.providers'].gemini, undefined);

    await enter(panel, 'Executable', 'acme');
    await panel.getByText(join(w.home, 'tools/acme')).first().waitFor();
    await panel.locator('vscode-checkbox', { hasText: 'Notify me of a long turn' }).click();
    await until('the setting', () => machineSettings()['muster.providers'].gemini.settings);
    const saved = { executable: 'acme', settings: { longGeneratingAlert: false } };
    assert.deepEqual(machineSettings()['muster.providers'].gemini, saved);

    await panel.getByRole('button', { name: 'Install Hooks' }).click();
    await panel.getByRole('button', { name: 'Remove Hooks' }).click();
    await panel.getByRole('button', { name: 'Install Hooks' }).waitFor();
  });

  it('leads the picker with the last used, and starts a folder’s default without asking', async () => {
    await w.runCommand('Muster: New Chat');
    await until('the last used', async () => /^Qwen Code/.test(await w.quickPickRows.first().innerText()));
    await w.page.keyboard.press('Escape');

    const page = await openPage();
    const select = page.locator('.defaults .line', { hasText: 'In project' }).locator('vscode-single-select');
    await select.click();
    await select.getByRole('option', { name: 'Comet' }).click();
    await until('the folder’s setting', () => existsSync(join(w.folder, '.vscode/settings.json')));
    await until('its value', () => readFileSync(join(w.folder, '.vscode/settings.json'), 'utf8').includes('"comet"'));
    await w.runCommand('View: Close All Editors');
    await newChat(w);
    await w.page.locator('.tab.active', { hasText: 'Comet' }).waitFor();
  });

  it('loads an archive of providers only after consent', async () => {
    const manifest = {
      type: 'nebula',
      name: 'Nebula',
      category: 'acp',
      spawn: { command: 'acme', args: ['--nebula'] },
    };
    server.files['/team.tgz'] = tarGz({ 'team/acp/nebula/provider.json': manifest });
    const page = await openPage();
    w.updateSettings({ 'muster.upstream.archive': `${server.url}/team.tgz` });
    await until('the archive to be fetched', async () => {
      await page.getByRole('button', { name: 'Look Again' }).click();
      return server.requests.some(({ path }) => path === '/team.tgz');
    });
    await page.getByRole('button', { name: 'Review…' }).click();
    await w.dialog.getByText('which starts acme --nebula').waitFor();
    assert.equal(await page.getByRole('region', { name: 'Nebula' }).count(), 0);
    await w.dialog.getByRole('button', { name: 'Use Them' }).click();
    await page.getByRole('button', { name: 'Chat: Nebula' }).waitFor();
  });

  it('shows Doctor’s report', async () => {
    await w.runCommand('Muster: Doctor');
    await w.page.locator('.view-lines', { hasText: /Acme\s\(acme\).*9\.9\.9.*Withheld/s }).waitFor();
    await shot('doctor');
    assert.match(readFileSync(join(w.home, '.muster/version-history.json'), 'utf8'), /9\.9\.9/);
    assert.deepEqual(w.pageErrors, []);
  });
});
