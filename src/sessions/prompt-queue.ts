import { randomUUID } from 'node:crypto';
import { Failure } from '../core/notice';
import { isBlank, MAX_PROMPT_CHARS, promptChars, type Prompt } from '../core/prompt';
import type { QueuedPrompt, SessionRecord } from '../core/state';
import type { StateCell } from './session-state';

/** More than a day's turns. The queue is stored as one text, and drawn whole. */
const MAX_QUEUED = 1000;
const MAX_QUEUE_CHARS = 100_000_000;

function checkQueueSize(queue: QueuedPrompt[]): void {
  if (queue.length <= MAX_QUEUED && queue.reduce((sum, prompt) => sum + promptChars(prompt), 0) <= MAX_QUEUE_CHARS)
    return;
  const [prompts, chars] = [MAX_QUEUED, MAX_QUEUE_CHARS].map((limit) => limit.toLocaleString('en'));
  throw new Failure('The queue is full.', { detail: `It may hold ${prompts} prompts or ${chars} characters.` });
}

export function checkPromptSize(prompt: Prompt): void {
  if (promptChars(prompt) <= MAX_PROMPT_CHARS) return;
  throw new Failure('This prompt is too large.', {
    detail: `With its attachments it may hold ${MAX_PROMPT_CHARS.toLocaleString('en')} characters.`,
  });
}

/** The queue of a session whose window has gone. */
export const queueLeftBehind = ({ queue, leavingId }: SessionRecord): Pick<SessionRecord, 'queue' | 'leavingId'> => ({
  queue: queue.map((prompt) => (prompt.id === leavingId ? { ...prompt, maybeSent: true } : prompt)),
  leavingId: undefined,
});

/** Every prompt waits here until the agent has it, so none is lost to a failure on the way. */
export class PromptQueue {
  /** Sent after the pause began: the user wants these to go, though not the older ones. */
  private readonly sentSincePause = new Set<string>();

  constructor(private readonly cell: StateCell) {}

  next(): QueuedPrompt | undefined {
    const { queue, queuePaused } = this.cell.value;
    return queuePaused ? queue.find(({ id }) => this.sentSincePause.has(id)) : queue[0];
  }

  get(id: string): QueuedPrompt {
    const prompt = this.cell.value.queue.find((queued) => queued.id === id);
    if (!prompt) throw new Failure('That prompt has already left the queue.');
    return prompt;
  }

  /** Gives its id. */
  add({ text, attachments }: Prompt): string {
    const prompt = { id: randomUUID(), text, ...(attachments?.length ? { attachments } : {}) };
    if (isBlank(prompt)) throw new Failure('The prompt is empty.');
    checkPromptSize(prompt);
    const { queue, queuePaused } = this.cell.value;
    const longer = queue.toSpliced(queuePaused ? this.sentSincePause.size : queue.length, 0, prompt);
    checkQueueSize(longer);
    this.set(longer);
    if (queuePaused) this.sentSincePause.add(prompt.id);
    return prompt.id;
  }

  edit(id: string, text: string): void {
    const edited = { ...this.get(id), text };
    checkPromptSize(edited);
    if (isBlank(edited)) return this.remove(id);
    const queue = this.cell.value.queue.map((prompt) => (prompt.id === id ? edited : prompt));
    checkQueueSize(queue);
    this.set(queue);
  }

  move(id: string, position: number): void {
    this.set(this.without(id).toSpliced(Math.max(0, position), 0, this.get(id)));
  }

  remove(id: string): void {
    this.sentSincePause.delete(id);
    this.set(this.without(id));
  }

  setPaused(paused: boolean): void {
    this.sentSincePause.clear();
    this.set(this.cell.value.queue, paused);
  }

  private without(id: string): QueuedPrompt[] {
    return this.cell.value.queue.filter((prompt) => prompt.id !== id);
  }

  private set(queue: QueuedPrompt[], paused = this.cell.value.queuePaused): void {
    this.cell.update({ queue, queuePaused: paused && queue.length > 0 });
  }
}
