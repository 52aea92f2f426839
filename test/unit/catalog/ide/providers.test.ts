import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runInNewContext, Script } from 'node:vm';
import { Catalog } from '../../../../src/catalog/catalog';
import { launchIde, launchLine, listsProcess } from '../../../../src/catalog/ide/launch';
import { loadScripts } from '../../../../src/catalog/ide/scripts';
import { rewriteProvider, userCopy } from '../../../../src/catalog/ide/user-copy';
import { scaffold } from '../../../../src/catalog/scaffold';
import { pageCode, parameters } from '../../../../src/runtimes/cdp/script-code';
import { extensionRoot } from '../../../support/built';
import { quietLog } from '../../../support/stored';
import { tempFolder } from '../../../support/temp';
import { until } from '../../../support/until';

const HELPERS = join(extensionRoot, 'providers/_helpers');
const MANIFEST = { type: 'mine', name: 'Mine', category: 'ide' };

describe('IDE providers', () => {
  let catalog;
  const open = (files = {}) => (catalog = new Catalog({ extensionRoot, home: tempFolder(files), log: quietLog }));
  const mine = (files) =>
    open(Object.fromEntries(Object.entries(files).map(([name, content]) => [`providers/mine/${name}`, content])));
  const scriptsOf = async (id, version) => loadScripts(await catalog.provider(id), HELPERS, version);
  const run = async (name, version, parameter) =>
    runInNewContext(pageCode((await scriptsOf('mine', version)).byName.get(name), parameter));
  afterEach(() => catalog?.dispose());

  it('that are built in all give page code that compiles, on ports of their own', async () => {
    const providers = (await open().providers()).filter(({ ways }) => ways.ide);
    assert.equal(providers.length, 13);
    for (const { id } of providers) {
      const { byName } = await scriptsOf(id);
      assert.ok(byName.has('readChat') || byName.has('webviewReadChat'), id);
      for (const script of byName.values()) new Script(pageCode(script, parameters.setModel('a "b"')));
    }
    const ports = providers.flatMap(({ manifest }) => manifest.cdpPorts ?? []);
    assert.equal(new Set(ports).size, ports.length);
    assert.deepEqual(
      providers.filter(({ manifest }) => manifest.testedVersions).map(({ id }) => id),
      ['vscode'],
    );
  });

  it('load from a single provider.js, with overrides for versions and this system', async () => {
    mine({
      'provider.js': `\ufeffmodule.exports = { ...${JSON.stringify(MANIFEST)},\r
        scripts: { readChat: () => '"base"', openPanel: () => '"base"' },\r
        os: { ${process.platform}: { scripts: { openPanel: () => '"here"' } } },\r
        versions: { '>= 2.0.0': { scripts: { readChat: () => '"two"' } }, '>=3.0.0': { scripts: { readChat: '"three"' } } } };`,
    });
    assert.deepEqual(
      await Promise.all([undefined, '1.9.0', '2.1.0-insider', '3.0.0'].map((version) => run('readChat', version))),
      ['base', 'base', 'two', 'three'],
    );
    assert.equal(await run('openPanel', '3.0.0'), 'here');
  });

  it('load from the folder for a version, where each file is a script', async () => {
    mine({
      'provider.json': {
        ...MANIFEST,
        compatibility: [{ ideVersion: '>=2.0.0', scriptDir: 'scripts/2' }],
        defaultScriptDir: 'scripts/1',
        versions: { '< 1.0.0': { __dir: 'scripts/0' } },
      },
      'scripts/2/send_message.js': '/** Sends. */\n(params) => params.message + "!";\n',
      'scripts/1/send_message.js': '/* ${ MESSAGE } */ const text = ${MESSAGE};\ntext + "?"',
      'scripts/0/scripts.js': 'exports.readChat = () => "0"',
    });
    const prompt = parameters.sendMessage('*/ $&');
    assert.equal(await run('sendMessage', '2.0.0', prompt), '*/ $&!');
    assert.equal(await run('sendMessage', '1.0.0', prompt), '*/ $&?');
    assert.match((await scriptsOf('mine', '1.0.0')).warning, /no scripts for version 1\.0\.0/);
    assert.equal((await scriptsOf('mine', '2.0.0')).warning, undefined);
    assert.deepEqual([...(await scriptsOf('mine', '0.5.0')).byName.keys()], ['readChat']);
  });

  it("in a version's folder get a bare value if they ask for one, and do not exist if they give null", async () => {
    mine({
      'provider.json': { ...MANIFEST, compatibility: [], defaultScriptDir: 'scripts/1' },
      'scripts/1/scripts.js': `exports.listModes = () => null;
        exports.switchSession = (sessionId) => JSON.stringify(sessionId);
        exports.setModel = (params) => \`(({ model }) => model)(\${JSON.stringify(params)})\`;`,
    });
    assert.equal(await run('switchSession', '1.0.0', parameters.switchSession('Why?', 0)), 'Why?');
    assert.equal(await run('setModel', '1.0.0', parameters.setModel('Deep (new)')), 'Deep (new)');
    const { byName, warning } = await scriptsOf('mine', '1.0.0');
    assert.deepEqual([...byName.keys()], ['switchSession', 'setModel']);
    assert.equal(warning, undefined, 'it lists no versions');
  });

  it('name the file and line of a syntax error', async () => {
    mine({ 'provider.json': MANIFEST, 'scripts.js': '\nexports.a = ;' });
    await assert.rejects(scriptsOf('mine'), ({ notice }) => /scripts\.js:2/.test(notice.output));
  });

  it("are copied to the user's tier for editing, and the wizard keeps old scripts and comments", async () => {
    mine({
      'provider.json': `// Mine.\n${JSON.stringify({ ...MANIFEST, inputMethod: 'x' })}`,
      'scripts.js': '// Old.',
    });
    const copy = await userCopy(catalog, 'vscode');
    assert.equal(copy.tier, 'user');
    assert.ok((await scriptsOf('vscode')).byName.has('readChat'));

    await rewriteProvider(
      catalog,
      'mine',
      { root: `[a="'"]`, input: 'b' },
      { watchSelector: 'c', inputMethod: undefined, versions: undefined },
    );
    const { folder, file, manifest } = await catalog.provider('mine');
    assert.deepEqual(manifest, { ...MANIFEST, watchSelector: 'c' });
    assert.match(readFileSync(file, 'utf8'), /^\/\/ Mine/);
    assert.equal(readFileSync(join(folder, 'scripts.old-1.js'), 'utf8'), '// Old.');
    assert.ok((await scriptsOf('mine')).byName.has('sendMessage'));
  });

  it('are scaffolded in each category, on free ports, and never over anything', async () => {
    open({ 'providers/cli/broken/provider.json': '{' });
    for (const [type, category] of [
      ['a', 'ide'],
      ['b', 'ide'],
      ['c', 'extension'],
      ['d', 'cli'],
      ['e', 'acp'],
    ]) {
      const { files } = await scaffold(catalog, { type, name: 'New', category, extensionId: 'x.y' });
      const { ways } = await catalog.provider(type);
      assert.equal(files.length, ways.ide ? 2 : 1);
      if (ways.ide) assert.ok((await scriptsOf(type)).byName.size > 0);
    }
    assert.deepEqual((await catalog.provider('b')).manifest.cdpPorts, [9359, 9360]);
    const refused = (fields, reason) => assert.rejects(scaffold(catalog, { ...MANIFEST, ...fields }), reason);
    await refused({ type: 'code' }, /already has the id/);
    await refused({ type: 'broken', category: 'cli' }, /exists already/);
    await refused({ type: '../up' }, /type: Use/);
    await refused({ cdpPorts: [9339] }, /belongs to Visual Studio Code/);
    assert.deepEqual(readdirSync(join(catalog.userFolder, 'ide')), ['a', 'b']);
    assert.equal(readFileSync(join(catalog.userFolder, 'cli/broken/provider.json'), 'utf8'), '{');
  });
});

describe('Starting an IDE', () => {
  it('passes the port as each system needs it', () => {
    const flag = '--remote-debugging-port=9333';
    assert.deepEqual(launchLine('/Applications/A B.app', 9333, 'darwin'), [
      'open',
      '-a',
      '/Applications/A B.app',
      '--args',
      flag,
    ]);
    assert.deepEqual(launchLine('C:\\A B\\a.exe', 9333, 'win32'), ['C:\\A B\\a.exe', flag]);
    assert.deepEqual(launchLine('/usr/bin/a', 9333, 'linux'), ['/usr/bin/a', flag]);
  });

  it('knows a running one by its whole name', () => {
    const manifest = { processNames: { linux: 'code', win32: ['Code.exe'], darwin: ['Visual Studio Code'] } };
    const lists = (platform, listing) => listsProcess(listing, manifest, platform);
    assert.deepEqual([lists('linux', 'sh\ncode\n'), lists('linux', 'code-server\n')], [true, false]);
    assert.deepEqual(
      [lists('win32', '"CODE.EXE","1"\r\n'), lists('win32', '"Code - Insiders.exe","1"')],
      [true, false],
    );
    const app = (name) => `/Applications/${name}.app/Contents/MacOS/Electron`;
    assert.deepEqual([lists('darwin', app('Visual Studio Code')), lists('darwin', app('Other'))], [true, false]);
  });

  it("finds the program in its folder, and keeps the editor's own variables from it", async function () {
    if (process.platform === 'win32') this.skip();
    const folder = tempFolder({
      'bin/mine': '#!/bin/sh\necho "$1 $KEPT$ELECTRON_RUN_AS_NODE$VSCODE_IPC_HOOK_CLI" > "$0.out"\n',
    });
    await launchIde({ name: 'Mine', manifest: { cli: 'mine' } }, folder, 9357, {
      KEPT: 'kept',
      ELECTRON_RUN_AS_NODE: '1',
      VSCODE_IPC_HOOK_CLI: 'x',
    });
    const out = join(folder, 'bin/mine.out');
    assert.equal(
      await until('it to start', () => existsSync(out) && readFileSync(out, 'utf8')),
      '--remote-debugging-port=9357 kept\n',
    );
  });
});
