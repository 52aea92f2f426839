import assert from 'node:assert/strict';
import { renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { glance } from '../../../src/catalog/glance';
import { iconOf } from '../../../src/catalog/icons';
import { rankProviders } from '../../../src/catalog/ranking';
import { providerRow } from '../../../src/catalog/status';
import { closeCatalogs, machine, script, userProvider } from '../../support/catalog';
import { tempFolder, writeFiles } from '../../support/temp';
import { until } from '../../support/until';

const TIER = '.muster/providers';

describe('provider folders', () => {
  afterEach(closeCatalogs);

  it('reports each broken folder with its file, field and reason, and loads all others', async () => {
    const { catalog, home, warnings } = machine({
      files: {
        [`${TIER}/a/provider.json`]: '{\n  "type": "a"\n  "name": "A"\n}',
        [`${TIER}/b/provider.json`]: { name: 'B', category: 'acp' },
        ...userProvider('c', { spawn: { command: 'c', args: [1] } }),
        ...userProvider('d', { install: [{ command: ['sudo', 'make'] }] }),
        ...userProvider('e', { type: '../e' }),
        ...userProvider('f', { spawn: undefined }),
        [`${TIER}/g/provider.js`]: 'throw new Error("boom")',
        [`${TIER}/h/provider.json`]: '',
        ...userProvider('good'),
        ...userProvider('twin', { type: 'good' }),
      },
    });
    const problems = (await catalog.problems()).map(({ file, field, reason }) => [
      file.replace(join(home, TIER), ''),
      field,
      reason,
    ]);
    assert.deepEqual(problems.sort(), [
      ['/a/provider.json', undefined, 'comma expected at line 3, column 3'],
      ['/b/provider.json', 'type', 'This field is required.'],
      ['/c/provider.json', 'spawn.args[0]', 'Invalid input: expected string, received number'],
      ['/d/provider.json', 'install[0].command', 'Leave out sudo and set elevation.'],
      ['/e/provider.json', 'type', 'Use up to 100 letters and digits, with "-", "_", "." or spaces between them.'],
      ['/f/provider.json', 'spawn', 'An ACP agent needs spawn or url.'],
      ['/g/provider.js', undefined, 'boom'],
      ['/h/provider.json', undefined, 'value expected at line 1, column 1'],
      ['/twin/provider.json', 'type', `${join(home, TIER, 'good/provider.json')} has the same type.`],
    ]);
    assert.ok((await catalog.find('good')) && (await catalog.find('claude')));
    await catalog.reload();
    assert.equal(warnings.length, problems.length, 'each is logged once');
  });

  it('reads a file as people save it', async () => {
    const text = '\uFEFF// Mine\r\n{\r\n "type": "mine", "name": "Café", /* yes */ "category": "cli",\r\n}\r\n';
    const { catalog } = machine({ files: { [`${TIER}/cli/mine/Provider.JSON`]: text } });
    const { name, ways } = await catalog.provider('MINE');
    assert.deepEqual([name, ways], ['Café', { terminal: 'pty' }]);
  });

  it('follows a linked folder, and skips hidden ones and a link that leads back up', async () => {
    const files = { ...userProvider('_draft', { type: 'draft' }), [`${TIER}/notes/readme.md`]: '' };
    const { catalog, home } = machine({ files });
    symlinkSync(
      tempFolder({ 'provider.json': { type: 'linked', name: 'L', category: 'cli' } }),
      join(home, TIER, 'linked'),
    );
    symlinkSync(join(home, TIER), join(home, TIER, 'notes/loop'));
    assert.ok(await catalog.find('linked'));
    assert.equal(await catalog.find('draft'), undefined);
    assert.deepEqual(await catalog.problems(), []);
  });

  it('lets the user’s folder replace a built-in one, and an id beat an alias', async () => {
    const { catalog } = machine({ files: { ...userProvider('Gemini'), ...userProvider('kilo') } });
    assert.deepEqual((await catalog.provider('gemini')).ways, { chat: 'acp' });
    assert.equal((await catalog.provider('Gemini')).id, 'gemini', 'sessions and settings know it by that id');
    assert.equal((await catalog.provider('kilo')).tier, 'user');
    assert.equal((await catalog.provider('claude-code')).id, 'claude');
  });

  it('lets an ADHDev folder replace only its own way of opening an agent', async () => {
    const { catalog, launch, home } = machine({
      files: {
        'bin/gemini': script(),
        'bin/claude': script(),
        'bin/claude-agent-acp': script(),
        [`${TIER}/acp/gemini-cli/provider.js`]: `module.exports = {
          type: 'gemini-acp', name: 'Gemini (ACP)', category: 'acp', icon: '♊', install: 'npm install -g x',
          spawn: { command: 'gemini', args: ['--experimental-acp'], shell: false },
          settings: { approvalAlert: { type: 'boolean', default: false, public: true, label: 'Approval Alerts' } },
        };`,
        [`${TIER}/cli/claude-cli/provider.json`]: {
          type: 'claude-cli',
          name: 'Claude',
          category: 'cli',
          aliases: ['claude'],
          binary: 'claude',
          spawn: { command: 'claude', args: ['--verbose'], shell: true, env: {} },
          patterns: { prompt: [{}] },
        },
      },
    });
    assert.deepEqual(await catalog.problems(), []);
    assert.equal((await catalog.list()).filter(({ name }) => /gemini/i.test(name)).length, 1);
    assert.deepEqual((await launch('gemini')).args, ['--experimental-acp']);
    assert.deepEqual((await launch('gemini', 'terminal')).args, []);
    assert.equal((await catalog.find('gemini-acp'))!.settings.approvalAlert, false);
    assert.deepEqual((await launch('claude', 'terminal')).args, ['--verbose']);
    assert.equal((await launch('claude')).command, join(home, 'bin/claude-agent-acp'));
    assert.ok((await catalog.provider('claude')).manifest.hooks);
  });

  it('keeps an IDE apart from the agent of the same type', async () => {
    const module = `module.exports = { type: 'codex', name: 'Mine', category: 'extension', extensionIdPattern: /a.b/i,
      scripts: { readChat: () => '1' } };`;
    const { catalog } = machine({ files: { [`${TIER}/codex/provider.js`]: module } });
    assert.equal((await catalog.provider('codex')).tier, 'built-in');
    assert.deepEqual((await catalog.provider('codex-extension')).manifest.extensionIdPattern, {
      source: 'a.b',
      flags: 'i',
    });
  });

  it('applies what differs by system', async () => {
    const files = userProvider('tool', {
      spawn: { command: 'tool', args: ['--acp'] },
      os: { win32: { spawn: { command: 'tool.exe' } } },
      overrides: [
        { when: { os: 'darwin' }, spawn: { args: ['--mac'] } },
        { when: { os: 'linux', version: '<1.0.0' }, name: 'Old' },
      ],
    });
    for (const [platform, expected] of [
      ['linux', 'tool --acp'],
      ['darwin', 'tool --mac'],
      ['win32', 'tool.exe --acp'],
    ] as const) {
      const { starts, name } = await machine({ files, platform }).catalog.provider('tool');
      assert.deepEqual([`${starts.chat!.command} ${starts.chat!.args}`, name], [expected, 'tool']);
    }
  });

  it('takes up a new folder, each way of saving it, and its removal', async () => {
    const { catalog, home } = machine();
    let changes = 0;
    catalog.onChange(() => changes++);
    await catalog.list();
    const named = (name?: string) => until(`the name ${name}`, async () => (await catalog.find('new'))?.name === name);
    const save = (path: string, name: string) =>
      writeFiles(home, { [`${TIER}/acp/new/${path}`]: { type: 'new', name, category: 'cli' } });
    save('provider.json', 'One');
    await named('One');
    save('.provider.json.tmp', 'Two');
    renameSync(join(home, TIER, 'acp/new/.provider.json.tmp'), join(home, TIER, 'acp/new/provider.json'));
    await named('Two');
    save('provider.json', 'Three');
    await named('Three');
    rmSync(join(home, TIER), { recursive: true });
    await named(undefined);
    save('provider.json', 'Four');
    await named('Four');
    assert.ok(changes >= 4);
  });
});

describe('muster.agents', () => {
  afterEach(closeCatalogs);

  it('costs no provider when it, or another setting, has the wrong type', async () => {
    const settings: any = { agents: null, passEnv: [7], upstream: null, providers: { qwen: { executable: 7 } } };
    const { catalog, launch } = machine({ files: { 'bin/gemini': script() }, settings });
    assert.deepEqual((await launch('gemini')).args, ['--acp']);
    assert.equal(await catalog.whyUnavailable('qwen', 'chat'), 'Executable not found');
  });

  it('adds an agent, adjusts a provider field by field, and reports a bad entry', async () => {
    const agents = {
      mine: { name: 'Mine', command: '~/bin/mine', args: ['a b'], env: { A: '1' } },
      far: { url: 'wss://127.0.0.1:1/acp', headers: { authorization: 'x' } },
      'gemini-cli': { command: 'mine', env: { B: '2' } },
      empty: {},
      web: { url: 'http://127.0.0.1:1' },
      port: { command: 'mine', env: { PORT: 1 } },
      line: { command: 'mine', args: '--acp' },
      '../up': { command: 'mine' },
      bare: 'mine',
    };
    const { catalog, launch, home } = machine({ files: { 'bin/mine': script() }, settings: { agents } });
    const [mine, gemini] = [await launch('mine'), await launch('gemini')];
    assert.deepEqual([mine.command, mine.args, mine.env.A], [join(home, 'bin/mine'), ['a b'], '1']);
    assert.deepEqual([gemini.command, gemini.args, gemini.env.B], [join(home, 'bin/mine'), ['--acp'], '2']);
    assert.deepEqual(await launch('far'), { ...agents.far, meta: undefined });
    assert.deepEqual(
      (await catalog.problems()).map(({ file, field }) => `${file} ${field}`),
      ['empty command', 'web url', 'port env', 'line args', '../up undefined', 'bare undefined'].map(
        (fault) => `muster.agents.${fault}`,
      ),
    );
  });

  it('takes an entry with only env, or with a command of the user’s own, for every built-in agent', async () => {
    const files = { 'bin/node': script('echo v18.0.0'), 'own/agent.js': '#!/usr/bin/env node\n' };
    const { catalog, launch, home, settings } = machine({ files });
    const all = (await catalog.providers()).filter(({ ways }) => ways.chat === 'acp');
    const command = join(home, 'own/agent.js');
    settings.agents = Object.fromEntries(all.map(({ id }) => [id, { command, args: ['--own'], env: { A: id } }]));
    await catalog.reload();
    for (const { id } of all) {
      const started = await launch(id);
      assert.deepEqual([started.command, started.args[0], started.env.A], [command, '--own', id]);
    }

    settings.agents = Object.fromEntries(all.map(({ id }) => [id, { env: { A: id } }]));
    await catalog.reload();
    for (const { id, starts, ways } of all) {
      const adjusted = await catalog.provider(id);
      assert.deepEqual(
        [adjusted.starts.chat?.command, adjusted.starts.chat?.args, adjusted.ways],
        [starts.chat?.command, starts.chat?.args, ways],
      );
      assert.equal((await catalog.environment(id)).A, id);
    }
  });

  it('keeps an IDE apart from an entry of the same id', async () => {
    const { catalog } = machine({ settings: { agents: { trae: { command: 'mine' } } } });
    assert.deepEqual(
      [(await catalog.find('trae'))?.ways, (await catalog.find('trae-ide'))?.ways],
      [{ chat: 'acp' }, { ide: 'cdp' }],
    );
  });
});

describe('the picker’s order', () => {
  afterEach(closeCatalogs);

  async function order(files: object, recent: string[] = []) {
    const { catalog } = machine({ files: { ...files } });
    const providers = (await catalog.providers()).filter(({ ways }) => ways.chat);
    const reasons = await Promise.all(providers.map(async ({ id }) => [id, await catalog.listedReason(id, 'chat')]));
    const { usable, absent } = rankProviders(providers, recent, Object.fromEntries(reasons));
    return [...usable, absent[0]].map(({ id }) => id);
  }

  const installed = { 'bin/auggie': script(), 'bin/claude': script(), 'bin/qwen': script() };

  it('starts with the demo for someone with no agent', async () => {
    assert.deepEqual(await order({}), ['demo', 'claude']);
  });

  it('starts with the last used, then Claude Code, even if that lacks its adapter', async () => {
    assert.deepEqual(await order(installed), ['claude', 'qwen', 'auggie', 'demo', 'codex']);
    assert.deepEqual((await order(installed, ['auggie', 'qwen'])).slice(0, 3), ['auggie', 'qwen', 'claude']);
  });

  it('has a model server among the user’s only if its program or an address for it is known', async () => {
    const groupOf = async (options) => {
      const { catalog } = machine(options);
      assert.equal(await catalog.whyUnavailable('ollama', 'chat'), undefined);
      return (await providerRow(catalog, await catalog.provider('ollama'))).group;
    };
    const host = '127.0.0.1:1';
    assert.equal(await groupOf({}), 'available');
    for (const options of [
      { files: { 'bin/ollama': script() } },
      { env: { OLLAMA_HOST: host } },
      { settings: { providers: { ollama: { settings: { host } } } } },
      { settings: { agents: { ollama: { env: { OLLAMA_HOST: host } } } } },
    ]) {
      assert.equal(await groupOf(options), 'ready');
    }
  });

  it('is known without a shell, from PATH, Muster’s copies, the settings and the last full look', async () => {
    const { catalog, env } = machine({
      files: { ...installed, 'bin/goose.cmd': '', '.muster/agents/codex/installed.json': {} },
      settings: {
        agents: { far: { url: 'tcp://127.0.0.1:1' }, mine: { command: '/opt/mine' } },
        providers: { kimi: { executable: 'k' } },
      },
    });
    const providers = (await catalog.providers()).filter(({ ways }) => ways.chat);
    const { usable } = rankProviders(providers, [], await glance(catalog, providers, `/no/such:${env.PATH}`, ['amp']));
    assert.equal(
      usable
        .map(({ id }) => id)
        .sort()
        .join(' '),
      'amp auggie claude codex demo far goose kimi mine qwen',
    );
  });

  it('draws a monogram in place of an icon outside the folder', async () => {
    const files = { ...userProvider('x', { name: '<é>', icon: '../x.svg' }), [`${TIER}/x.svg`]: '<svg>outside</svg>' };
    const { dark } = await iconOf(await machine({ files }).catalog.provider('x'));
    assert.match(Buffer.from(dark.split(',')[1], 'base64').toString(), /fill="#cccccc">É<\/text>/);
  });
});
