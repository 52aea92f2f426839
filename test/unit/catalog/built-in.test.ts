import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { providerFiles } from '../../../scripts/provider-files';
import { readTier } from '../../../src/catalog/folders';
import { iconFile } from '../../../src/catalog/icons';
import { readAdapterLock, suits } from '../../../src/catalog/install/adapter';
import { packProviders, readPack } from '../../../src/catalog/pack';
import { AGENT_NAMES, agentSetups } from '../../support/agent-setups';
import { extensionRoot } from '../../support/built';
import { closeCatalogs, machine } from '../../support/catalog';
import { tempFolder } from '../../support/temp';

describe('the built-in providers', () => {
  afterEach(closeCatalogs);

  it('fit the schema on every system, and come out of the build’s pack as they are in their folders', async () => {
    const root = join(extensionRoot, 'providers');
    const pack = join(tempFolder({ pack: await packProviders(root) }), 'pack');
    for (const platform of ['linux', 'darwin', 'win32'] as const) {
      const problems = [];
      const folders = await readTier(root, 'built-in', { platform, helpers: '', problems });
      const withIcons = await Promise.all(folders.map(async (folder) => ({ ...folder, svg: await iconFile(folder) })));
      assert.deepEqual(problems, []);
      assert.deepEqual(await readPack(pack, root, platform), withIcons);
    }
  });

  it('are not packed if one is broken', async () => {
    await assert.rejects(packProviders(tempFolder({ 'x/provider.json': {} })), /provider\.json: type/);
  });

  it('all load, each under names of its own and with the icon that it names', async () => {
    const { catalog } = machine();
    assert.deepEqual(await catalog.problems(), []);
    const agents = (await catalog.providers()).filter(({ ways, manifest }) => !ways.ide && !manifest.demo);
    assert.ok(agents.length >= 57);
    for (const { id, folder, manifest } of agents) {
      const { aliases = [], adhdevTypes = [], icon, install } = manifest;
      for (const name of [id, ...aliases, ...adhdevTypes]) assert.equal((await catalog.find(name))?.id, id);
      if (icon) assert.ok(existsSync(join(folder, icon)), id);
      for (const { command, elevation } of Array.isArray(install) ? install : []) {
        if (command?.[0] !== 'npm') assert.equal(elevation ?? 'never', 'never', id);
      }
    }
  });

  it('call tested only the agents that the tests run, and pass them the variables that they need there', async () => {
    const tested = (await machine().catalog.providers()).filter(
      ({ ways, manifest }) => ways.terminal && manifest.testedVersions,
    );
    assert.deepEqual(tested.map(({ id }) => id).sort(), [...AGENT_NAMES].sort());
    for (const id of AGENT_NAMES) {
      const { env } = agentSetups[id]({ url: 'http://127.0.0.1:1', trusted: [] });
      const given = await machine({ env }).catalog.environment(id);
      assert.deepEqual(
        Object.keys(env).filter((name) => !given[name]),
        [],
        id,
      );
    }
  });

  it('pin exactly one copy of the agent for each system', async () => {
    const { catalog } = machine();
    for (const id of ['claude', 'codex']) {
      const { packages } = (await readAdapterLock(await catalog.provider(id)))!;
      for (const system of [
        { os: 'darwin' },
        { os: 'win32' },
        { os: 'linux', libc: 'glibc' },
        { os: 'linux', libc: 'musl' },
      ]) {
        for (const cpu of ['x64', 'arm64']) {
          assert.equal(packages.filter((locked) => locked.os && suits(locked, { ...system, cpu })).length, 1);
        }
      }
    }
  });

  it('agree with the schema file, the adapters’ pins and the table in the docs', async () => {
    for (const [path, text] of await providerFiles()) {
      assert.ok(readFileSync(path, 'utf8') === text, `${path} is out of date. Run "npm run providers".`);
    }
  });
});
