// Each fault strikes a trial, checks what must follow with no help from the user, and removes its cause.
import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { removeFolder } from '../support/temp';
import { Host, type Truth } from './host';
import { agentText, type Trial } from './trial';

/** Short enough for some stalls to outlast it. */
const CANCEL_MS = 400;
const ignore = () => {};

/** Gives what sends a signal to the agent's process, once there is one. */
async function agentOf(trial: Trial, { open = false } = {}) {
  let pids: number[] = [];
  await trial.waitFor('the agent’s process', async ({ linked, state }) => {
    if (!linked && state.status !== 'starting') await trial.host.call('start');
    return (linked || !open) && (pids = trial.agentProcesses()).length > 0;
  });
  return (signal: NodeJS.Signals) => {
    for (const pid of pids) {
      try {
        process.kill(pid, signal);
      } catch {
        // Muster has ended it since.
      }
    }
  };
}

function lossIsNoticed(trial: Trial): Promise<Truth> {
  const { program, window } = trial.subject;
  return trial.waitFor('the loss to be noticed, with no request left open', ({ state, linked }) => {
    if (state.requests.length > 0) return false;
    if (window.way === 'ide') return state.status === 'unknown';
    const quiet = !state.inTurn && (state.queuePaused || state.queue.length === 0);
    return program ? quiet && !linked && state.status !== 'starting' : !state.inTurn;
  });
}

async function killAgent(trial: Trial): Promise<void> {
  const { wire, quit, restart } = trial.subject;
  if (quit) await quit();
  else if (wire) wire.cut();
  else (await agentOf(trial))('SIGKILL');
  await lossIsNoticed(trial);
  await restart?.();
  wire?.mend();
}

async function killHost(trial: Trial): Promise<void> {
  const { host, sessionId } = trial;
  trial.agentProcesses();
  // In the middle of a command, just after one was confirmed, or between two.
  const moment = trial.roll(3);
  const cutShort = moment === 0 && trial.step().catch(ignore);
  if (moment === 1) await trial.draft();
  else await trial.pause(15);
  await host.kill();
  await cutShort;
  trial.host = new Host();
  trial.hostWasKilled = true;
  await Promise.all([trial.noProcessIsLeft(), trial.open({ restores: true })]);

  const back = await trial.host.truth();
  assert.deepEqual([trial.sessionId, back.state.foreign, back.state.inTurn], [sessionId, false, false]);
  assert.ok(!host.late.has(sessionId), 'streamed text is stored within 250 ms');
  const due = host.due.get(sessionId) ?? '';
  assert.equal(agentText(back).slice(0, due.length), due, 'only the last 250 ms of text may be missing');
  trial.diary.push(`${due.length} of ${agentText(back).length} stored characters were due`);
}

async function killView(trial: Trial): Promise<void> {
  await trial.host.call('killView');
  await trial.step();
  await trial.pause(200);
  await trial.host.call('openView');
}

async function stall(trial: Trial): Promise<void> {
  const { wire } = trial.subject;
  const signal = wire ? undefined : await agentOf(trial);
  await trial.host.call('setLimits', { cancelMs: CANCEL_MS });
  wire?.stall();
  signal?.('SIGSTOP');
  await trial.send(trial.subject.prompts.short);
  await trial.draft();
  const stopped = trial.stop();
  // Another IDE keeps its question until it has been told to stop. Every other request is settled at once.
  if (trial.subject.window.way !== 'ide') await stopped;
  await trial.pause(700);
  wire?.mend();
  signal?.('SIGCONT');
  await stopped;
}

/** That shows only when something is written, as Stop always does. */
async function closeInput(trial: Trial): Promise<void> {
  trial.diary.push('its input');
  (await agentOf(trial, { open: true }))('SIGALRM');
  await trial.waitFor('a write to fail', async ({ linked }) => !linked || trial.host.call('chat', 'stop'));
}

async function halfClose(trial: Trial): Promise<void> {
  const { wire, window } = trial.subject;
  if (wire) wire.halfClose();
  // A terminal has no halves: it hangs up.
  else if (window.way === 'terminal') (await agentOf(trial, { open: true }))('SIGHUP');
  else if (trial.roll(2)) (await agentOf(trial, { open: true }))('SIGUSR2');
  else await closeInput(trial);
  await lossIsNoticed(trial);
  wire?.mend();
}

async function loseFolder(trial: Trial): Promise<void> {
  const { program, prompts } = trial.subject;
  const signal = program && (await agentOf(trial));
  removeFolder(trial.folder);
  await trial.pause(200);
  if (signal) {
    signal('SIGKILL');
    await lossIsNoticed(trial);
  }
  const text = await trial.send(prompts.short);
  if (signal) {
    const { state } = await trial.waitFor('the reason', ({ state }) => /folder/.test(state.banners.problem?.title));
    assert.ok(state.queuePaused && state.queue.some((prompt) => prompt.text === text));
  }
  mkdirSync(trial.folder);
}

export const FAULTS = {
  'the host is killed': killHost,
  'the agent is killed': killAgent,
  'the view is killed': killView,
  'the pipe stalls': stall,
  'the pipe is half closed': halfClose,
  'the folder is removed': loseFolder,
};
