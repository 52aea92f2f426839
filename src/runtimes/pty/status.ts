import type { TerminalSpec } from '../../catalog/terminal-schema';
import type { SessionEvent, StopReason } from '../../core/events';
import type { Action, Notice } from '../../core/notice';
import type { Prompt } from '../../core/prompt';
import type { Key } from './keys';
import { OpenDialogs, type Dialog } from './open-dialogs';

export type TitleMeaning = NonNullable<TerminalSpec['titles']>[number]['means'];

type Activity = 'idle' | 'working' | 'failed' | 'unknown';

/** A title changes a moment before or after the hook of the same event, and the hook says more. */
const TITLE_WAIT_MS = 600;
/** An agent that reports what a key did has done so by then. */
const KEY_WAIT_MS = 2000;
/** The same for a prompt from Muster, which may be long, or a slash command that starts no turn. */
const PROMPT_WAIT_MS = 5000;
/** So much of a prompt's start tells it from another. */
const ECHO_CHARS = 40;

const UNKNOWN_BANNER = 'terminal-unknown';
export const SHOW_TERMINAL: Action = { label: 'Show Terminal', name: 'show-terminal' };

const squeezed = (text: string) => text.replace(/\s/g, '');

export interface StatusPorts {
  name: string;
  /** It reports the start of a turn, and not only the end. */
  reportsStart: boolean;
  emit(event: SessionEvent): void;
}

/**
 * A terminal agent's status. Only hooks and declared titles make it idle, working or waiting.
 * The user's keys can only take knowledge away: after one that the agent does not account for, the status is unknown.
 */
export class AgentStatus {
  readonly dialogs: OpenDialogs;
  title?: TitleMeaning;
  private activity: Activity = 'unknown';
  private inTurn = false;
  /** A hook, and not just a title, has reported the running turn. */
  private hookedTurn = false;
  /** The first key of what the user has typed and not submitted. */
  private draft?: Key;
  /** Enter, or an interrupt, that no report has followed yet. */
  private entered = false;
  private interrupted = false;
  /** A prompt from Muster, which its hook will repeat. */
  private echo?: string;
  /** The agent has yet to start on the prompt in its arguments. */
  private launching = false;
  private timer?: NodeJS.Timeout;

  constructor(private readonly ports: StatusPorts) {
    this.dialogs = new OpenDialogs(ports.emit);
    this.set('unknown');
  }

  get isAsking(): boolean {
    return this.dialogs.all.length > 0 || this.title === 'needsApproval';
  }

  get isWorking(): boolean {
    return this.activity === 'working';
  }

  /** Why a prompt cannot be typed now. */
  get obstacle(): string | undefined {
    if (this.isAsking) return 'is asking something';
    if (this.activity === 'working') return 'is working';
    if (this.activity === 'unknown') return 'has not reported that it is ready';
    return this.draft || this.entered ? 'may have text that you typed in its input' : undefined;
  }

  /** Muster has submitted a prompt, as `text`. */
  sent(prompt: Prompt, text: string, { atLaunch = false } = {}): void {
    this.ports.emit({ type: 'prompt', prompt });
    this.inTurn = true;
    this.echo = squeezed(text).slice(0, ECHO_CHARS);
    this.launching = atLaunch;
    if (atLaunch || !this.ports.reportsStart) return this.set('unknown');
    this.set('working');
    this.later(PROMPT_WAIT_MS, () => {
      const title = `${this.ports.name} has not confirmed this prompt.`;
      const notice: Notice = { severity: 'warning', title, detail: 'It may still be in its input.' };
      if (text.startsWith('/')) this.endTurn('end_turn');
      // The turn stays open, for a hook that is late or an Enter that the user adds.
      else this.ports.emit({ type: 'notice', notice });
      this.doubt();
    });
  }

  /** The agent has taken a prompt. For one that the user typed, `prepare` runs before its turn begins. */
  async prompted(text: string | undefined, prepare: () => Promise<void>): Promise<void> {
    const isEcho = this.echo !== undefined && (text === undefined || squeezed(text).includes(this.echo));
    const steered = this.inTurn && this.isWorking && this.echo === undefined && this.hookedTurn;
    const unconfirmed = this.echo !== undefined && !this.isWorking && !this.launching;
    this.echo = undefined;
    if (!isEcho) {
      this.draft = undefined;
      if (!steered && (this.hookedTurn || unconfirmed)) this.endTurn('cancelled');
    }
    this.dialogs.drop();
    this.working();
    if (isEcho) return;
    if (!steered) await prepare();
    if (text !== undefined) this.ports.emit({ type: 'prompt', prompt: { text }, steered });
  }

  working(): void {
    this.dialogs.drop((dialog) => dialog.touched || !dialog.toolId);
    this.heard();
    this.inTurn = this.hookedTurn = true;
    this.set('working');
  }

  /** It says nothing of the turn: a tool also ends because it was interrupted, or in the background. */
  toolEnded(toolId?: string): void {
    this.dialogs.drop((dialog) => dialog.toolId === toolId);
    if (this.inTurn && !this.interrupted) this.working();
  }

  asks(dialog: Dialog, { inBackground = false } = {}): void {
    // Some agents report one dialog twice, the second time with no detail.
    if (!dialog.toolId && this.dialogs.all.some(({ touched }) => !touched)) return dialog.release?.();
    if (!inBackground) this.working();
    this.dialogs.add(dialog);
  }

  /** A hook that waited for an answer was ended by the agent. */
  withdrawn(dialog: Dialog): void {
    if (this.dialogs.drop((open) => open === dialog)) this.later(KEY_WAIT_MS, () => this.reconsider());
  }

  finished(reason: StopReason, notice?: Notice): void {
    if (this.entered && !this.ports.reportsStart) this.inTurn = true;
    // Some agents follow an error with an idle event.
    const failed = reason === 'failed' || (this.activity === 'failed' && !this.inTurn);
    if (reason === 'failed' && this.activity !== 'failed') this.inTurn = true;
    if (this.launching && reason === 'end_turn' && this.ports.reportsStart) return;
    this.heard();
    this.endTurn(reason, notice);
    this.set(failed ? 'failed' : 'idle');
  }

  titled(title: TitleMeaning | undefined): void {
    if (title === this.title) return;
    this.title = title;
    if (title === 'working') {
      this.dialogs.drop((dialog) => dialog.touched || !dialog.toolId);
      this.inTurn ||= this.entered;
      this.heard();
      this.set('working');
    } else if (title === 'idle' || title === 'turnOver') {
      if (this.launching || (title === 'turnOver' && !this.inTurn && !this.interrupted && !this.isWorking)) return;
      const reason = this.interrupted || this.dialogs.all.length > 0 ? 'cancelled' : 'end_turn';
      if (this.inTurn) this.later(TITLE_WAIT_MS, () => this.finished(reason));
      else this.finished(reason);
    } else if (title === 'needsApproval' || (title && this.interrupted)) {
      this.later(TITLE_WAIT_MS, () => this.reconsider());
    } else if (title && this.isWorking) {
      this.later(KEY_WAIT_MS, () => this.reconsider());
    }
  }

  pressed(key: Key): void {
    const dialogs = this.dialogs.all;
    for (const dialog of dialogs) dialog.touched = true;
    if (key === 'interrupt') {
      this.interrupted = this.inTurn;
      this.doubt();
      this.later(KEY_WAIT_MS, () => this.reconsider());
    } else if (this.isAsking) {
      if ((key !== 'enter' && key !== 'digit') || dialogs.some(({ hasSteps }) => hasSteps)) return;
      // A refusal ends the turn, and some agents do not report that.
      this.later(KEY_WAIT_MS, () => {
        if (this.title === 'needsApproval') return;
        this.interrupted = true;
        this.dialogs.drop();
        this.reconsider();
      });
    } else if (key === 'enter') {
      this.entered = true;
      // A prompt that was stopped and is now submitted again is a new turn.
      if (!this.inTurn) this.echo = undefined;
      // A slash command may have opened a dialog that no hook reports.
      if (this.draft !== 'slash') this.draft = undefined;
      if (!this.ports.reportsStart) this.doubt();
      else if (!this.inTurn && !this.isWorking) this.later(KEY_WAIT_MS, () => this.doubt());
    } else {
      this.draft ??= key;
    }
  }

  /** The user has asked Muster to stop the turn. With none to stop, an idle agent stays idle. */
  stopped(): void {
    if (!this.inTurn && !this.isWorking && !this.isAsking) return;
    const { echo } = this;
    this.pressed('interrupt');
    this.endTurn('cancelled');
    // The prompt's own hook may still be on its way, and would otherwise pass for a second prompt.
    this.echo = echo;
    this.set('unknown');
  }

  doubt(): void {
    clearTimeout(this.timer);
    this.set('unknown');
    this.dialogs.drop();
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.dialogs.drop();
  }

  /** No hook has followed a key or a title, so the title is all that is known. */
  private reconsider(): void {
    if (this.dialogs.all.length > 0) return;
    if (this.title === 'needsApproval')
      return this.dialogs.add({ title: `${this.ports.name} asks something in its terminal` });
    if (this.title === 'working') return this.set('working');
    if (this.title === 'notWorking' && this.interrupted) this.endTurn('cancelled');
    if (this.isWorking || this.interrupted) this.set('unknown');
  }

  private heard(): void {
    clearTimeout(this.timer);
    this.entered = this.interrupted = this.launching = false;
  }

  private endTurn(reason: StopReason, notice?: Notice): void {
    const { inTurn } = this;
    this.inTurn = this.hookedTurn = this.launching = false;
    this.echo = undefined;
    this.dialogs.drop();
    if (inTurn) this.ports.emit({ type: 'turn-end', reason, notice });
  }

  private later(ms: number, run: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(run, ms);
  }

  private set(status: Activity): void {
    const { name, emit } = this.ports;
    const wasKnown = this.activity !== 'unknown';
    this.activity = status;
    emit({ type: 'status', status });
    if (status === 'unknown') {
      const detail = 'A prompt waits here until it does, or until you paste it.';
      const notice: Notice = {
        severity: 'info',
        title: `${name} has not reported that it is ready.`,
        detail,
        actions: [SHOW_TERMINAL],
      };
      emit({ type: 'banner', key: UNKNOWN_BANNER, notice });
    } else if (!wasKnown) emit({ type: 'banner', key: UNKNOWN_BANNER });
  }
}
