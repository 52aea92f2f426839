import assert from 'node:assert/strict';
import { readFileSync, statSync } from 'node:fs';
import { fitsArgument, launchLine, mcpLaunch, takesPrompt } from '../../../../src/runtimes/pty/launch';
import { promptText } from '../../../../src/runtimes/pty/prompt-text';
import { ToolCalls } from '../../../../src/runtimes/pty/tool-calls';
import { tempFolder } from '../../../support/temp';
import { terminalHost } from '../../../support/terminal-window';

describe('A terminal agent’s command line', () => {
  const { catalog } = terminalHost();
  after(() => catalog.dispose());
  const specOf = async (id) => (await catalog.provider(id)).manifest.terminal;
  const lineOf = async (id, choices) => launchLine(await specOf(id), { id: 'ID', resumes: false, ...choices });

  it('follows its manifest', async () => {
    const CASES = [
      ['claude', {}, ['--session-id', 'ID']],
      [
        'claude',
        { resumes: true, model: '{id}', prompt: 'a {model}' },
        ['--resume', 'ID', '--model', '{id}', '--', 'a {model}'],
      ],
      [
        'claude',
        { autoApprove: true, prompt: 'logout' },
        ['--session-id', 'ID', '--dangerously-skip-permissions', '--', 'logout '],
      ],
      ['goose', {}, ['session']],
      ['goose', { prompt: '-x y' }, ['run', '-s', '-t', ' -x y']],
      ['kimi', { resumes: true, autoApprove: true }, ['-S', 'ID']],
    ];
    for (const [id, choices, args] of CASES) assert.deepEqual((await lineOf(id, choices)).args, args);
    assert.equal((await lineOf('mistral', { model: 'm' })).env.VIBE_ACTIVE_MODEL, 'm');
    assert.equal((await lineOf('opencode', {})).env.OPENCODE_PERMISSION, undefined);
  });

  it('points to a file for a prompt that an argument cannot hold', async () => {
    assert.deepEqual(
      [
        ['a', 'linux'],
        ['a', 'darwin'],
        ['a.exe', 'win32'],
        ['a.CMD', 'win32'],
      ].map((on) => fitsArgument('1\n2', ...on)),
      [true, true, true, false],
    );
    const text = 'é'.repeat(70_000);
    const pointer = await promptText({ text }, tempFolder(), (it) => fitsArgument(it, 'a', 'linux'));
    assert.equal(readFileSync(/file (\S+)\. /.exec(pointer)[1], 'utf8'), text);
  });

  it('keeps the secrets of MCP servers out of the arguments', async () => {
    const servers = [
      { name: 'a', type: 'stdio', command: 'run', args: ['x'], env: { KEY: 'secret' } },
      { name: 'b.c', type: 'http', url: 'http://127.0.0.1/', headers: { Authorization: 'secret' } },
    ];
    const byFile = await mcpLaunch(await specOf('claude'), servers, tempFolder());
    const file = byFile.args[0].replace('--mcp-config=', '');
    assert.deepEqual(
      [JSON.parse(readFileSync(file, 'utf8')).mcpServers.a.env, statSync(file).mode & 0o777],
      [{ KEY: 'secret' }, 0o600],
    );
    const { args, env } = await mcpLaunch(await specOf('codex'), servers, tempFolder());
    assert.equal(args[1], 'mcp_servers.a={ command = "run", args = ["x"], env_vars = ["KEY"] }');
    assert.deepEqual([args.join().includes('secret'), Object.values(env)], [false, ['secret', 'secret']]);
  });

  it('gives no MCP server the key of another, or of the agent', async () => {
    const envs = { a: { KEY: '1', PATH: '/a' }, b: { KEY: '2' }, c: { KEY: '1' }, d: { OWN: '4' } };
    const servers = Object.entries(envs).map(([name, env]) => ({ name, type: 'stdio', command: 'run', args: [], env }));
    const { args, env, clashes } = await mcpLaunch(await specOf('codex'), servers, tempFolder(), {
      OWN: '3',
      PATH: '/',
    });
    assert.deepEqual(
      args.filter((arg) => arg !== '-c'),
      [
        'mcp_servers.a={ command = "run", args = [], env_vars = ["KEY"], env = { PATH = "/a" } }',
        'mcp_servers.c={ command = "run", args = [], env_vars = ["KEY"] }',
      ],
    );
    assert.deepEqual(
      [env, clashes],
      [{ KEY: '1' }, ['"b" needs its own value of KEY.', '"d" needs its own value of OWN.']],
    );
  });

  it('pipes a prompt only where there is a shell for it', () => {
    const takes = (platform) => takesPrompt({ prompt: { via: 'stdin' } }, false, platform);
    assert.deepEqual(['linux', 'darwin', 'win32'].map(takes), [true, true, false]);
  });
});

describe('A tool call from a hook', () => {
  function callOf(tool_name, tool_input) {
    let call;
    new ToolCalls({ execute: ['Bash'], edit: ['apply_patch'] }, '/p', (event) => (call = event.call)).start({
      tool_name,
      tool_input,
    });
    return call;
  }

  it('names every file of a patch, also where one is moved to', () => {
    const command =
      '*** Begin Patch\n*** Update File: a\n*** Move to: ../b\n@@\n x\n-1\n+2\n*** Add File: c\n+new\n*** Delete File: d\n*** End Patch';
    const { locations, content } = callOf('apply_patch', { command });
    assert.deepEqual(
      locations.map(({ path }) => path),
      ['/p/a', '/b', '/p/c', '/p/d'],
    );
    assert.deepEqual([content[1].oldText, content[1].newText, content[2].newText], ['x\n1\n', 'x\n2\n', 'new\n']);
  });

  it('has a command only if the tool runs one, and then always', () => {
    assert.equal(callOf('mcp__db__query', { command: 'git status' }).command, undefined);
    assert.equal(
      callOf('Bash', { command: '*** Begin Patch\n*** Add File: a\nrm b' }).command,
      '*** Begin Patch\n*** Add File: a\nrm b',
    );
  });
});
