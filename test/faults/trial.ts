// One seeded trial: a user at work in a session, and what must hold for them after any fault.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { outline } from '../../src/core/outline';
import { plainChoice } from '../../src/core/requests';
import { descendantsOf } from '../support/processes';
import { isRunning } from '../support/running';
import { tempFolder } from '../support/temp';
import { until } from '../support/until';
import { Host, type Truth } from './host';
import type { Subject } from './subjects';

/** Only a hang takes this long, also at the lowest priority on a busy machine. */
const PATIENCE_MS = 40_000;
const ignore = () => {};

export const agentText = ({ items }: Pick<Truth, 'items'>) =>
  items.flatMap((item) => (item.kind === 'agent' ? item.text : [])).join('');

export class Trial {
  readonly folder = tempFolder();
  /** What happened, for the report of a failure. */
  readonly diary: string[] = [];
  sessionId = '';
  hostWasKilled = false;
  private readonly dice: number[];
  /** Each prompt, and whether the host has confirmed that it has it. */
  private readonly prompts = new Map<string, boolean>();
  /** What the draft may be: the last that was confirmed, and those after it. */
  private drafts: { text?: string }[] = [{}];
  private stoppedAnAsker = false;
  private readonly processes = new Set<number>();

  constructor(
    readonly subject: Subject,
    public host: Host,
    seed: number,
    readonly home = tempFolder(subject.files),
  ) {
    this.dice = fc.sample(fc.noBias(fc.nat(1e6)), { seed, numRuns: 100 });
  }

  roll(sides: number): number {
    return this.dice.pop() % sides;
  }

  async open({ restores = false } = {}): Promise<void> {
    const { home, folder } = this;
    this.sessionId = await this.host.call('open', { ...this.subject.window, home, folder, restores });
    await this.host.call('openView');
  }

  /** Something that a user does. */
  async step(): Promise<void> {
    const { short, endless, asking = endless } = this.subject.prompts;
    const steps = {
      short: () => this.send(short),
      endless: () => this.send(endless),
      asking: () => this.send(asking),
      draft: () => this.draft(),
      allow: () => this.allow(),
      stop: () => this.stop(),
      hide: () => this.host.call('hideView'),
    };
    const [name, run] = Object.entries(steps)[this.roll(Object.keys(steps).length)];
    this.diary.push(name);
    await run();
  }

  /** The random point. It is a time, so a seed fixes what is done and only roughly where that lands. */
  async pause(mostMs: number): Promise<void> {
    const ms = this.roll(mostMs);
    this.diary.push(`${ms} ms`);
    await sleep(ms);
  }

  async send(words: string): Promise<string> {
    const text = `${words} p${this.prompts.size}.`;
    this.prompts.set(text, false);
    await this.changeDraft(undefined, this.host.call('chat', 'send', { text }));
    this.prompts.set(text, true);
    return text;
  }

  draft(): Promise<void> {
    const text = `Draft ${this.diary.length}`;
    return this.changeDraft(text, this.host.call('chat', 'saveDraft', { text }));
  }

  /** Only when its button shows. An IDE that is not there refuses. */
  async stop(): Promise<void> {
    const { items, state } = await this.host.truth();
    if (state.status !== 'working' && state.status !== 'waiting') return;
    const { asking } = this.subject.prompts;
    this.stoppedAnAsker ||= state.status === 'working' && items[state.turn]?.text?.startsWith(asking);
    await this.host.call('chat', 'stop').catch(ignore);
  }

  waitFor(what: string, holds: (truth: Truth) => unknown): Promise<Truth> {
    const probe = async () => {
      const truth = await this.host.truth();
      return Boolean(await holds(truth)) && truth;
    };
    return until(what, probe, PATIENCE_MS);
  }

  /** Notes all that runs below the host, and gives the ids of the agent's own processes. */
  agentProcesses(): number[] {
    const rows = descendantsOf(this.host.process.pid).filter(({ command }) => !command.includes('watchdog.js'));
    for (const { pid } of rows) this.processes.add(pid);
    const agents = rows.filter(({ parent }) => parent === this.host.process.pid);
    return agents.filter(({ command }) => command.includes(this.subject.program)).map(({ pid }) => pid);
  }

  noProcessIsLeft(): Promise<unknown> {
    return until('every process to end', () => ![...this.processes].some(isRunning), PATIENCE_MS);
  }

  /** Does what a user would to get a session that is ready, checks that nothing was lost, and sends one more prompt. */
  async recover(): Promise<void> {
    this.diary.push('recover');
    await this.host.call('showView');
    const settled = await this.settle();
    assert.ok(
      this.drafts.some(({ text }) => text === settled.state.draft?.text),
      `the draft is one of ${JSON.stringify(this.drafts)}`,
    );
    await this.checkPrompts(settled);
    const text = await this.send(this.subject.prompts.short);
    await this.waitFor('the reply to the next prompt', ({ items, state }) => {
      const at = items.findIndex((item) => item.kind === 'user' && item.text === text);
      return at >= 0 && agentText({ items: items.slice(at) }).includes(this.subject.reply) && state.status === 'idle';
    });
    await this.checkPrompts(await this.waitFor('the view to show what the host has', (truth) => this.viewShows(truth)));
  }

  async close(): Promise<void> {
    this.agentProcesses();
    await this.host.call('close');
    await this.noProcessIsLeft();
  }

  private async changeDraft(text: string | undefined, confirmed: Promise<unknown>): Promise<void> {
    const draft = { text };
    this.drafts.push(draft);
    await confirmed;
    this.drafts = this.drafts.slice(this.drafts.indexOf(draft));
  }

  private async allow(): Promise<void> {
    const [request] = (await this.host.truth()).state.requests;
    const choice = request?.kind === 'permission' && plainChoice(request, 'allow');
    if (choice) await this.host.call('chat', 'answer', request.id, { kind: 'choice', choiceId: choice.id });
  }

  private async settle(): Promise<Truth> {
    const { way } = this.subject.window;
    if (way === 'ide') await this.host.call('start');
    return this.waitFor('Stop to settle the turn and its requests', async ({ state }) => {
      const { status, inTurn, queue, queuePaused } = state;
      // A terminal that has not said that it is ready gets no prompt, so the user closes it.
      // So too if Esc overtook a question: the scripted UI then asks it after it has reported the end of the turn.
      if (way === 'terminal' && (status === 'unknown' || this.stoppedAnAsker)) await this.host.call('disconnect');
      else await this.stop();
      const ready = status === 'idle' || status === 'failed' || (way === 'terminal' && status === 'stopped');
      return ready && !inTurn && (queuePaused || queue.length === 0) && (await this.nothingIsOnItsWay(queue));
    });
  }

  /** The queue refuses a change while a prompt is being handed over. */
  private async nothingIsOnItsWay([first]: Truth['state']['queue']): Promise<boolean> {
    if (!first) return true;
    const moved = await this.host.call('chat', 'moveQueued', first.id, 0).then(() => true, ignore);
    return Boolean(moved) && !(await this.host.truth()).state.inTurn;
  }

  private async checkPrompts({ items, state }: Truth): Promise<void> {
    const received = await this.subject.received(this.folder);
    const said = items.map((item) => (item.kind === 'user' ? item.text : item.kind === 'notice' && item.output));
    for (const [text, confirmed] of this.prompts) {
      const [shown, queued] = [said, state.queue.map((prompt) => prompt.text)].map(
        (texts) => texts.filter((one) => one === text).length,
      );
      assert.ok(shown + queued > 0 || !confirmed, `"${text}" is not lost`);
      // Another IDE's chat is read back, so it shows a prompt that Muster kept because it saw no confirmation.
      const copies = this.subject.window.way === 'ide' ? Math.max(shown, queued) : shown + queued;
      assert.ok(copies <= 1, `"${text}" is there once`);
      const times = received.filter((one) => one.includes(text)).length;
      assert.ok(times <= 1, `the agent got "${text}" at most once`);
      const unmarked = state.queue.some((prompt) => prompt.text === text && !prompt.maybeSent);
      assert.ok(!(this.hostWasKilled && times && unmarked), `"${text}", which the agent has, does not wait as unsent`);
    }
  }

  private viewShows({ items, state }: Truth): boolean {
    const { view } = this.host;
    return (
      view.total === items.length &&
      isDeepStrictEqual({ ...view.state, draft: undefined }, { ...state, draft: undefined }) &&
      [...view.items].every(([index, item]) =>
        isDeepStrictEqual(item, JSON.parse(JSON.stringify(outline(items[index])))),
      )
    );
  }
}
