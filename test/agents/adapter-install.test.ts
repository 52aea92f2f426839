// The real adapters, installed in one click on a machine with no Node and no npm, from a registry on loopback.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { cpSync, globSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { create } from 'tar';
import { suits, thisSystem } from '../../src/catalog/install/adapter';
import { agentFile } from '../support/agent-setups';
import { extensionRoot } from '../support/built';
import { newChat } from '../support/chat';
import { serveFiles } from '../support/downloads';
import { binFolder } from '../support/environment';
import { prepareAgents } from '../support/real-agents';
import { writeFiles } from '../support/temp';
import { openWorkbench } from '../support/workbench';

describe('installing an ACP adapter', function () {
  this.timeout(120_000);
  let rig, server, w;

  /** Packing a package again changes its checksum, so a copy of the provider pins the new ones. */
  async function publish(id: string, leftOut?: RegExp) {
    const folder = join(rig.home, '.muster/providers', id);
    cpSync(join(extensionRoot, 'providers/acp', id), folder, { recursive: true });
    const lock = JSON.parse(readFileSync(join(folder, 'adapter-lock.json'), 'utf8'));
    for (const locked of lock.packages) {
      if (!suits(locked, thisSystem()) || leftOut?.test(locked.name)) continue;
      const cwd = agentFile(locked.path.slice('node_modules/'.length));
      const filter = (path: string) => !/node_modules|\.(map|m?ts|md)$/.test(path);
      const tarball = await buffer(create({ cwd, prefix: 'package', filter }, ['.']));
      server.files[`/${locked.name}/-/${locked.name.split('/').at(-1)}-${locked.version}.tgz`] = (response) =>
        response.end(tarball);
      locked.integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`;
    }
    writeFiles(folder, { 'adapter-lock.json': lock });
  }

  before(async () => {
    [rig, server] = await Promise.all([prepareAgents(['claude', 'codex']), serveFiles()]);
    for (const name of ['node', 'claude-agent-acp', 'codex-acp', 'codex']) rmSync(join(binFolder(rig.home), name));
    writeFiles(rig.home, { '.npmrc': `registry=${server.url}\n` });
    await Promise.all([publish('claude', /claude-agent-sdk-/), publish('codex')]);
    w = await openWorkbench(rig.workbench);
  });

  after(async () => {
    await w?.close();
    await rig?.stop();
    server?.stop();
  });

  async function installAndTalk(name: string, button: string) {
    const chat = await newChat(w, name);
    await chat.send('[ping]');
    await chat.button(button).waitFor();
    if (process.env.TEST_SHOTS) await w.screenshot(`adapter-${name}`);
    await chat.button(button).click();
    await w.notification(`Installing ${name}`).waitFor();
    await chat.paragraphs('Pong.').waitFor({ timeout: 60_000 });
    return w
      .processes()
      .map(({ command }) => command)
      .join('\n');
  }

  it('drives the Claude Code that the user has, and sends the prompt that waited', async () => {
    assert.ok(
      (await installAndTalk('Claude Code', 'Install the Adapter')).includes(join(binFolder(rig.home), 'claude')),
    );
    assert.deepEqual(
      globSync('.muster/agents/claude/*/node_modules/@anthropic-ai/claude-agent-sdk-*', { cwd: rig.home }),
      [],
    );
  });

  it('brings Codex along for a user who has none', async () => {
    assert.match(await installAndTalk('Codex', 'Install'), /\.muster\/agents\/codex\/.*\/codex app-server/);
  });
});
