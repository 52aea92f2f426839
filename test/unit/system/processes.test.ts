import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { runProcess, startProcess, useWatchdog } from '../../../src/system/processes';
import { builtEntry } from '../../support/built';
import { descendantsOf } from '../../support/processes';
import { isRunning } from '../../support/running';
import { tempFolder } from '../../support/temp';
import { until } from '../../support/until';

/** All but the middle one ignore SIGTERM. Each adds its pid to a file. */
const FAMILY = `
const { spawn } = require('node:child_process');
const role = process.argv[2];
const start = (role, options) => spawn(process.execPath, [__filename, role], { stdio: 'ignore', ...options }).unref();
if (role === 'root') {
  start('without the mark', { env: {} });
  start('in a session of its own, without the mark', { detached: true, env: {} });
  start('middle', { detached: true });
}
if (role === 'middle') start('orphaned daemon', { detached: true });
else {
  process.on('SIGTERM', () => {});
  require('node:fs').appendFileSync(__dirname + '/pids', process.pid + '\\n');
  setTimeout(() => {}, 60_000);
}`;

function family() {
  const folder = tempFolder({ 'family.js': FAMILY });
  const file = join(folder, 'pids');
  const read = () => (existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n').map(Number) : []);
  return {
    args: [join(folder, 'family.js'), 'root'],
    pids: () => until('four processes', () => read().length === 4 && read()),
  };
}

describe('Processes', () => {
  before(() => useWatchdog(builtEntry('watchdog')));

  it('end with all that they started, and leave a bystander alone', async () => {
    const { args, pids } = family();
    const [running, bystander] = await Promise.all([
      startProcess(process.execPath, args),
      startProcess('sleep', ['60']),
    ]);
    const started = await pids();
    await running.kill();
    await until('their end', () => !started.some(isRunning));
    assert.equal(isRunning(bystander.child.pid!), true);
    await bystander.kill();
  });

  it('end, and so does the watchdog, when their host is killed outright', async () => {
    const { args, pids } = family();
    const host = `const { startProcess, useWatchdog } = require(${JSON.stringify(require.resolve('../../../src/system/processes'))});
      useWatchdog(${JSON.stringify(builtEntry('watchdog'))});
      startProcess(process.execPath, ${JSON.stringify(args)});`;
    const window = spawn(process.execPath, ['--require', 'tsx/cjs', '--eval', host], { stdio: 'inherit' });
    const started = await pids();
    const watchdog = descendantsOf(window.pid!).find(({ command }) => command.includes('watchdog.js'))!;
    window.kill('SIGKILL');
    await once(window, 'exit');
    await until('their end', () => ![...started, watchdog.pid].some(isRunning));
  });

  it('leave the browser that one of them opened for the user, but not one that it drives', async () => {
    const folder = tempFolder();
    symlinkSync(process.execPath, join(folder, 'firefox'));
    const browser = (flag) =>
      `"$0/firefox" -e 'console.log("${flag}", process.pid); setTimeout(() => {}, 20000)' -- ${flag}`;
    const running = await startProcess('sh', ['-c', `${browser('--new-tab')} & ${browser('--headless')}; :`, folder]);
    let printed = '';
    running.child.stdout.on('data', (chunk) => (printed += chunk));
    const pidOf = async (flag) => Number((await until(flag, () => new RegExp(`${flag} (\\d+)\\n`).exec(printed)))[1]);
    const [users, driven] = [await pidOf('new-tab'), await pidOf('headless')];
    await running.kill();
    await until('its end', () => !isRunning(driven));
    assert.equal(isRunning(users), true);
    process.kill(users);
  });

  it('run to their end with input, output and code', async () => {
    const { stdout, stderr, code } = await runProcess('sh', ['-c', 'cat; echo oops >&2; exit 2'], { input: '語' });
    assert.deepEqual([stdout, stderr, code], ['語', 'oops\n', 2]);
  });

  it('are refused with the cause if they cannot start, take too long or are aborted', async () => {
    await assert.rejects(runProcess('no-such-program', []), { code: 'ENOENT' });
    await assert.rejects(runProcess('sleep', ['60'], { timeoutMs: 20 }), /sleep did not end within 0.02 s/);
    await assert.rejects(runProcess('sleep', ['60'], { signal: AbortSignal.timeout(20) }), { name: 'TimeoutError' });
  });
});
