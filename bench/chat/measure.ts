// Times one chat client from the outside: from the Enter key to what is on the screen.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame } from 'playwright-core';
import { openWorkbench } from '../../test/support/workbench';
import { cpuMs } from '../figures';
import { type AgentCommand, type Client, type ClientName, clients } from './clients';

/** Five seconds of a fast model. */
const STREAM = { chunks: 300, perSecond: 60 };
const STREAM_MS = (STREAM.chunks / STREAM.perSecond) * 1000;
const BURST_CHUNKS = 2000;
const WORK_STEPS = 100;
/** Lets what the last turn set off end before the next is timed. */
const BETWEEN_TURNS_MS = 1500;
/** Lets the workbench finish starting its built-in extensions. */
const SETTLE_MS = 4000;

export interface Conditions {
  agent: AgentCommand;
  scale: number;
  limitSeconds: number;
  /** Saves a screenshot of every turn in test-results/. */
  shots: boolean;
}

interface Timing {
  ms: number;
  freezeMs: number;
}
type Turn = (workload: string, ...sizes: number[]) => Promise<Timing & { cpuMs: number }>;
type TimedPage = typeof globalThis & { turn: Promise<Timing> };

/** Runs in the chat's page: from the Enter key until the marker stands in a paragraph and a frame has followed. */
function watchTurn(marker: string): void {
  const paragraphs = document.getElementsByTagName('p');
  const arrived = () => {
    for (let i = paragraphs.length - 1, left = 200; i >= 0 && left--; i--) {
      if (paragraphs[i]!.textContent.includes(marker)) return paragraphs[i]!.getClientRects().length > 0;
    }
    return false;
  };
  (globalThis as TimedPage).turn = new Promise((done) => {
    const watch = () => {
      const start = performance.now();
      let [last, freezeMs, seen] = [start, 0, false];
      const frame = () => {
        const now = performance.now();
        freezeMs = Math.max(freezeMs, now - last);
        last = now;
        if (seen) return done({ ms: now - start, freezeMs });
        seen = arrived();
        requestAnimationFrame(frame);
      };
      requestAnimationFrame(frame);
    };
    addEventListener('keydown', watch, { capture: true, once: true });
  });
}

async function inFreshChat<T>(
  name: ClientName,
  conditions: Conditions,
  work: (turn: Turn, frame: Frame) => Promise<T>,
) {
  const client: Client = clients[name];
  const settings = client.settings(conditions.agent);
  const workbench = await openWorkbench({ vsix: client.extension(), settings, builtIns: 'all' });
  try {
    await client.openChat(workbench);
    const frame = await workbench.frameWith(client.composer);
    let turns = 0;
    const turn: Turn = async (workload, ...sizes) => {
      const tag = `t${++turns}`;
      await sleep(BETWEEN_TURNS_MS);
      await frame.locator(client.composer).click();
      await workbench.page.keyboard.insertText([workload, tag, ...sizes].join(' '));
      await frame.evaluate(watchTurn, `finished ${tag}`);
      const cpuBefore = cpuMs();
      await workbench.page.keyboard.press('Enter');
      const overLimit = sleep(conditions.limitSeconds * 1000, undefined, { ref: false });
      const timing = await Promise.race([frame.evaluate(() => (globalThis as TimedPage).turn), overLimit]);
      const cpu = cpuMs() - cpuBefore;
      if (conditions.shots || !timing) await workbench.screenshot(`bench-${name}-${workload}-${tag}`);
      if (!timing) throw new Error(`${name}: "${workload}" did not finish in ${conditions.limitSeconds} s`);
      return { ...timing, cpuMs: cpu };
    };
    await turn('say');
    await sleep(SETTLE_MS);
    return await work(turn, frame);
  } finally {
    await workbench.close();
  }
}

export type Figures = Awaited<ReturnType<typeof measure>>;

export async function measure(name: ClientName, conditions: Conditions) {
  const scaled = (size: number) => Math.round(size * conditions.scale);
  const answer = await inFreshChat(name, conditions, async (turn) => {
    const paced = await turn('paced', STREAM.chunks, STREAM.perSecond);
    const burst = await turn('burst', scaled(BURST_CHUNKS));
    return {
      streamCpuMs: paced.cpuMs,
      streamLagMs: paced.ms - STREAM_MS,
      burstMs: burst.ms,
      burstFreezeMs: burst.freezeMs,
    };
  });
  const longChat = await inFreshChat(name, conditions, async (turn, frame) => {
    const work = await turn('work', scaled(WORK_STEPS));
    const elements = await frame.evaluate(() => document.querySelectorAll('*').length);
    const paced = await turn('paced', STREAM.chunks, STREAM.perSecond);
    const reply = await turn('say');
    return {
      workMs: work.ms,
      workFreezeMs: work.freezeMs,
      lateStreamCpuMs: paced.cpuMs,
      lateStreamLagMs: paced.ms - STREAM_MS,
      lateReplyMs: reply.ms,
      elements,
    };
  });
  return { ...answer, ...longChat };
}
