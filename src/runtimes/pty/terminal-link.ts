import { setTimeout as sleep } from 'node:timers/promises';
import { Emitter, type Subscribe } from '../../core/lifecycle';
import { Failure } from '../../core/notice';
import type { Prompt } from '../../core/prompt';
import type { Answer } from '../../core/requests';
import type { Link, SessionContext, TerminalPort } from '../../core/runtime';
import type { Agent } from './hook-reports';
import { keyOf } from './keys';
import { promptText } from './prompt-text';
import { SHOW_TERMINAL, type AgentStatus } from './status';
import type { TerminalProcess } from './terminal-process';

/** Terminal UIs take an Enter within some 50 ms of a paste for part of it. */
const ENTER_DELAY_MS = 150;
/** That delay counts from when the UI has drawn the paste, since a busy one reads it late. Not every UI draws it. */
const DRAW_WAIT_MS = 500;
/** The delay starts again while it is still drawing, but a UI with an animation never stops. */
const MAX_DRAW_ROUNDS = 5;
/** An agent reports the end of a turn a moment before it takes input again, which its title then tells. */
const TITLE_WAIT_MS = 2000;
/** Terminal UIs take many seconds over a longer paste, so that goes by file. */
const MAX_PASTE_CHARS = 200_000;

/** Resolves to false if nothing happened in time. */
function next(subscribe: Subscribe<unknown>, timeoutMs: number): Promise<boolean> {
  return new Promise((resolve) => {
    const done = (happened: boolean) => {
      clearTimeout(timer);
      listening.dispose();
      resolve(happened);
    };
    const timer = setTimeout(done, timeoutMs, false);
    const listening = subscribe(() => done(true));
  });
}

export interface LinkParts {
  agent: Agent;
  context: SessionContext;
  status: AgentStatus;
  process: TerminalProcess;
  /** For files that a prompt refers to. */
  folder: string;
  /** The user or Muster has pressed Enter. */
  onSubmit(): void;
  cleanUp(): Promise<void>;
}

/** What Muster writes to an agent's terminal, and when it may. */
export class TerminalLink implements Link {
  readonly accepts = { image: true };
  readonly terminal: TerminalPort;
  private closing?: Promise<void>;
  /** The user's keys while a prompt is being typed, which would otherwise land inside it. */
  private held?: string[];

  constructor(private readonly parts: LinkParts) {
    const { process, agent, status } = parts;
    const exits = new Emitter();
    void process.exited.then(() => exits.fire());
    this.terminal = {
      attach: (show) => process.screen.attach(show),
      input: (data) => this.input(data),
      resize: (columns, rows) => process.resize({ columns, rows }),
      onExit: exits.on,
    };
    const titles = (agent.terminal.titles ?? []).map(({ match, means }) => ({
      pattern: new RegExp(match, 'u'),
      means,
    }));
    process.onTitle((title) => status.titled(titles.find(({ pattern }) => pattern.test(title))?.means));
  }

  async prompt(prompt: Prompt): Promise<void> {
    const { process, status, agent, context } = this.parts;
    if (status.title === 'working') await next(process.onTitle, TITLE_WAIT_MS);
    const text = await this.textOf(prompt);
    await process.screen.parsed();
    if (context.signal.aborted) throw new Failure(`${agent.name} has ended.`);
    if (status.obstacle) this.refuse(status.obstacle);
    this.held = [];
    try {
      this.type(text);
      await this.pasteDrawn();
      if (context.signal.aborted) throw new Failure(`${agent.name} has ended.`);
      if (status.obstacle) return this.leftInInput(text, status.obstacle);
      process.write('\r');
      this.parts.onSubmit();
      status.sent(prompt, text);
    } finally {
      const keys = this.held;
      this.held = undefined;
      for (const key of keys) this.input(key);
    }
  }

  async paste(prompt: Prompt): Promise<void> {
    const { status } = this.parts;
    const text = await this.textOf(prompt);
    if (status.isAsking) this.refuse('is asking something');
    this.type(text);
    status.pressed('text');
  }

  answer(requestId: string, answer: Answer): void {
    const verdict = answer.kind === 'choice' ? (answer.choiceId === 'allow' ? 'allow' : 'reject') : undefined;
    this.parts.status.dialogs.answer(requestId, verdict);
  }

  cancel(): void {
    const { process, status } = this.parts;
    // When no turn runs, Esc opens a menu or answers a start-up screen.
    if (status.isWorking || status.isAsking) process.write('\x1b');
    status.stopped();
  }

  close(): Promise<void> {
    const { process, status, cleanUp } = this.parts;
    status.dispose();
    return (this.closing ??= process.end().finally(cleanUp));
  }

  private input(data: string): void {
    // A tab may ask for these for its own use.
    if ((data === '\x1b[I' || data === '\x1b[O') && !this.parts.process.screen.wantsFocusReports) return;
    const key = keyOf(data);
    if (key && this.held) return void this.held.push(data);
    this.parts.process.write(data);
    if (key) this.parts.status.pressed(key);
    if (key === 'enter') this.parts.onSubmit();
  }

  /** Outside a bracketed paste, a line break or a tab is a key, which would submit a part or complete a word. */
  private async textOf(prompt: Prompt): Promise<string> {
    const { process, folder } = this.parts;
    await process.screen.parsed();
    const fits = (text: string) =>
      text.length <= MAX_PASTE_CHARS && (process.screen.takesPastes || !/[\n\t]/.test(text));
    return promptText(prompt, folder, fits);
  }

  private type(text: string): void {
    const { process } = this.parts;
    process.write(process.screen.takesPastes ? `\x1b[200~${text}\x1b[201~` : text);
  }

  private async pasteDrawn(): Promise<void> {
    const { process } = this.parts;
    await next(process.onOutput, DRAW_WAIT_MS);
    for (let round = 0; round < MAX_DRAW_ROUNDS; round++) {
      const drawing = next(process.onOutput, ENTER_DELAY_MS);
      await sleep(ENTER_DELAY_MS);
      if (!(await drawing)) break;
    }
    await process.screen.parsed();
  }

  private refuse(obstacle: string): never {
    const { status, agent } = this.parts;
    if (!status.isAsking && !status.isWorking) status.doubt();
    throw new Failure(`The prompt was not sent: ${agent.name} ${obstacle}.`, {
      detail: 'It stays in the queue.',
      actions: [SHOW_TERMINAL],
    });
  }

  /** It leaves the queue all the same, or it would arrive twice once the user submits it. */
  private leftInInput(text: string, obstacle: string): void {
    const { status, agent, context } = this.parts;
    if (!status.isAsking) status.pressed('text');
    const title = `The prompt was pasted but not submitted: ${agent.name} ${obstacle}.`;
    context.emit({ type: 'notice', notice: { severity: 'warning', title, output: text, actions: [SHOW_TERMINAL] } });
  }
}
