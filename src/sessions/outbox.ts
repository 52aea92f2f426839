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
  failed(error: unknown): void;
}

/** Takes queued prompts to the agent, in order, each once, and only when it can take one. */
export class Outbox {
  private readonly queue: PromptQueue;
  private running = false;
  /** The prompt that is on its way to the agent, and can no longer be changed. */
  private leaving?: string;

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

  /** Some prompt goes as soon as the agent is free. In a paused queue, only one sent since the pause does. */
  get hasNext(): boolean {
    return this.queue.next() !== undefined;
  }

  add(prompt: Prompt): void {
    this.ports.checkOwned();
    this.queue.add(prompt);
    void this.run();
  }

  edit(id: string, text: string): void {
    this.queue.edit(this.changeable(id).id, text);
  }

  move(id: string, position: number): void {
    this.queue.move(this.changeable(id).id, position);
  }

  remove(id: string): void {
    this.queue.remove(this.changeable(id).id);
  }

  pause(): void {
    this.queue.setPaused(true);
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
      const steered = await link.steer?.(prompt);
      if (!steered) this.queue.move(id, 0);
      return steered;
    });
  }

  async paste(id: string): Promise<void> {
    const { link } = this.connection;
    if (!link?.paste) throw new Failure(`${this.cell.value.providerName} has no input to paste into.`);
    await this.handOver(this.changeable(id), async (prompt) => link.paste?.(prompt));
  }

  /** For an agent that is given its first prompt at launch. */
  take(): Prompt | undefined {
    const queued = this.queue.next();
    if (!queued) return undefined;
    const prompt = this.outgoing(queued);
    this.sent(queued, prompt);
    return prompt;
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

  private async run(): Promise<void> {
    if (this.running) return;
    this.running = true;
    try {
      while (this.queue.next() && !this.leaving) {
        const { link } = this.connection;
        if (!link) await this.connection.open();
        else if (this.agentIsFree) await this.startTurn(link);
        else break;
      }
    } catch (error) {
      this.pause();
      if (!(error instanceof Abandoned)) this.ports.failed(error);
    } finally {
      this.running = false;
    }
  }

  private async startTurn(link: Link): Promise<void> {
    await this.ports.beforeTurn();
    const queued = this.queue.next();
    const stillReady = !this.leaving && link === this.connection.link && this.agentIsFree;
    if (queued && stillReady) await this.handOver(queued, (prompt) => link.prompt(prompt));
  }

  /** The prompt leaves the queue only once `give` has neither failed nor answered false. */
  private async handOver(queued: QueuedPrompt, give: (prompt: Prompt) => Promise<boolean | void>): Promise<void> {
    this.leaving = queued.id;
    try {
      const prompt = this.outgoing(queued);
      if ((await give(prompt)) !== false) this.sent(queued, prompt);
    } finally {
      this.leaving = undefined;
      void this.run();
    }
  }

  private outgoing({ text, attachments }: QueuedPrompt): Prompt {
    // A slash command is one only at the very start of a prompt, so the preamble waits for the next.
    const preamble = text.startsWith('/') ? undefined : this.cell.value.preamble;
    return { text, ...(attachments && { attachments }), ...(preamble && { preamble }) };
  }

  private sent(queued: QueuedPrompt, { preamble }: Prompt): void {
    this.queue.remove(queued.id);
    if (preamble === this.cell.value.preamble) this.cell.update({ preamble: undefined });
  }

  private changeable(id: string): QueuedPrompt {
    this.ports.checkOwned();
    if (this.leaving) throw new Failure('A prompt is on its way to the agent. Try again in a moment.');
    return this.queue.get(id);
  }
}
