import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { chmodSync, existsSync, globSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { buildSync } from 'esbuild';
import fc from 'fast-check';
import { nodeOptions } from '../../../../scripts/bundle';
import { hookCommand, isOwnCommand } from '../../../../src/catalog/hooks/command';
import { hookWriter } from '../../../../src/catalog/hooks/formats';
import { hookArgs, hookStatus, installHooks, removeHooks } from '../../../../src/catalog/hooks/hooks';
import { json } from '../../../../src/catalog/hooks/json-syntax';
import { configRoots } from '../../../../src/catalog/hooks/roots';
import { toml } from '../../../../src/catalog/hooks/toml-syntax';
import { extensionRoot } from '../../../support/built';
import { tempFolder, writeFiles } from '../../../support/temp';

const manifests = globSync(join(extensionRoot, 'providers/{acp,cli}/*/provider.json'))
  .map((file) => JSON.parse(readFileSync(file, 'utf8')))
  .filter(({ hooks }) => hooks);
const manifestOf = (id) => manifests.find(({ type }) => type === id);

function agent(id, files = {}) {
  const home = tempFolder(files);
  const { hooks, configRoot } = manifestOf(id);
  const read = (file) => readFileSync(join(home, file), 'utf8');
  return { home, read, subject: { id, hooks, configRoot, env: { HOME: home } } };
}

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => !entry.isDirectory());

const GEMINI = '.gemini/settings.json';
const KIMI = '.kimi-code/config.toml';
const USERS_JSON = `// My settings
{
    "theme": "dark", // always
    "hooks": {
        "AfterAgent": [
            { "hooks": [{ "type": "command", "command": "say done" }] } // mine
        ],
        "Other": [ ]
    },
    "big": 12345678901234567890
}
`;
const USERS_TOML = `# Mine\nmodel = "k2" # fast\n\n[[hooks]]\nevent = "Stop"\ncommand = "say done"\n\n[services.x]\nkey = 'é'\n`;

describe('Hook installers', () => {
  it('install, recognise and remove the hooks of every agent that has them', async () => {
    assert.equal(manifests.length, 26);
    for (const { type, hooks } of manifests) {
      const { subject, home } = agent(type);
      if (!hooks.file) {
        assert.deepEqual([await installHooks(subject), filesIn(home)], [{ state: 'at-launch', files: [] }, []]);
        continue;
      }
      assert.deepEqual([(await hookStatus(subject)).state, readdirSync(home)], ['pending', []], type);
      const { state, files } = await installHooks(subject);
      assert.equal(state, 'installed', type);
      const inodes = () => files.map((file) => statSync(file).ino);
      const before = inodes();
      await installHooks(subject);
      assert.deepEqual(inodes(), before, `${type} is not written again`);
      assert.deepEqual([await removeHooks(subject), filesIn(home)], [{ state: 'pending', files, outdated: false }, []]);
    }
  });

  const SAVED_AS = {
    'as it is': (text) => text,
    'with CRLF': (text) => text.replaceAll('\n', '\r\n'),
    'with a byte-order mark': (text) => `\uFEFF${text}`,
    'with tabs': (text) => text.replaceAll('    ', '\t'),
    'with no last line break': (text) => text.trimEnd(),
  };
  for (const [how, save] of Object.entries(SAVED_AS)) {
    it(`keep every line of a user's config ${how}, and give it back byte for byte`, async () => {
      for (const [id, file, text] of [
        ['gemini', GEMINI, save(USERS_JSON)],
        ['kimi', KIMI, save(USERS_TOML)],
      ]) {
        const { subject, read } = agent(id, { [file]: text });
        assert.equal((await installHooks(subject)).state, 'installed');
        const lines = (content) => content.replaceAll(',', '').split(/\r?\n/);
        assert.deepEqual(
          lines(text).filter((line) => !lines(read(file)).includes(line)),
          [],
        );
        assert.equal(/[^\r]\n/.test(read(file)), !text.includes('\r'));
        await removeHooks(subject);
        assert.equal(read(file), text);
      }
    });
  }

  it('keep the values of any JSON, however it is laid out', async () => {
    const writer = hookWriter(manifestOf('gemini').hooks, 'gemini');
    const lists = fc.dictionary(
      fc.constantFrom('AfterAgent', 'BeforeTool', 'Other'),
      fc.array(fc.record({ command: fc.string() }), { minLength: 1, maxLength: 2 }),
      { minKeys: 1 },
    );
    const config = fc.record({ first: fc.string(), hooks: lists, last: fc.integer() }, { requiredKeys: ['last'] });
    const gaps = fc.array(fc.constantFrom('', ' ', '\n', ' // a, ]\n', '/* } */', '\r\n\t'), {
      minLength: 1,
      maxLength: 5,
    });
    const property = fc.asyncProperty(config, gaps, fc.boolean(), async (value, spacing, trailingCommas) => {
      let gap = 0;
      const lines = JSON.stringify(value, null, 1).replace(/\n(?= *[}\]])/g, trailingCommas ? ',\n' : '\n');
      const text = lines.replace(/\n */g, () => spacing[gap++ % spacing.length]);
      const installed = await writer.install(text);
      const removed = await writer.remove(installed);
      assert.equal(await writer.install(installed), installed);
      assert.deepEqual(await json.parse(removed), await json.parse(text));
      assert.equal(removed.replace(/\s/g, ''), text.replace(/\s/g, ''));
    });
    await fc.assert(property, { seed: 4, numRuns: 150 });
  });

  it('keep a config that was there and empty', async () => {
    for (const [id, file, text, left = text] of [
      ['gemini', GEMINI, '{}\n'],
      ['gemini', GEMINI, '', '{}\n'],
      ['kimi', KIMI, ''],
      ['muse', '.config/muse/settings.json', '{\n  "schema_version": 1\n}\n'],
    ]) {
      const { subject, read } = agent(id, { [file]: text });
      await installHooks(subject);
      await removeHooks(subject);
      assert.equal(read(file), left);
    }
  });

  it('continue a TOML list that is written inline', async () => {
    for (const text of ['hooks = []\n[a]\nb = 1\n', 'hooks = [\n  { event = "Stop", command = "x" }, # mine\n]\n']) {
      const { subject, read } = agent('kimi', { [KIMI]: text });
      await installHooks(subject);
      assert.ok((await toml.parse(read(KIMI))).hooks.some(({ event }) => event === 'UserPromptSubmit'));
      await removeHooks(subject);
      assert.equal(read(KIMI), text);
    }
  });

  it('write nested TOML beside the table in which an agent keeps its reviews', async () => {
    const writer = hookWriter(manifestOf('codex').hooks, 'codex');
    const text = '[hooks.state."a:stop:0:0"]\ntrusted_hash = "x"\n';
    const { hooks } = await toml.parse(await writer.install(text));
    assert.deepEqual(
      [hooks.Stop[0].hooks[0].command, hooks.state['a:stop:0:0'].trusted_hash],
      [hookCommand('codex', 'Stop'), 'x'],
    );
    assert.equal(await writer.remove(await writer.install(text)), text);
  });

  it('replace an older version, and keep a hook that the user put in its group', async () => {
    const old = { type: 'command', command: hookCommand('gemini', 'Gone').replace(' v1 ', ' v0 ') };
    const mine = { type: 'command', command: 'mine' };
    const { subject, read } = agent('gemini', {
      [GEMINI]: { hooks: { Gone: [{ hooks: [old] }], AfterAgent: [{ hooks: [old, mine] }] } },
    });
    assert.equal((await hookStatus(subject)).outdated, true);
    await installHooks(subject);
    const { Gone, AfterAgent } = JSON.parse(read(GEMINI)).hooks;
    assert.deepEqual([Gone, AfterAgent[0], AfterAgent.length], [undefined, { hooks: [mine] }, 2]);
  });

  it('write through a link, and keep the permissions', async () => {
    const { subject, home, read } = agent('gemini', { 'dotfiles/gemini.json': USERS_JSON, '.gemini/other': '' });
    chmodSync(join(home, 'dotfiles/gemini.json'), 0o640);
    symlinkSync('../dotfiles/gemini.json', join(home, GEMINI));
    await installHooks(subject);
    assert.ok(lstatSync(join(home, GEMINI)).isSymbolicLink());
    assert.match(read('dotfiles/gemini.json'), /MUSTER_HOOK/);
    assert.equal(statSync(join(home, GEMINI)).mode & 0o777, 0o640);
  });

  it('leave a file that they cannot read as it is, and say why', async () => {
    const cases = [
      ['gemini', GEMINI, '{\n  "a": oops }', /at line 2, column 8/],
      ['gemini', GEMINI, '[]', /does not hold an object/],
      ['gemini', GEMINI, '{ "hooks": [] }', /"hooks" is not an object/],
      ['gemini', GEMINI, '{ "hooks": { "AfterAgent": "x" } }', /"hooks.AfterAgent" is not a list/],
      ['gemini', GEMINI, '{ "hooks": {}, "hooks": {} }', /more than once/],
      ['gemini', GEMINI, Buffer.from('{ "a": "é" }', 'latin1'), /utf-8/],
      ['gemini', GEMINI, `{${' '.repeat(3e6)}}`, /larger than 2 MB/],
      ['kimi', KIMI, 'a = = 1', /at line 1/],
      ['pi', '.pi/agent/extensions/muster-pi.ts', 'mine', /Muster did not write it/],
      ['muse', '.config/muse/settings.json', '{ "managed_hooks_path": "/etc/hooks.json" }', /points outside/],
    ];
    for (const [id, file, content, reason] of cases) {
      const { subject, home } = agent(id, { [file]: content });
      const { state, problem } = await installHooks(subject);
      assert.deepEqual(
        [state, readFileSync(join(home, file)), filesIn(home).length],
        ['blocked', Buffer.from(content), 1],
      );
      assert.match(problem, reason);
      assert.ok(problem.includes(join(home, file)));
    }
  });

  it('merge into the one hook file that a settings file already names', async () => {
    const files = {
      '.config/muse/settings.json': '{ "managed_hooks_path": "own.json", "managed_hooks_env_vars": ["A"] }',
      '.config/muse/own.json': USERS_JSON,
    };
    const { subject, read } = agent('muse', files);
    await installHooks(subject);
    for (const file of Object.keys(files)) assert.match(read(file), /MUSTER_HOOK/);
    await removeHooks(subject);
    assert.deepEqual(Object.keys(files).map(read), Object.values(files));
  });

  it('write to the project only for the scope "workspace"', async () => {
    const { subject, home } = agent('gemini');
    const cwd = tempFolder();
    await installHooks({ ...subject, cwd, hooks: { ...subject.hooks, scope: 'workspace', file: GEMINI } });
    assert.deepEqual([existsSync(join(cwd, GEMINI)), filesIn(home)], [true, []]);
  });

  it('leave one valid file after twenty installs at once, from twenty processes', async () => {
    const { subject, home, read } = agent('gemini', { [GEMINI]: USERS_JSON });
    const folder = tempFolder();
    const outfile = join(folder, 'hooks.js');
    buildSync({ ...nodeOptions, entryPoints: ['src/catalog/hooks/hooks.ts'], outfile });
    writeFiles(folder, {
      'install.js': `require('./hooks').installHooks(JSON.parse(process.argv[2])).then(({ state }) => console.log(state))`,
    });
    // Half of them are a second provider with the same config, whose entries a lost update would drop.
    const ids = Array.from({ length: 20 }, (_, n) => (n % 2 ? 'gemini' : 'gemini-work'));
    const install = (id) =>
      promisify(execFile)(process.execPath, [join(folder, 'install.js'), JSON.stringify({ ...subject, id })]);
    for (const { stdout } of await Promise.all(ids.map(install))) assert.equal(stdout, 'installed\n');
    assert.deepEqual([(await json.parse(read(GEMINI))).hooks.AfterAgent.length, filesIn(home).length], [3, 1]);
  });
});

describe('The hook command', () => {
  it('never changes, since agents have the user review a new one', () => {
    assert.equal(
      hookCommand('codex', 'Stop', undefined, 'linux'),
      'test -f "$MUSTER_HOOK" && /bin/sh "$MUSTER_HOOK" v1 codex Stop; exit 0',
    );
  });

  it('succeeds outside Muster, and prints only what the agent requires', () => {
    const run = (stdout) =>
      execFileSync('/bin/sh', ['-c', hookCommand('cursor', 'stop', stdout)], { env: {}, encoding: 'utf8' });
    assert.deepEqual([run(), run({ continue: true })], ['', '{"continue":true}\n']);
  });

  it('is one bare call on Windows, and is known again on every platform', () => {
    assert.match(hookCommand('a', 'Stop', {}, 'win32'), /^powershell\.exe( [\w+/=-]+)+$/);
    for (const platform of ['linux', 'darwin', 'win32']) {
      const command = hookCommand('a', 'Stop', {}, platform);
      assert.deepEqual([isOwnCommand(command, 'a'), isOwnCommand(command, 'ab')], [true, false]);
    }
  });

  it('goes at launch as JSON or as TOML', async () => {
    const [flag, settings] = hookArgs(manifestOf('claude').hooks, 'claude');
    assert.deepEqual(
      [flag, JSON.parse(settings).hooks.Stop[0].hooks[0].command],
      ['--settings', hookCommand('claude', 'Stop')],
    );
    const overrides = hookArgs(manifestOf('codex').hooks, 'codex').filter((arg) => arg !== '-c');
    assert.equal((await toml.parse(overrides.join('\n'))).hooks.Stop[0].hooks[0].command, hookCommand('codex', 'Stop'));
  });
});

describe('A config root', () => {
  const CASES = [
    ['gemini', 'linux', { GEMINI_CLI_HOME: '/g' }, ['/g/.gemini']],
    ['qwen', 'darwin', { QWEN_HOME: 'rel' }, ['/h/rel']],
    ['qwen', 'linux', { QWEN_HOME: '' }, ['/h/.qwen']],
    ['opencode', 'linux', { XDG_CONFIG_HOME: '/x' }, ['/x/opencode']],
    ['opencode', 'linux', { XDG_CONFIG_HOME: '/x', OPENCODE_CONFIG_DIR: '~/o' }, ['/h/o']],
    ['opencode', 'win32', { UserProfile: 'C:\\u', AppData: 'D:\\a' }, ['D:\\a\\opencode']],
    ['cursor', 'win32', { USERPROFILE: 'C:\\u' }, ['C:\\u\\.cursor']],
    ['oh-my-pi', 'linux', { PI_CONFIG_DIR: '.p' }, ['/h/.p/agent']],
    ['kimi', 'linux', { KIMI_CODE_HOME: '/k' }, ['/k', '/h/.kimi']],
  ];
  it('follows the environment that the agent gets', () => {
    for (const [id, platform, env, roots] of CASES) {
      assert.deepEqual(configRoots(manifestOf(id).configRoot, { HOME: '/h', ...env }, platform), roots);
    }
  });
});
