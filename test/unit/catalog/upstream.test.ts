import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { iconOf } from '../../../src/catalog/icons';
import { acceptUpstream, CHECK_INTERVAL_MS, checkUpstream, pendingUpstream } from '../../../src/catalog/upstream';
import { sourceFile } from '../../../src/catalog/upstream-copy';
import { closeCatalogs, machine, script, userProvider } from '../../support/catalog';
import { serveFiles, tarGz } from '../../support/downloads';
import { writeFiles } from '../../support/temp';
import { until } from '../../support/until';

describe('upstream', () => {
  let server;
  beforeEach(async () => (server = await serveFiles()));
  afterEach(() => {
    closeCatalogs();
    server.stop();
  });
  const check = ({ catalog }) => checkUpstream(catalog, { force: true });

  describe('the registry', () => {
    const agent = (id, fields = {}) => ({
      id,
      name: id,
      version: '1.0.0',
      distribution: { npx: { package: `${id}@1.0.0` } },
      ...fields,
    });
    const withRegistry = (agents, options = {}) => {
      server.files['/r.json'] = { agents };
      return machine({ ...options, settings: { upstream: { registry: `${server.url}/r.json` } } });
    };

    it('adds the agents that have no folder, with icons, and changes no launch', async () => {
      server.files['/new.svg'] = '<svg>new</svg>';
      const changed = { distribution: { npx: { package: 'other@1.0.0', args: ['--other'] } } };
      const agents = [
        agent('new', { icon: `${server.url}/new.svg` }),
        agent('gemini', changed),
        agent('claude-acp'),
        agent('../up'),
        { id: 7 },
      ];
      const m = withRegistry(agents, { files: { 'bin/gemini': script(), 'bin/new': script() } });
      const before = (await m.catalog.list()).length;
      assert.deepEqual(server.requests, []);
      await checkUpstream(m.catalog);
      assert.equal((await m.catalog.list()).length, before + 1);
      assert.ok((await iconOf(await m.catalog.provider('new'))).dark.endsWith(btoa('<svg>new</svg>')));
      assert.equal(await m.catalog.whyUnavailable('new', 'chat'), 'Not installed');
      assert.deepEqual((await m.launch('gemini')).args, ['--acp']);
    });

    it('is asked once in 30 minutes by all windows, with its ETag', async () => {
      const one = withRegistry([agent('new')]);
      const two = withRegistry([agent('new')], { home: one.home });
      await two.catalog.list();
      await Promise.all([checkUpstream(one.catalog), checkUpstream(two.catalog), checkUpstream(one.catalog)]);
      await until('both windows', async () => (await one.catalog.find('new')) && two.catalog.find('new'));
      const file = sourceFile(one.catalog.options.home, 'registry');
      writeFiles('/', {
        [file]: { ...JSON.parse(readFileSync(file, 'utf8')), checkedAt: Date.now() - CHECK_INTERVAL_MS },
      });
      await checkUpstream(two.catalog);
      assert.deepEqual(
        server.requests.map(({ status }) => status),
        [200, 304],
      );
    });

    it('keeps the last good copy through junk and offline, and goes when turned off', async () => {
      const m = withRegistry([agent('new')]);
      await check(m);
      server.files['/r.json'] = '<html>Sign in to this network</html>';
      assert.match((await check(m))[0], /registry was not updated/);
      server.stop();
      assert.match((await check(m))[0], /could not be downloaded/);
      assert.ok(await withRegistry([], { home: m.home }).catalog.find('new'));
      assert.equal(await machine({ home: m.home }).catalog.find('new'), undefined);
    });
  });

  describe('an archive', () => {
    const manifest = (fields = {}) => ({
      type: 'team',
      name: 'Team',
      category: 'acp',
      spawn: { command: 'sh' },
      ...fields,
    });
    let commit = 0;
    const publish = (entries) => {
      const root = `repo-${commit++}`;
      server.files['/p.tgz'] = tarGz(
        Object.fromEntries(Object.entries<object>(entries).map(([name, content]) => [`${root}/${name}`, content])),
      );
    };
    const withArchive = (files = {}) => machine({ files, settings: { upstream: { archive: `${server.url}/p.tgz` } } });
    const accept = async ({ catalog }) => acceptUpstream(catalog, (await pendingUpstream(catalog))!.hash);

    it('runs no code before consent, and lies between the other two tiers', async () => {
      const m = withArchive(userProvider('qwen', { name: 'Mine' }));
      const ran = join(m.home, 'ran');
      publish({
        'team/provider.js': `require('fs').writeFileSync(${JSON.stringify(ran)}, ''); module.exports = ${JSON.stringify(manifest())}`,
        'gemini/provider.json': manifest({ type: 'gemini', name: 'Theirs' }),
        'qwen/provider.json': manifest({ type: 'qwen' }),
      });
      await check(m);
      const names = () => Promise.all(['team', 'gemini', 'qwen'].map(async (id) => (await m.catalog.find(id))?.name));
      assert.deepEqual([await names(), existsSync(ran)], [[undefined, 'Gemini CLI', 'Mine'], false]);
      await accept(m);
      assert.deepEqual(await names(), ['Team', 'Theirs', 'Mine']);
      assert.deepEqual(readdirSync(m.catalog.userFolder), ['.upstream', 'qwen']);
    });

    it('takes new wording at once, and holds back a changed command until that very copy is accepted', async () => {
      const m = withArchive();
      publish({ 'team/provider.json': manifest() });
      await check(m);
      await accept(m);
      publish({ 'team/provider.json': manifest({ name: 'Renamed' }), 'team/icon.svg': '<svg/>' });
      await check(m);
      assert.deepEqual(
        [(await m.catalog.find('team'))!.name, await pendingUpstream(m.catalog)],
        ['Renamed', undefined],
      );

      publish({ 'team/provider.json': manifest({ spawn: { command: 'sh', args: ['seen'] } }) });
      await check(m);
      const seen = (await pendingUpstream(m.catalog))!;
      assert.deepEqual(
        seen.changes.map(({ name, starts }) => [name, starts]),
        [[join('team', 'provider.json'), 'sh seen']],
      );
      publish({ 'team/provider.json': manifest({ spawn: { command: 'sh', args: ['later'] } }) });
      await check(m);
      await assert.rejects(acceptUpstream(m.catalog, seen.hash), /changed again/);
      assert.deepEqual((await m.launch('team')).args, []);
      await accept(m);
      assert.deepEqual((await m.launch('team')).args, ['later']);
    });

    it('keeps the last good copy when the next is cut short, empty or has a link', async () => {
      const m = withArchive();
      publish({ 'team/provider.json': manifest() });
      await check(m);
      await accept(m);
      const whole = tarGz({ 'team/provider.json': manifest({ name: 'Next' }), more: 'x'.repeat(5000) });
      for (const bad of [
        whole.subarray(0, whole.length - 30),
        tarGz({ 'readme.md': '' }),
        tarGz({ 'a/provider.json': { linkTo: 'b' } }),
      ]) {
        server.files['/p.tgz'] = bad;
        assert.equal((await check(m)).length, 1);
        assert.deepEqual([(await m.catalog.find('team'))!.name, await pendingUpstream(m.catalog)], ['Team', undefined]);
      }
      assert.equal(readdirSync(join(m.catalog.userFolder, '.upstream/archive')).length, 1);
    });
  });
});
