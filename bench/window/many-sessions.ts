// What sessions cost beside the one in view: while they stream, and while they rest.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Chat, newChat } from '../../test/support/chat';
import type { Workbench } from '../../test/support/workbench';
import { cpuMs, median } from '../figures';

const SESSIONS = 10;
const SAMPLE_MS = 5000;
const KEYS = 40;
/** A fast model that goes on until it is stopped. */
export const ENDLESS = 'paced endless 100000 60';

const agentsOf = (workbench: Workbench) =>
  workbench.processes().filter(({ command }) => command.includes('load-agent.js'));

/** CPU time of the browser, VS Code and Muster over a few seconds, once things have settled. */
export async function cpuSample(workbench: Workbench): Promise<number> {
  await workbench.page.locator('.part.statusbar').focus(); // A blinking caret is no cost of Muster's.
  await sleep(SAMPLE_MS);
  return nextSample(workbench);
}

async function nextSample(workbench: Workbench): Promise<number> {
  const agents = agentsOf(workbench).map(({ pid }) => pid);
  const before = cpuMs(agents);
  await sleep(SAMPLE_MS);
  return cpuMs(agents) - before;
}

/** The first sample may hold the browser's collection of what opening the pages left. The median of three more does not. */
async function streamingCpuMs(workbench: Workbench, inView: Chat) {
  const first = await cpuSample(workbench);
  if (await inView.button('Scroll to the End').count()) throw new Error('The chat in view has stopped following.');
  return {
    first,
    later: median([await nextSample(workbench), await nextSample(workbench), await nextSample(workbench)]),
  };
}

/** From a key's own time stamp until the frame that shows it has been drawn. */
async function keyMs({ page }: Workbench, chat: Chat): Promise<number> {
  await chat.composer.click();
  await chat.frame.evaluate(`{
    window.keyTimes = [];
    onkeydown = ({ timeStamp }) => requestAnimationFrame(() => setTimeout(() => keyTimes.push(performance.now() - timeStamp)));
  }`);
  await page.keyboard.type('k'.repeat(KEYS), { delay: 73 });
  await chat.composer.fill('');
  return median(await chat.frame.evaluate<number[]>('keyTimes'));
}

async function streaming(workbench: Workbench): Promise<Chat> {
  const chat = await newChat(workbench);
  await chat.send(ENDLESS);
  await chat.status('working').waitFor();
  return chat;
}

export async function manySessions(workbench: Workbench) {
  const first = await streaming(workbench);
  const chats = [first];
  await keyMs(workbench, first); // Warms the page up.
  const keyWithOneMs = await keyMs(workbench, first);
  const oneCpuMs = await streamingCpuMs(workbench, first);
  while (chats.length < SESSIONS) chats.push(await streaming(workbench));
  const inView = chats.at(-1)!;
  const tenCpuMs = await streamingCpuMs(workbench, inView);
  const keyWhileStreamingMs = await keyMs(workbench, inView);
  const agentProcesses = agentsOf(workbench).length;
  // A hidden page takes no clicks, but still runs what it is handed.
  for (const { frame } of chats) await frame.evaluate(`document.querySelector('[aria-label="Stop"]').click()`);
  await inView.status('idle').waitFor();
  await sleep(SAMPLE_MS);
  const keyAtRestMs = await keyMs(workbench, inView);
  return { oneCpuMs, tenCpuMs, keyAtRestMs, keyWithOneMs, keyWhileStreamingMs, agentProcesses };
}
