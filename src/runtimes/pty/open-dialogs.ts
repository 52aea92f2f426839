import { randomUUID } from 'node:crypto';
import type { SessionEvent } from '../../core/events';
import type { Choice } from '../../core/requests';

export type Verdict = 'allow' | 'reject';

const CHOICES: Choice[] = [
  { id: 'allow', name: 'Allow', kind: 'allow_once' },
  { id: 'reject', name: 'Reject', kind: 'reject_once' },
];

export interface Dialog {
  title: string;
  toolId?: string;
  /** Lets its waiting hook go, with or without an answer. Absent if only the terminal can answer. */
  release?(verdict?: Verdict): void;
  /** It has several steps, so a key does not mean that it has closed. */
  hasSteps?: boolean;
  /** The user has pressed a key since it opened. */
  touched?: boolean;
}

/** The dialogs that an agent has reported as open in its terminal, each shown as a request. */
export class OpenDialogs {
  private readonly open = new Map<string, Dialog>();

  constructor(private readonly emit: (event: SessionEvent) => void) {}

  get all(): Dialog[] {
    return [...this.open.values()];
  }

  add(dialog: Dialog): void {
    const id = randomUUID();
    const { title, toolId, release } = dialog;
    this.open.set(id, dialog);
    const choices = release ? CHOICES : [];
    this.emit({ type: 'request', request: { kind: 'permission', id, title, toolId, choices, neverByRule: !release } });
  }

  /** For an answer from Muster. Gives the dialog, if it was still open. */
  answer(id: string, verdict?: Verdict): Dialog | undefined {
    const dialog = this.open.get(id);
    this.open.delete(id);
    dialog?.release?.(verdict);
    return dialog;
  }

  /** For dialogs that were closed in the terminal. Says whether there were any. */
  drop(which: (dialog: Dialog) => unknown = () => true): boolean {
    const ids = [...this.open].flatMap(([id, dialog]) => (which(dialog) ? [id] : []));
    for (const id of ids) {
      this.answer(id);
      this.emit({ type: 'request-gone', id });
    }
    return ids.length > 0;
  }
}
