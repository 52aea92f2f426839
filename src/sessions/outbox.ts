import type { StopReason } from '../core/events';
import { Failure } from '../core/notice';
import type { Prompt } from '../core/prompt';
import type { Link } from '../core/runtime';
import type { QueuedPrompt } from '../core/state';
import { Abandoned, type Connection } from './connection';
import { PromptQueue } from './prompt-queue';
import type { StateCell } from './session-state';

export interface OutboxPorts {
  /** Throws if this window may not change the session. */
  checkOwned(): void;
  beforeTurn(): Promise<void>;
  /** Resolves once `leavingId` is stored. */
  leavingStored(): Promise<void>;
  failed(error: unknown): void;
}

interface Leaving {
  id: string;
  prompt: Prompt;
  /** It goes with the agent's launch, so the link's opening settles it. */
  atLaunch?: boolean;
}

/** Letting go of a link has paused the queue already. A prompt sent since then opens the next. */
function unlessAbandoned(error: unknown): void {
  if (!(error instanceof Abandoned)) throw error;
}

/** Takes queued prompts to the agent, in order, each once, and only when it can take one. */
export class Outbox {
  private readonly queue: PromptQueue;
  private running = false;
  /** The prompt that is on its way to the agent, and can no longer be changed. */
  private leaving?: Leaving;
  /** The user has stopped the running turn, or the one that is about to begin. */
  private stopping = false;

  constructor(
    private readonly cell: StateCell,
    private readonly connection: Connection,
    private readonly ports: OutboxPorts,
  ) {
    this.queue = new PromptQueue(cell);
    cell.onChange(({ keys }) => {
      // Not from inside the event that ended the turn: its observers go first.
      if (keys.includes('status') && connection.link && this.agentIsFree) queueMicrotask(() => void this.run());
    });
  }

  /** A prompt is being prepared or handed over. */
  get busy(): boolean {
    return this.running || this.leaving !== undefined;
  }

  /** Some prompt goes as soon as the agent is free. In a paused queue, only one sent since the pause does. */
  get hasNext(): boolean {
    return this.queue.next() !== undefined;
  }

  add(prompt: Prompt): void {
    this.ports.checkOwned();
    void this.run(this.queue.add(prompt));
  }

  edit(id: string, text: string): void {
    this.queue.edit(this.changeable(id).id, text);
  }

  move(id: string, position: number): void {
    this.queue.move(this.changeable(id).id, position);
  }

  remove(id: string): QueuedPrompt {
    const prompt = this.changeable(id);
    this.queue.remove(id);
    return prompt;
  }

  pause(): void {
    this.queue.setPaused(true);
  }

  async stop(): Promise<void> {
    this.pause();
    this.stopping = true;
    await this.connection.link?.cancel?.();
  }

  /** Stop has paused the queue already, and what was sent since then is meant to go. */
  turnEnded(reason: StopReason): void {
    if (reason !== 'end_turn' && !(reason === 'cancelled' && this.stopping)) this.pause();
    this.stopping = false;
  }

  /** A prompt leaves the queue in the step in which the transcript gets it, so no save holds it twice or not at all. */
  arrived(prompt: Prompt): void {
    if (prompt === this.leaving?.prompt) this.sent(this.leaving);
  }

  linkOpened(): void {
    if (!this.leaving?.atLaunch) return;
    this.sent(this.leaving);
    this.leaving = undefined;
    void this.run();
  }

  linkGone(): void {
    if (!this.leaving?.atLaunch) return;
    this.leaving = undefined;
    this.announce();
  }

  resume(): void {
    this.ports.checkOwned();
    this.queue.setPaused(false);
    void this.run();
  }

  /** If the turn turns out to be over, the prompt goes next, as an ordinary one. */
  async steer(id: string): Promise<void> {
    const { link } = this.connection;
    if (!link?.steer) throw new Failure(`${this.cell.value.providerName} cannot take a prompt during a turn.`);
    await this.handOver(this.changeable(id), async (prompt) => {
      const steered = (await this.stillOpen(link)) && (await link.steer?.(prompt));
      if (!steered) this.queue.move(id, 0);
      return steered;
    });
  }

  async paste(id: string): Promise<void> {
    const { link } = this.connection;
    if (!link?.paste) throw new Failure(`${this.cell.value.providerName} has no input to paste into.`);
    await this.handOver(this.changeable(id), async (prompt) => (await this.stillOpen(link)) && link.paste?.(prompt));
  }

  /** For an agent that is given its first prompt at launch. */
  take(): Prompt | undefined {
    const queued = this.queue.next();
    if (!queued || this.leaving) return undefined;
    this.leaving = { id: queued.id, prompt: this.outgoing(queued), atLaunch: true };
    this.announce(queued);
    return this.leaving.prompt;
  }

  takePreamble(): string | undefined {
    const { preamble } = this.cell.value;
    this.cell.update({ preamble: undefined });
    return preamble;
  }

  private get agentIsFree(): boolean {
    const { status } = this.cell.value;
    return status === 'idle' || status === 'failed';
  }

  private async run(justAdded?: string): Promise<void> {
    if (this.running) return;
    this.running = true;
    try {
      while (this.queue.next() && !this.leaving) {
        const { link } = this.connection;
        if (!link) await this.connection.open().catch(unlessAbandoned);
        else if (this.agentIsFree) await this.startTurn(link, justAdded);
        else break;
        justAdded = undefined;
      }
    } catch (error) {
      this.pause();
      this.ports.failed(error);
    } finally {
      this.running = false;
      if (!this.leaving) this.announce();
    }
  }

  private async startTurn(link: Link, justAdded?: string): Promise<void> {
    this.announce(this.queue.next());
    // A prompt that leaves at once is never stored without its mark, so it need not wait for the disk.
    const mustBeMarked = this.cell.value.leavingId !== justAdded;
    await Promise.all([mustBeMarked && this.ports.leavingStored(), this.ports.beforeTurn()]);
    const queued = this.queue.next();
    const stillReady = !this.leaving && link === this.connection.link && this.agentIsFree;
    if (!queued || queued.id !== this.cell.value.leavingId || !stillReady) return;
    this.stopping = false;
    try {
      await this.handOver(queued, (prompt) => link.prompt(prompt));
      // A Stop that came while the prompt was on its way found no turn to end.
      if (this.stopping && this.cell.value.inTurn && link === this.connection.link) await link.cancel?.();
    } catch (error) {
      if (link === this.connection.link) throw error;
    }
  }

  /** The prompt leaves the queue only once `give` has neither failed nor answered false. */
  private async handOver(queued: QueuedPrompt, give: (prompt: Prompt) => Promise<boolean | void>): Promise<void> {
    const leaving = (this.leaving = { id: queued.id, prompt: this.outgoing(queued) });
    this.announce(queued);
    try {
      if ((await give(leaving.prompt)) !== false) this.sent(leaving);
    } finally {
      this.leaving = undefined;
      void this.run();
    }
  }

  /** Should the window end before the prompt's arrival is stored, the next one knows which prompt is in doubt. */
  private announce(prompt?: QueuedPrompt): void {
    if (!this.cell.value.foreign) this.cell.update({ leavingId: prompt?.id });
  }

  private async stillOpen(link: Link): Promise<boolean> {
    await this.ports.leavingStored();
    return link === this.connection.link;
  }

  private outgoing({ text, attachments }: QueuedPrompt): Prompt {
    // A slash command is one only at the very start of a prompt, so the preamble waits for the next.
    const preamble = text.startsWith('/') ? undefined : this.cell.value.preamble;
    return { text, ...(attachments && { attachments }), ...(preamble && { preamble }) };
  }

  private sent({ id, prompt }: Leaving): void {
    if (!this.cell.value.queue.some((queued) => queued.id === id)) return;
    this.queue.remove(id);
    this.announce();
    if (prompt.preamble === this.cell.value.preamble) this.cell.update({ preamble: undefined });
  }

  private changeable(id: string): QueuedPrompt {
    this.ports.checkOwned();
    if (this.leaving) throw new Failure('A prompt is on its way to the agent. Try again in a moment.');
    return this.queue.get(id);
  }
}
