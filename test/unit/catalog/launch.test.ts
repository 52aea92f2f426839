import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { doctorReport } from '../../../src/catalog/doctor';
import { overlay } from '../../../src/system/env';
import { parseSetting, providerDetails, providerRow, providerVersion } from '../../../src/catalog/status';
import { Versions } from '../../../src/catalog/versions';
import { runProcess } from '../../../src/system/processes';
import { closeCatalogs, machine, script, userProvider } from '../../support/catalog';
import { tempFolder, writeFiles } from '../../support/temp';

const noticeOf = (promise) =>
  promise.then(
    () => assert.fail('It was not refused.'),
    (error) => error.notice,
  );

describe('finding an agent', () => {
  afterEach(closeCatalogs);

  it('finds it and its node where only the shell’s start-up file says, and names node when that is gone', async () => {
    const { launch, home, catalog } = machine({
      shell: true,
      files: {
        '.bashrc': 'PATH=$PATH:~/tools\n',
        'tools/qwen': '#!/usr/bin/env node\nconsole.log("started")',
        'tools/node': script(`exec ${process.execPath} "$@"`),
      },
    });
    const { command, args, env } = await launch('qwen');
    assert.equal((await runProcess(command, args, { env })).stdout, 'started\n');
    rmSync(join(home, 'tools/node'));
    await assert.rejects(launch('qwen'), /run by “node”, which is not on your shell’s PATH/);
    assert.equal(await catalog.whyUnavailable('qwen', 'chat'), 'Needs Node 22');
  });

  it('says that Node is too old, and offers Muster’s copy of an adapter', async () => {
    const files = { 'bin/node': script('echo v20.1.0'), 'bin/claude-agent-acp': '#!/usr/bin/env node\n' };
    const { catalog, launch } = machine({ files });
    assert.equal(await catalog.whyUnavailable('claude', 'chat'), 'Needs Node 22');
    assert.equal((await noticeOf(launch('claude'))).actions[0].name, 'install-for-chat');
  });

  it('says how to install one that is missing', async () => {
    const { title, output, actions } = await noticeOf(machine().launch('gemini'));
    assert.deepEqual([title, output], ['Gemini CLI is not installed.', 'npm install --global @google/gemini-cli']);
    assert.deepEqual(actions[0], { label: 'Install…', name: 'install-for-chat', arg: 'gemini', retries: true });
  });

  it('blocks the launch when the saved executable is gone, though another is on PATH', async () => {
    const { launch, settings, home } = machine({ files: { 'bin/gemini': script(), 'opt/gemini': script() } });
    const executable = join(home, 'opt/gemini');
    settings.providers = { gemini: { executable } };
    assert.equal((await launch('gemini')).command, executable);
    rmSync(executable);
    for (const way of ['chat', 'terminal'] as const)
      assert.ok((await noticeOf(launch('gemini', way))).detail.includes(executable));
  });

  it('validates an override by the rules of the launch', async () => {
    const { catalog } = machine({
      files: { 'bin/wrapper': script(), 'plain.txt': 'x', 'bin/py': '#!/usr/bin/env python9\n' },
    });
    const validate = async (executable) =>
      (await catalog.launcher()).validate(await catalog.provider('gemini'), executable);
    await validate('wrapper');
    for (const bad of [
      'wrapper --flag',
      './wrapper',
      catalog.options.home,
      join(catalog.options.home, '../plain.txt'),
      'py',
    ]) {
      await assert.rejects(validate(bad), /cannot be run|needs python9/, bad);
    }
  });

  it('points an adapter at the user’s agent, and finds a companion beside it', async () => {
    const { launch, settings, home } = machine({
      files: Object.fromEntries(
        ['bin/codex', 'bin/codex-acp', 'opt/codex', 'opt/vibe', 'opt/vibe-acp'].map((name) => [name, script()]),
      ),
    });
    assert.equal((await launch('codex')).env.CODEX_PATH, join(home, 'bin/codex'));
    settings.providers = {
      codex: { executable: join(home, 'opt/codex') },
      mistral: { executable: join(home, 'opt/vibe') },
    };
    assert.equal((await launch('codex')).env.CODEX_PATH, join(home, 'opt/codex'));
    assert.equal((await launch('mistral')).command, join(home, 'opt/vibe-acp'));
  });

  it('runs the demo on the Node that runs Muster', async () => {
    const { command, args, env } = await machine().launch('demo');
    assert.deepEqual([command, env.ELECTRON_RUN_AS_NODE], [process.execPath, '1']);
    assert.match(args[0], /dist.demo-agent\.js$/);
  });

  it('blocks for a missing key only where the manifest says that there is no other way in', async () => {
    const auth = [{ type: 'env_var', vars: [{ name: 'KEY' }] }];
    const spawn = { command: 'sh' };
    const secrets = {};
    const { catalog, launch } = machine({
      secrets,
      files: {
        'bin/gemini': script(),
        ...userProvider('soft', { spawn, auth }),
        ...userProvider('hard', { spawn, auth, requires: { apiKey: true } }),
      },
    });
    const status = async (id) => (await providerRow(catalog, await catalog.provider(id))).status;
    assert.deepEqual([await status('gemini'), await status('soft')], ['Installed', 'API key missing']);
    await launch('soft');
    assert.equal(await catalog.whyUnavailable('hard', 'chat'), 'API key missing');
    Object.assign(secrets, { hard: { KEY: 'k' } });
    assert.equal((await launch('hard')).env.KEY, 'k');
  });
});

describe('an agent’s environment', () => {
  afterEach(closeCatalogs);

  const needed = {
    https_proxy: 'p',
    NODE_EXTRA_CA_CERTS: 'c',
    SSH_AUTH_SOCK: 's',
    DISPLAY: ':0',
    LC_ALL: 'C',
    JAVA_HOME: 'j',
  };
  const keys = {
    ANTHROPIC_API_KEY: 'secret-a',
    OPENAI_API_KEY: 'secret-o',
    GEMINI_API_KEY: 'secret-g',
    ORCAROUTER_API_KEY: 'secret-r',
  };
  const never = {
    CLAUDECODE: '1',
    CLAUDE_CODE_ENTRYPOINT: 'cli',
    CODEX_SANDBOX: '1',
    MISE_GITHUB_TOKEN: 'secret-m',
    DATABASE_URL: 'd',
  };
  const env = { ...needed, ...keys, ...never };
  const among = (names: object, given: object) => Object.keys(names).filter((name) => name in given);

  it('holds what tools need and its own keys, and no other vendor’s key or parent’s mark', async () => {
    const { catalog } = machine({ env });
    const expected = {
      claude: ['ANTHROPIC_API_KEY'],
      codex: ['OPENAI_API_KEY'],
      gemini: ['GEMINI_API_KEY'],
      copilot: [],
      opencode: Object.keys(keys),
    };
    for (const [id, own] of Object.entries(expected))
      assert.deepEqual(among(keys, await catalog.environment(id)), own, id);
    for (const { id } of await catalog.list()) {
      const given = await catalog.environment(id);
      assert.deepEqual([among(needed, given), among(never, given)], [Object.keys(needed), []], id);
    }
  });

  it('adds what the user names, but a parent’s mark only by its exact name', async () => {
    const settings = {
      passEnv: ['DATA*'],
      providers: { gemini: { passEnv: ['CLAUDE*', 'CODEX_SANDBOX', '(', 'MISE_.*'] } },
    };
    const { catalog } = machine({ env, settings });
    assert.deepEqual(among(never, await catalog.environment('gemini')), ['CODEX_SANDBOX', 'DATABASE_URL']);
    assert.deepEqual(among(never, await catalog.environment('qwen')), ['DATABASE_URL']);
  });

  it('prefers a stored key, gives it to no other agent, and shows only names', async () => {
    const secrets = { claude: { ANTHROPIC_API_KEY: 'secret-stored' } };
    const { catalog } = machine({
      env,
      secrets,
      files: { 'bin/claude': script('echo 2.1.358'), 'bin/gemini': script('echo 0.1.0') },
    });
    assert.equal((await catalog.environment('claude')).ANTHROPIC_API_KEY, 'secret-stored');
    assert.equal((await catalog.environment('opencode')).ANTHROPIC_API_KEY, 'secret-a');
    const report = await doctorReport(catalog);
    assert.match(
      report,
      /Claude Code \(claude\): Adapter not installed[^]*Version +2\.1\.358\n[^]*Stored +ANTHROPIC_API_KEY/,
    );
    assert.match(
      report,
      /0\.1\.0 \(tested with 0\.72\.0\)\n +Hooks +Not installed.*\n(.*\n)? +API key +GEMINI_API_KEY from your shell/,
    );
    assert.match(report, /Withheld +ANTHROPIC_API_KEY CLAUDECODE/);
    assert.doesNotMatch(
      report + JSON.stringify(await providerDetails(catalog, await catalog.provider('claude'))),
      /secret-/,
    );
  });

  it('has one variable for a name in any letter case on Windows only', () => {
    assert.deepEqual(overlay('win32', { PATH: 'a' }, { Path: 'b' }), { Path: 'b' });
    for (const platform of ['linux', 'darwin'] as const)
      assert.deepEqual(overlay(platform, { PATH: 'a' }, { Path: 'b' }), { PATH: 'a', Path: 'b' });
  });
});

describe('a provider’s settings', () => {
  afterEach(closeCatalogs);

  it('reach the agent as variables, arguments and session metadata', async () => {
    const declared = {
      depth: { type: 'number', args: ['--depth', '{value}'] },
      fast: { type: 'boolean', default: false, args: ['--fast'] },
    };
    const providers = {
      claude: { settings: { configFolder: '/work', maxTurns: 5, other: [1] } },
      tool: { settings: { depth: 0 } },
    };
    const files = {
      'bin/claude-agent-acp': script(),
      'bin/tool': script(),
      ...userProvider('tool', { settings: declared }),
    };
    const { launch, catalog } = machine({ files, settings: { providers } });
    const { env, meta } = await launch('claude');
    assert.deepEqual([env.CLAUDE_CONFIG_DIR, meta], ['/work', { claudeCode: { options: { maxTurns: 5 } } }]);
    assert.deepEqual((await catalog.find('claude'))!.settings.other, [1]);
    assert.deepEqual((await launch('tool')).args, ['--depth', '0']);
  });

  it('must be filled in where the command needs them', async () => {
    const { launch, settings } = machine({ files: { 'bin/agentpool': script() } });
    await assert.rejects(launch('agentpool'), /Fill in “Agent file”/);
    settings.providers = { agentpool: { settings: { configFile: '/a $& b.yml' } } };
    assert.deepEqual((await launch('agentpool')).args, ['serve-acp', '/a $& b.yml']);
  });

  it('are checked as they are entered', async () => {
    const claude = await machine().catalog.provider('claude');
    assert.deepEqual([parseSetting(claude, 'maxTurns', ' 7 '), parseSetting(claude, 'maxTurns', ' ')], [7, undefined]);
    assert.throws(() => parseSetting(claude, 'maxTurns', '0'), /at least 1/);
    assert.throws(() => parseSetting(claude, 'maxTurns', 'many'), /takes a number/);
  });
});

describe('versions', () => {
  afterEach(closeCatalogs);
  const history = (folder) => JSON.parse(readFileSync(join(folder, 'version-history.json'), 'utf8'));

  it('are asked for only on demand, by each flag in turn, and once per file', async () => {
    const tool = (version) => script(`echo "$1" >> ~/asked; [ "$1" = -v ] && echo "tool v${version} (build 7)"`);
    const { catalog, home, launch } = machine({
      files: { 'bin/tool': tool('1.2.3-beta.1'), asked: '', ...userProvider('tool', { testedVersions: ['^2.0.0'] }) },
    });
    const asked = () => readFileSync(join(home, 'asked'), 'utf8');
    const version = async () => providerVersion(catalog, await catalog.provider('tool'));
    await launch('tool');
    assert.equal(asked(), '');
    await version();
    assert.deepEqual(await version(), { version: '1.2.3-beta.1', untested: true });
    assert.equal(asked(), '--version\n-V\n-v\n');
    rmSync(join(home, 'bin/tool'));
    writeFiles(home, { 'bin/tool': tool('2.10.0') });
    assert.deepEqual(await version(), { version: '2.10.0', untested: false });
    assert.deepEqual(
      history(catalog.options.home).tool.map(({ version, os }) => `${version} ${os}`),
      [`1.2.3-beta.1 ${process.platform}`, `2.10.0 ${process.platform}`],
    );
  });

  it('come from versionCommand, run on the selected program without a shell', async () => {
    const files = {
      'opt/other': script('[ "$*" = "about a b" ] && echo 3.4.5'),
      ...userProvider('tool', { versionCommand: 'tool about "a b" 2>&1 | head -1' }),
    };
    const { catalog, settings, home } = machine({ files });
    settings.providers = { tool: { executable: join(home, 'opt/other') } };
    assert.equal(await catalog.version('tool'), '3.4.5');
  });

  it('come from Info.plist for a macOS application', async () => {
    const plist = '<dict><key>CFBundleShortVersionString</key>\n<string>2.6.19</string></dict>';
    const app = join(tempFolder({ 'My.app/Contents/Info.plist': plist }), 'My.app');
    const files = userProvider('my', { category: 'ide', spawn: undefined, paths: { darwin: ['/none.app', app] } });
    assert.equal(await machine({ files, platform: 'darwin' }).catalog.version('my'), '2.6.19');
  });

  it('are kept twenty to a provider, by windows that write at once', async () => {
    const home = tempFolder();
    const log = { trace() {}, info() {}, warn: assert.fail, error: assert.fail };
    const [one, two] = [new Versions(home, 'linux', log), new Versions(home, 'win32', log)];
    const many = Array.from({ length: 22 }, (_, index) => `1.0.${index}`);
    await Promise.all([
      ...many.map((version) => one.note('a', version)),
      ...['1.0', '1.0', '2.0', '1.0'].map((version) => two.note('b', version)),
    ]);
    const { a, b } = history(home);
    assert.deepEqual(
      [a.map(({ version }) => version), b.map(({ version }) => version)],
      [many.slice(2), ['1.0', '2.0', '1.0']],
    );
    assert.ok(Date.parse(a[0].detectedAt));
  });
});
