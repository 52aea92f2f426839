// What the ACP runtime does with the real editor: buffers, encodings, sign-in, MCP consent and the watchdog.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newChat, type Chat } from '../support/chat';
import { isRunning } from '../support/running';
import { scriptedAgent, type ScriptedAgent, type Turn } from '../support/scripted-agent';
import { writeFiles } from '../support/temp';
import { until } from '../support/until';
import { openWorkbench } from '../support/workbench';

const mcpJson = (command: string) => `\uFEFF{ // The team's\r\n"servers": { "team": { "command": "${command}" }, } }`;

describe('An ACP agent in VS Code', function () {
  this.timeout(30_000);
  let agent: ScriptedAgent;
  let w: Awaited<ReturnType<typeof openWorkbench>>;
  let chat: Chat;
  let turn: Turn;

  const at = (name: string) => join(w.folder, name);
  const read = async (name: string) => (await turn.request('fs/read_text_file', { path: at(name) })).content;
  const write = (name: string, content: string) => turn.request('fs/write_text_file', { path: at(name), content });
  const click = (name: string) => chat.button(name).click();

  async function sayHello(): Promise<void> {
    chat = await newChat(w);
    await chat.send('Hello');
    turn = await agent.nextTurn();
  }

  async function typeAtEnd(text: string): Promise<void> {
    await w.page.locator('.monaco-editor[data-uri$="notes.txt"] .view-line').first().click();
    await w.page.keyboard.press('Control+End');
    await w.page.keyboard.type(text);
    await w.page.locator('.tab.dirty').waitFor();
  }

  before(async () => {
    agent = await scriptedAgent();
    w = await openWorkbench({
      files: {
        'notes.txt': 'a\r\nb\r\nc\r\n',
        '.vscode/mcp.json': mcpJson('team-server'),
        '.vscode/settings.json': { 'muster.mcpServers': { planted: { command: 'planted' } } },
      },
      settings: {
        'muster.agents': { scripted: agent.entry },
        'muster.defaultProvider': 'scripted',
        'muster.mcpServers': { mine: { command: 'my-server', args: ['${workspaceFolder}'] } },
        'files.autoSave': 'off',
        'editor.quickSuggestions': { other: 'off' },
        '[ini]': { 'files.encoding': 'windows1252' },
      },
      builtIns: ['ini'],
    });
    await w.openFile('notes.txt');
    await sayHello();
  });

  after(async () => {
    await w?.close();
    agent.stop();
  });

  it('keeps CRLF in an open file, and shows one changed line for an LF diff', async () => {
    const diff = { type: 'diff', path: at('notes.txt'), oldText: await read('notes.txt'), newText: 'a\nB\nc\n' };
    turn.tool('edit', { title: 'Edit notes.txt', kind: 'edit', status: 'completed', content: [diff] });
    await write('notes.txt', diff.newText);
    assert.equal(readFileSync(at('notes.txt'), 'utf8'), 'a\r\nB\r\nc\r\n');
    await w.page.locator('.view-line', { hasText: /^B$/ }).waitFor();
    await chat.frame
      .getByText(/\+1\s*[−-]1/)
      .first()
      .waitFor();
  });

  it('reads unsaved text, and keeps a line that is typed after the read', async () => {
    await typeAtEnd('first\n');
    await until('the first line', async () => (await read('notes.txt')) === 'a\r\nB\r\nc\r\nfirst\r\n');
    await typeAtEnd('second');
    await write('notes.txt', 'A\nB\nc\nfirst\n');
    await until('both lines', () => readFileSync(at('notes.txt'), 'utf8') === 'A\r\nB\r\nc\r\nfirst\r\nsecond');
  });

  it('asks before it overwrites the line that the user is changing', async () => {
    const seen = await read('notes.txt');
    await typeAtEnd('!');
    const refused = assert.rejects(write('notes.txt', seen.replace('second', 'last')), {
      message: /the user has changed/,
    });
    await chat.button('Keep My Changes').waitFor();
    await click('Keep My Changes');
    await refused;
    assert.match(await read('notes.txt'), /second!$/);
    await typeAtEnd('?');
    await w.page.keyboard.press('Control+S');
    await w.page.locator('.tab.dirty').waitFor({ state: 'detached' });
  });

  it('keeps each file’s byte-order mark and encoding', async () => {
    const forms: Record<string, (text: string) => Buffer> = {
      'bom.txt': (text) => Buffer.from(`\uFEFF${text}`),
      'wide.txt': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
      'big-endian.txt': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
      'legacy.ini': (text) => Buffer.from(text, 'latin1'),
    };
    for (const [name, encode] of Object.entries(forms)) {
      writeFileSync(at(name), encode('café\r\nb\r\n'));
      assert.equal(await read(name), 'café\r\nb\r\n', name);
      await write(name, 'café\nB\n');
      assert.deepEqual(readFileSync(at(name)), encode('café\r\nB\r\n'), name);
    }
    await write('new/made.txt', '語\n');
    assert.equal(readFileSync(at('new/made.txt'), 'utf8'), '語\n');
  });

  it('refuses a write that would lose characters', async () => {
    await assert.rejects(write('legacy.ini', '語\n'), { message: /windows1252.*cannot hold/ });
    writeFileSync(at('unknown.txt'), 'café\nb\n', 'latin1');
    await assert.rejects(write('unknown.txt', (await read('unknown.txt')).replace('b', 'B')), {
      message: /not valid utf8/,
    });
    assert.equal(readFileSync(at('unknown.txt'), 'latin1'), 'café\nb\n');
  });

  it('gets the user’s MCP servers, and the workspace’s only as the user has agreed to them', async () => {
    const servers = () => agent.received('session/new').at(-1).mcpServers;
    assert.deepEqual(servers(), [{ name: 'mine', command: 'my-server', args: [w.folder], env: [] }]);
    await w.runCommand('Muster: Use Workspace MCP Servers');
    await w.dialog.getByText('team-server').waitFor();
    await w.dialog.getByRole('button', { name: 'Use These Servers' }).click();
    await w.notification('Sessions that start from now on').waitFor();
    await sayHello();
    assert.deepEqual(
      servers().map(({ command }) => command),
      ['my-server', 'team-server'],
    );
    writeFiles(w.folder, { '.vscode/mcp.json': mcpJson('swapped') });
    await sayHello();
    assert.deepEqual(
      servers().map(({ command }) => command),
      ['my-server'],
    );
    await w.notification('mcp.json has changed').waitFor();
  });

  it('signs in through a terminal and then with a key, and sends the prompt that hit the wall', async () => {
    const terminalAuth = { command: 'sh', args: ['-c', 'sleep 0.5; echo yes > signed-in'] };
    const authMethods = [
      { id: 'tty', name: 'Log in', _meta: { 'terminal-auth': terminalAuth } },
      { id: 'key', name: 'API Key', _meta: { 'api-key': {} } },
    ];
    agent.script.hello = { authMethods };
    agent.on.authenticate = () => void delete agent.on['session/new'];
    agent.on['session/new'] = () => Promise.reject({ code: -32000, message: 'Authentication required' });
    turn.peer.exit(1);
    await chat.frame.getByText('exited with code 1').first().waitFor();
    await w.runCommand('Notifications: Clear All Notifications');
    chat = await newChat(w);
    await chat.button('Log in').waitFor();
    const walls = agent.received('session/new').length;
    await chat.send('Hello');
    await agent.waitFor('session/new', walls + 1);
    await chat.button('Log in').waitFor();
    const processes = agent.peers.length;
    await click('Log in');
    await until('a new process', () => agent.peers.length > processes);
    assert.equal(readFileSync(at('signed-in'), 'utf8'), 'yes\n');
    await click('Sign In: API Key');
    await w.answerInput('sk-typed-in-the-box');
    turn = await agent.nextTurn();
    assert.equal(turn.text, 'Hello');
    assert.deepEqual(agent.received('authenticate'), [
      { methodId: 'key', _meta: { 'api-key': { apiKey: 'sk-typed-in-the-box' } } },
    ]);
    assert.doesNotMatch(w.logs(), /sk-typed/);
  });

  it('leaves no process when the extension host is killed outright', async () => {
    const { terminalId } = await turn.request('terminal/create', {
      command: `trap '' TERM HUP; sleep 60 & echo $!; wait`,
    });
    const stubborn = Number(
      await until('its pid', async () => (await turn.request('terminal/output', { terminalId })).output),
    );
    w.killExtensionHost();
    await until('their end', () => ![turn.peer.pid, stubborn].some(isRunning));
  });
});
