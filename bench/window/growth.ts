// What a window costs once it holds so many sessions, and its chat so many steps.
import { setTimeout as sleep } from 'node:timers/promises';
import { newChat, type Chat } from '../../test/support/chat';
import type { Workbench } from '../../test/support/workbench';
import { residentMB } from '../figures';
import { cpuSample, ENDLESS } from './many-sessions';

const STEPS_PER_TURN = 100;
const CLOSING_MS = 2000;

export type Costs = Awaited<ReturnType<typeof costsOf>>;

async function work(chat: Chat, steps: number): Promise<void> {
  for (let done = 0; done < steps; done += STEPS_PER_TURN) {
    await chat.send(`work n${done} ${STEPS_PER_TURN}`);
    await chat.paragraphs(`finished n${done}`).waitFor();
    await chat.status('idle').waitFor();
  }
}

async function browserHeapMB({ browser, page }: Workbench): Promise<number> {
  const debug = await browser.newCDPSession(page);
  await debug.send('HeapProfiler.collectGarbage');
  return (await debug.send('Runtime.getHeapUsage')).usedSize / 1e6;
}

/** Every session has a tab, and the last is in view. Time per update is the CPU for a stream of a fixed rate. */
export async function costsOf(workbench: Workbench, { sessions, steps }: { sessions: number; steps: number }) {
  for (let others = sessions - 1; others > 0; others--) await work(await newChat(workbench), STEPS_PER_TURN);
  const chat = await newChat(workbench);
  await work(chat, steps);
  await chat.send(ENDLESS);
  const streamCpuMs = await cpuSample(workbench);
  const hostMB = residentMB(workbench.extensionHosts()[0]!);
  const viewMB = await browserHeapMB(workbench);
  await workbench.runCommand('View: Close Other Editors in Group');
  await sleep(CLOSING_MS);
  return {
    hostMB,
    viewMB,
    viewWithOneTabMB: await browserHeapMB(workbench),
    streamCpuMs,
  };
}
