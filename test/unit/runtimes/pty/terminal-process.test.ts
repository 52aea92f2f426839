// These need no Unix tool, and run on every system.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import * as nodePty from 'node-pty';
import { hookArgs } from '../../../../src/catalog/hooks/hooks';
import { TerminalProcess } from '../../../../src/runtimes/pty/terminal-process';
import { findExecutable } from '../../../../src/system/executables';
import { runProcess, useWatchdog } from '../../../../src/system/processes';
import { builtEntry } from '../../../support/built';
import { closeCatalogs, machine } from '../../../support/catalog';
import { isolatedEnvironment } from '../../../support/environment';
import { isRunning } from '../../../support/running';
import { tempFolder } from '../../../support/temp';
import { until } from '../../../support/until';

const AGENT = `#!/usr/bin/env node
console.log(process.pid, JSON.stringify(process.argv.slice(2)), 'done');
if (process.argv[2] === 'stay') setTimeout(() => {}, 60_000);
else process.exitCode = 3;`;

describe('An agent that is installed as npm installs it', () => {
  const args = ['two words', 'a&b', '100%', '{"a":"b c"}'];
  let env, command;
  const start = (...args: string[]) =>
    new TerminalProcess(nodePty, { command, args, env, cwd: tempFolder() }, { columns: 120, rows: 10 });
  const said = (running) => until('its words', () => /(\d+) (.*) done/.exec(running.screen.lastLines(10)));

  before(async () => {
    useWatchdog(builtEntry('watchdog'));
    const agent = join(tempFolder({ 'Agent Tools/agent.js': AGENT }), 'Agent Tools/agent.js');
    env = isolatedEnvironment(join(tempFolder(), 'Ann Lee'), { agent, node: process.execPath });
    command = await findExecutable('agent', env);
  });
  after(closeCatalogs);

  it('gets exactly its arguments', async () => {
    const { stdout, code } = await runProcess(command, args, { env });
    assert.deepEqual([JSON.parse(/\[.*\]/.exec(stdout)![0]), code], [args, 3]);
  });

  it('gets them in a terminal too', async () => {
    const running = start(...args);
    assert.deepEqual(JSON.parse((await said(running))[2]!), args);
    assert.equal((await running.exited).exitCode, 3);
    await running.end();
  });

  it('ends with its terminal, and a program that was started since does not', async () => {
    const running = start('stay');
    const bystander = spawn(process.execPath, ['--eval', 'setTimeout(() => {}, 60_000)']);
    const pid = Number((await said(running))[1]);
    await running.end();
    await until('its end', () => !isRunning(pid));
    assert.equal(isRunning(bystander.pid!), true);
    bystander.kill();
  });

  it('has room on the line of cmd.exe for its hooks and a first prompt', async () => {
    const [line, prompt, programAndRest] = [8191, 1500, 700];
    for (const { id, manifest } of await machine({ platform: 'win32' }).catalog.providers()) {
      const hooks = manifest.hooks ? hookArgs(manifest.hooks, id, 'win32').map((arg) => JSON.stringify(arg)) : [];
      assert.ok(hooks.join(' ').length + prompt + programAndRest <= line, `${id}: ${hooks.join(' ').length}`);
    }
  });
});
