import assert from 'node:assert/strict';
import { join } from 'node:path';
import { OutputTail, shellLaunch } from '../../../../src/runtimes/acp/terminals';
import { isRunning } from '../../../support/running';
import { writeFiles } from '../../../support/temp';
import { until } from '../../../support/until';
import { lastItem, windows } from './window';

describe('The terminals of an ACP session', () => {
  const { inTurn } = windows();

  async function terminals() {
    const { w, session, turn } = await inTurn();
    const create = async (params: object) => {
      const { terminalId } = await turn.request('terminal/create', params);
      const call = (method: string) => turn.request(`terminal/${method}`, { terminalId });
      const embed = () => turn.tool('t', { kind: 'execute', content: [{ type: 'terminal', terminalId }] });
      const printed = () => until('output', async () => (await call('output')).output);
      return { call, embed, printed };
    };
    const run = async (params: object) => {
      const { call } = await create(params);
      await call('wait_for_exit');
      return call('output');
    };
    return { w, session, turn, create, run };
  }

  it('run a program with exact arguments, a shell line, or both, in a folder and with variables', async () => {
    const { w, run } = await terminals();
    writeFiles(w.folder, { 'sub/my script': '#!/bin/sh\necho "$PWD $GREETING"\n' });
    const results = await Promise.all([
      run({ command: 'printf', args: ['%s|', 'two words', 'a&b', '$HOME'] }),
      run({ command: 'echo one && echo two | tr t T; exit 3' }),
      run({ command: 'printf %s/', args: ['a b', '$HOME'] }),
      run({ command: './my script', cwd: join(w.folder, 'sub'), env: [{ name: 'GREETING', value: 'hi' }] }),
      run({ command: 'cat' }),
    ]);
    const outputs = ['two words|a&b|$HOME|', 'one\nTwo\n', 'a b/$HOME/', `${join(w.folder, 'sub')} hi\n`, ''];
    assert.deepEqual(
      results.map(({ output }) => output),
      outputs,
    );
    assert.deepEqual(
      results.map(({ exitStatus }) => exitStatus.exitCode),
      [0, 3, 0, 0, 0],
    );
  });

  it('report a missing program as a shell does, and a missing folder as an error', async () => {
    const { w, run } = await terminals();
    const { output, exitStatus } = await run({ command: 'no-such-program' });
    assert.deepEqual([/no-such-program.*not found/.test(output), exitStatus.exitCode], [true, 127]);
    await assert.rejects(run({ command: 'true', cwd: join(w.folder, 'gone') }), {
      message: /could not be started in .*gone/,
    });
  });

  it('give a shell line to cmd.exe on Windows', () => {
    assert.deepEqual(shellLaunch('npm run', ['two words', 'x'], 'cmd.exe', 'win32'), {
      command: 'cmd.exe',
      args: ['/d', '/s', '/c', '"npm run "two words" x"'],
      verbatim: true,
    });
    assert.deepEqual(shellLaunch('a && b', [], '/bin/bash', 'darwin').args, ['-c', 'a && b']);
  });

  it('drop the oldest output at a character boundary', async () => {
    const { run } = await terminals();
    const { output, truncated } = await run({ command: 'printf', args: ['日本語'], outputByteLimit: 7 });
    assert.deepEqual([output, truncated], ['本語', true]);
    const tail = new OutputTail(0);
    tail.append('x');
    assert.deepEqual(tail.read(), { output: '', truncated: true });
  });

  it('keep their id after kill and their output after release', async () => {
    const { session, create } = await terminals();
    const { call, embed, printed } = await create({ command: 'echo started; sleep 600' });
    await printed();
    embed();
    assert.equal((await call('output')).exitStatus, undefined);
    await call('kill');
    assert.deepEqual(await call('wait_for_exit'), { exitCode: null, signal: 'SIGTERM' });
    await call('release');
    await assert.rejects(call('output'), { code: -32002 });
    await assert.rejects(call('release'), { code: -32002 });
    const { output, exit, stoppable } = await lastItem(session);
    assert.deepEqual([output, exit.signal, stoppable], ['started\n', 'SIGTERM', false]);
  });

  it('are watched live and stopped by the user, in a card of their own if the agent gives none', async () => {
    const { session, create } = await terminals();
    const { call } = await create({ command: 'echo live; sleep 600' });
    const card = await until('the card', async () => (await lastItem(session)).output && lastItem(session));
    assert.deepEqual([card.command, card.output, card.stoppable], ['echo live; sleep 600', 'live\n', true]);
    await session.link!.stopTool!(card.id);
    assert.equal((await call('wait_for_exit')).signal, 'SIGTERM');
    assert.equal((await lastItem(session)).status, 'failed');
  });

  it('end on Stop if the turn waits for them, and otherwise with their session', async () => {
    const { w, session, create } = await terminals();
    const [awaited, server] = await Promise.all([
      create({ command: 'sleep 600' }),
      create({ command: 'sleep 600 & echo $!; wait' }),
    ]);
    const exit = awaited.call('wait_for_exit');
    const pid = Number(await server.printed());
    await session.stop();
    assert.equal((await exit).signal, 'SIGTERM');
    assert.equal(isRunning(pid), true);
    await w.sessions.close(session);
    await until('the server to end', () => !isRunning(pid));
  });
});
