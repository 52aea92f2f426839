/**
 * A button. `name` picks the handler: one registered with the sessions, else the runtime's own `act`.
 * It comes back from a view, so a handler checks `arg` like any other input.
 */
export interface Action {
  label: string;
  name: string;
  arg?: string;
  /** Once it has succeeded, try again what failed: open the session and send its prompt. */
  retries?: boolean;
}

/** Plain text, never Markdown. */
export interface Notice {
  severity: 'info' | 'warning' | 'error';
  title: string;
  /** A sentence or two on the cause and the next step. */
  detail?: string;
  /** Program output or a command line, shown in a fixed-width font. */
  output?: string;
  actions?: Action[];
}

/** An error that is fit to show: it says what happened and offers the next step. */
export class Failure extends Error {
  readonly notice: Notice;

  constructor(title: string, rest: Omit<Notice, 'severity' | 'title'> = {}) {
    super(rest.detail ? `${title} ${rest.detail}` : title);
    this.notice = { severity: 'error', title, ...rest };
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const noticeOf = (error: unknown): Notice =>
  error instanceof Failure ? error.notice : { severity: 'error', title: messageOf(error) };

/** Actions that every session understands. */
export const RETRY: Action = { label: 'Try Again', name: 'retry' };
export const CONTINUE: Action = { label: 'Continue', name: 'continue' };
export const STOP: Action = { label: 'Stop the Turn', name: 'stop' };
export const SHOW_LOG: Action = { label: 'Show Log', name: 'show-log' };
export const HAND_OFF: Action = { label: 'Continue With…', name: 'hand-off' };
