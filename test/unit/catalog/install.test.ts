import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { defaultUrl } from 'registry-url';
import { removeCopy } from '../../../src/catalog/install/job';
import { installCommands } from '../../../src/catalog/install-commands';
import { fillWithBinary } from '../../../src/catalog/install/distributions';
import { readNpmConfig, tarballRequest } from '../../../src/catalog/install/npm-config';
import { NeedsElevation, NeedsPassword } from '../../../src/catalog/install/own-command';
import { copyUpdate, installPlans, selfUpdate } from '../../../src/catalog/install/plans';
import { registryTarget } from '../../../src/catalog/registry';
import { checkUpstream } from '../../../src/catalog/upstream';
import { findExecutable } from '../../../src/system/executables';
import { runProcess } from '../../../src/system/processes';
import { closeCatalogs, job, machine, script, userProvider } from '../../support/catalog';
import { serveFiles, sha256, tarGz, zip } from '../../support/downloads';
import { tempFolder, writeFiles } from '../../support/temp';
import { until } from '../../support/until';

const integrity = (data: Buffer) => `sha512-${createHash('sha512').update(data).digest('base64')}`;
const plansOf = async ({ catalog }, id, way: any = 'chat') => installPlans(catalog, await catalog.provider(id), way);
const install = async (m, id, work = job()) => (await plansOf(m, id))[0].run!(work);
const leftovers = ({ home }) => readdirSync(join(home, '.muster/agents'));

async function outputOf(m, id, way = 'chat') {
  const { command, args, env } = await m.launch(id, way);
  return (await runProcess(command, args, { env })).stdout.trim();
}

describe('installing', () => {
  let server;
  beforeEach(async () => (server = await serveFiles()));
  afterEach(() => {
    closeCatalogs();
    server.stop();
  });

  describe('from the registry', () => {
    const program = script('echo "ran $* $MODE"');
    const binary = (name, fields = {}) => ({
      binary: {
        [registryTarget(process.platform, process.arch)]: {
          archive: `${server.url}/${name}`,
          cmd: './app/run',
          args: ['acp'],
          ...fields,
        },
      },
    });

    async function publish(m, distribution, version = '1.0.0', id = 'comet') {
      server.files['/registry.json'] = { agents: [{ id, name: 'Comet', version, distribution }] };
      m.settings.upstream = { registry: `${server.url}/registry.json` };
      assert.deepEqual(await checkUpstream(m.catalog, { force: true }), []);
      return m;
    }

    for (const [name, content] of [
      ['a.tar.gz', tarGz({ 'app/run': program })],
      ['a.zip', zip({ 'app/real': program, 'app/run': { linkTo: 'real' } })],
      ['a.bin', Buffer.from(program)],
    ] as const) {
      it(`unpacks ${name} and runs it`, async () => {
        server.files[`/${name}`] = content;
        const m = await publish(
          machine(),
          binary(name, { cmd: 'app\\run', sha256: sha256(content).toUpperCase(), env: { MODE: 'x' } }),
        );
        await install(m, 'comet');
        assert.equal(await outputOf(m, 'comet'), 'ran acp x');
        await removeCopy(m.catalog.options.home, 'comet');
        assert.deepEqual([await m.catalog.whyUnavailable('comet', 'chat'), leftovers(m)], ['Not installed', []]);
      });
    }

    it('serves both ways of a built-in agent, until the user has their own', async () => {
      server.files['/a.tgz'] = tarGz({ 'app/run': program });
      const m = await publish(machine(), binary('a.tgz'), '1.0.0', 'opencode');
      await install(m, 'opencode');
      assert.deepEqual([await outputOf(m, 'opencode'), await outputOf(m, 'opencode', 'terminal')], ['ran acp', 'ran']);
      writeFiles(m.home, { 'bin/opencode': script('echo own') });
      assert.equal(await outputOf(m, 'opencode'), 'own');
    });

    it('leaves nothing after a wrong checksum, a missing file or program, or a cancel', async () => {
      const cancelling = job(() => cancelling.cancel());
      Object.assign(server.files, {
        '/a.tgz': tarGz({ other: 'x' }),
        '/slow.tgz': (response) => response.write('part'),
      });
      for (const [distribution, error, work] of [
        [binary('a.tgz', { sha256: '00' }), /does not match the registry’s checksum/],
        [binary('none.tgz?token=secret'), /none\.tgz could not be downloaded: the server answered 404/],
        [binary('a.tgz'), /has no “\.\/app\/run”/],
        [binary('a.tgz', { cmd: '../../run' }), /outside the download/],
        [binary('slow.tgz'), /aborted/, cancelling],
      ] as const) {
        const m = await publish(machine(), distribution);
        await assert.rejects(install(m, 'comet', work), error);
        assert.deepEqual(leftovers(m), []);
      }
    });

    it('makes no file outside the download executable', async () => {
      const root = tempFolder({ notes: 'mine', 'copy/empty': '' });
      server.files['/links.zip'] = zip({ 'a/up': { linkTo: '..' }, top: { linkTo: 'a/up/..' } });
      for (const cmd of ['../notes', 'top/notes']) {
        const spec = { archive: `${server.url}/links.zip`, cmd, args: [], env: {} };
        await assert.rejects(fillWithBinary(join(root, 'copy'), spec, job()), /lies outside the download/);
      }
      assert.equal(await findExecutable(join(root, 'notes'), {}), undefined);
    });

    it('launches what was installed until the user updates, and keeps it if that fails', async () => {
      server.files['/a.tgz'] = tarGz({ 'app/run': program });
      const m = await publish(machine(), binary('a.tgz'));
      const update = async () =>
        copyUpdate(m.catalog, await m.catalog.provider('comet'), (await m.catalog.version('comet'))!);
      await install(m, 'comet');
      assert.equal(await update(), undefined);
      await publish(m, binary('gone.tgz', { args: ['--new'] }), '1.1.0');
      await assert.rejects((await update())!.run!(job()));
      assert.equal(await outputOf(m, 'comet'), 'ran acp');
      await publish(m, binary('a.tgz', { args: ['--new'] }), '1.2.0');
      const plan = (await update())!;
      assert.match(plan.shown, /Started with: --new/);
      await plan.run!(job());
      assert.equal(await outputOf(m, 'comet'), 'ran --new');
    });

    it('installs a package with the user’s npm, from the user’s npm registry', async () => {
      const manifest = { name: 'comet', version: '1.0.0', bin: { helper: 'run', comet: 'run' } };
      const tarball = (server.files['/comet.tgz'] = tarGz({
        'package/package.json': manifest,
        'package/run': program,
      }));
      const dist = { tarball: `${server.url}/comet.tgz`, integrity: integrity(tarball) };
      server.files['/comet'] = {
        name: 'comet',
        'dist-tags': { latest: '1.0.0' },
        versions: { '1.0.0': { ...manifest, dist } },
      };
      const distribution = { npx: { package: 'comet@1.0.0', args: ['--acp'] } };
      assert.equal((await plansOf(await publish(machine(), distribution), 'comet'))[0].missing, 'npm');

      const programs = { node: process.execPath, npm: (await findExecutable('npm', process.env))! };
      const m = await publish(
        machine({ programs, files: { '.npmrc': `registry=${server.url}\nupdate-notifier=false` } }),
        distribution,
      );
      await install(m, 'comet');
      assert.match((await m.launch('comet')).command, /\.bin.comet$/);
      assert.equal(await outputOf(m, 'comet'), 'ran --acp');
    });

    it('has uv install a Python package into Muster’s folder', async () => {
      const uv = script(
        `mkdir "$UV_TOOL_BIN_DIR"; cd "$UV_TOOL_BIN_DIR"; printf '#!/bin/sh\\necho %s' "$*" > comet; chmod +x comet`,
      );
      const m = await publish(machine({ files: { 'bin/uv': uv } }), { uvx: { package: 'comet@1.0.0' } });
      await install(m, 'comet');
      assert.equal(await outputOf(m, 'comet'), 'tool install comet==1.0.0');
    });

    it('names the registry’s targets', () => {
      const targets = [
        registryTarget('win32', 'x64'),
        registryTarget('darwin', 'arm64'),
        registryTarget('linux', 'x64'),
      ];
      assert.deepEqual(targets, ['windows-x86_64', 'darwin-aarch64', 'linux-x86_64']);
    });
  });

  describe('a pinned adapter', () => {
    function withAdapter(files = {}) {
      const pack = (name, content, fields = {}) => {
        const tarball = (server.files[`/npm/${name}/-/${name.split('/').at(-1)}-1.0.0.tgz`] = tarGz({
          'package/index.js': content,
        }));
        return { path: `node_modules/${name}`, name, version: '1.0.0', integrity: integrity(tarball), ...fields };
      };
      const packages = [
        pack(
          '@x/adapter',
          'console.log(require("dep"), process.env.X_PATH ?? require("x-core"), process.env.ELECTRON_RUN_AS_NODE)',
        ),
        pack('dep', 'module.exports = "dep"'),
        pack('x-core', 'module.exports = "bundled"', { os: [process.platform] }),
        pack('x-core-other', '', { cpu: ['other'] }),
      ];
      const adapter = { package: '@x/adapter', agentPathEnv: 'X_PATH', bundledAgent: ['x-core*'] };
      return machine({
        files: {
          ...files,
          ...userProvider('x', { binaries: ['x'], spawn: { command: 'x-acp' }, adapter }),
          '.muster/providers/x/adapter-lock.json': {
            version: '1.0.0',
            script: 'node_modules/@x/adapter/index.js',
            packages,
          },
          '.npmrc': `registry = ${server.url}/npm/\r\n${server.url.slice(5)}/:_authToken=token\r\n`,
        },
      });
    }
    const fetched = () => server.requests.map(({ path }) => path.split('/-/')[0]).sort();

    it('needs no Node or npm, and brings the agent along for a user who has none', async () => {
      const [m, work] = [withAdapter(), job()];
      await install(m, 'x', work);
      assert.equal(await outputOf(m, 'x'), 'dep bundled 1');
      assert.deepEqual(fetched(), ['/npm/@x/adapter', '/npm/dep', '/npm/x-core']);
      assert.equal(server.requests[0].headers.authorization, 'Bearer token');
      assert.match(work.reports.at(-1)!, /^3 of 3 packages/);
    });

    it('drives the user’s agent, and is offered again if that goes', async () => {
      const m = withAdapter({ 'bin/x': script() });
      assert.equal(await m.catalog.whyUnavailable('x', 'chat'), 'Adapter not installed');
      await install(m, 'x');
      assert.equal(await outputOf(m, 'x'), `dep ${join(m.home, 'bin/x')} undefined`);
      assert.deepEqual(fetched(), ['/npm/@x/adapter', '/npm/dep']);
      rmSync(join(m.home, 'bin/x'));
      assert.equal(await m.catalog.whyUnavailable('x', 'chat'), 'Not installed');
    });

    it('refuses a package that is not the pinned one, and leaves nothing', async () => {
      const m = withAdapter();
      server.files['/npm/dep/-/dep-1.0.0.tgz'] = tarGz({ 'package/index.js': 'changed' });
      await assert.rejects(install(m, 'x'), /dep 1\.0\.0 is not the package that was pinned/);
      assert.deepEqual(leftovers(m), []);
    });

    it('reads npm’s settings as npm does, and sends credentials only where they belong', async () => {
      const HOME = tempFolder({
        '.npmrc':
          '\uFEFF; registry=http://old.test\nregistry="http://main.test/r"\n@a:registry=http://a.test/ # ours\n//a.test/:_authToken=${TOKEN}\n//main.test/other/:_authToken=no',
      });
      const request = async (name, env = {}) =>
        tarballRequest(await readNpmConfig({ HOME, TOKEN: 't', ...env }), name, '1.0.0');
      assert.deepEqual(await request('@a/b'), {
        url: 'http://a.test/@a/b/-/b-1.0.0.tgz',
        headers: { authorization: 'Bearer t' },
      });
      assert.equal(tarballRequest(new Map(), 'c', '1.0.0').url, `${defaultUrl}c/-/c-1.0.0.tgz`);
      assert.deepEqual(await request('c'), { url: 'http://main.test/r/c/-/c-1.0.0.tgz', headers: undefined });
      assert.deepEqual(await request('c', { NPM_CONFIG_REGISTRY: 'http://u:p@env.test' }), {
        url: 'http://env.test/c/-/c-1.0.0.tgz',
        headers: { authorization: `Basic ${btoa('u:p')}` },
      });
    });
  });

  describe('by the provider’s own command', () => {
    // A stand-in for sudo: it only notes that it was asked.
    const sudo = script('echo "flag $1" >> ~/sudo-log; shift; AS_ROOT=1 "$@"');
    const installer = script('[ -n "$AS_ROOT" ] || { echo "EACCES: permission denied" >&2; exit 1; }');
    const withPolicy = (elevation, files = {}) =>
      machine({
        files: {
          'bin/sudo': sudo,
          'bin/installer': installer,
          ...files,
          ...userProvider('x', { install: [{ command: ['installer', 'a b'], elevation }] }),
        },
      });
    const usedSudo = ({ home }) => existsSync(join(home, 'sudo-log')) && readFileSync(join(home, 'sudo-log'), 'utf8');

    it('elevates always, on the user’s retry, or never', async () => {
      const [always, onFailure, never] = ['always', 'on-failure', 'never'].map((policy) => withPolicy(policy));
      assert.equal((await plansOf(always, 'x'))[0].shown, 'sudo installer "a b"');
      await install(always, 'x');
      await assert.rejects(install(onFailure, 'x'), NeedsElevation);
      assert.equal(usedSudo(onFailure), false);
      await (
        await plansOf(onFailure, 'x')
      )[0].run!(job(), true);
      await assert.rejects((await plansOf(never, 'x'))[0].run!(job(), true), ({ notice }) =>
        /EACCES/.test(notice.output),
      );
      assert.deepEqual([always, onFailure, never].map(usedSudo), ['flag -n\n', 'flag -n\n', false]);
    });

    it('never takes a password', async () => {
      const m = withPolicy('always', { 'bin/sudo': script('echo "sudo: a password is required" >&2; exit 1') });
      await assert.rejects(install(m, 'x'), NeedsPassword);
    });

    it('ends the installer and its children on cancel', async () => {
      const m = withPolicy('never', { 'bin/installer': script('sleep 100 & echo $!; wait') });
      const work = job(() => work.cancel());
      await assert.rejects(install(m, 'x', work), /aborted/);
      const hasEnded = async () =>
        !/^[^Z]/.test((await runProcess('ps', ['-o', 'stat=', '-p', work.reports[0]])).stdout.trim());
      await until('the child to end', hasEnded);
    });

    it('runs ADHDev’s one line where it is plainly a command', async () => {
      const files = {
        ...userProvider('x', { install: 'npm install -g @x/agent' }),
        'bin/npm': script('echo "$*" > ~/ran'),
      };
      const m = machine({ files });
      await install(m, 'x');
      assert.equal(readFileSync(join(m.home, 'ran'), 'utf8'), 'install -g @x/agent\n');

      const read = (line, platform: any = 'linux') => installCommands({ install: line } as any, platform)[0];
      const piped = 'curl -fsSL https://x.test/install.sh | bash';
      assert.deepEqual(read('sudo pip install x'), { command: ['pip', 'install', 'x'], elevation: 'on-failure' });
      assert.deepEqual(read('brew install --cask x'), {
        command: ['brew', 'install', '--cask', 'x'],
        elevation: 'never',
      });
      assert.deepEqual(read(piped).command, ['bash', '-o', 'pipefail', '-c', piped]);
      assert.deepEqual(read(piped, 'win32'), { advice: piped });
      assert.deepEqual(read('https://x.test/get'), { page: 'https://x.test/get' });
      for (const line of ['npm install x or brew install x', 'npm i x; ls', 'npm i $X', 'Install x', 'npm i x\nls']) {
        assert.deepEqual(read(line), { advice: line });
      }
    });

    it('only shows ADHDev’s line of advice, and offers each system its own commands', async () => {
      const [advice] = await plansOf(machine({ files: userProvider('x', { install: 'See the site' }) }), 'x');
      assert.deepEqual([advice.shown, advice.run], ['See the site', undefined]);
      for (const [platform, first, hasBrew] of [
        ['linux', /install\.sh/, false],
        ['darwin', /install\.sh/, true],
        ['win32', /install\.cmd/, false],
      ] as const) {
        const plans = await plansOf(machine({ platform }), 'claude', 'terminal');
        assert.match(plans[0].shown, first);
        assert.equal(
          plans.some(({ shown }) => shown.startsWith('brew')),
          hasBrew,
        );
      }
    });

    it('updates the selected program with an argument list', async () => {
      const m = machine({ files: { 'bin/claude': script('exit 1'), 'my apps/claude': script('echo "$# $*"') } });
      m.settings.providers = { claude: { executable: join(m.home, 'my apps/claude') } };
      const work = job();
      await (await selfUpdate(m.catalog, await m.catalog.provider('claude')))!.run!(work);
      assert.deepEqual(work.reports, ['2 install latest']);
    });
  });
});
