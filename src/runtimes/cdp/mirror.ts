import { randomUUID } from 'node:crypto';
import type { SessionEvent, StopReason } from '../../core/events';
import type { Item } from '../../core/items';
import type { Notice } from '../../core/notice';
import type { Prompt } from '../../core/prompt';
import type { Choice } from '../../core/requests';
import { Merger, type Change } from './merge';
import type { ChatMessage, ChatRead, Question } from './results';

/** A chat can look idle for a frame between two steps of one turn. */
const SETTLE_MS = 120;
/** How long a chat that has a prompt may take to show that it is working. */
const START_MS = 3000;
const TITLE_CHARS = 120;

const REJECTS =
  /^\W*\d?\W*(skip|reject|deny|decline|cancel|no\b|not now|never|don.t|do not|disallow|block|abort|discard|stop)/i;
const STANDING =
  /always|never|session|conversation|workspace|\ball\b|everything|(allow|white)list|trust|auto|don.t ask/i;
/** Such as Run⏎, RunAlt+⏎ and SkipEsc. */
const SHORTCUT = /(?<=\w)\s*(?:(?:(?:Ctrl|Alt|Shift)\+|[⌘⌥⇧⌃])*[⏎↵⌫]|Esc)$/;

export const sameQuestion = (a?: Question, b?: Question): boolean => JSON.stringify(a) === JSON.stringify(b);

export function choicesOf({ buttons }: Question): Choice[] {
  return buttons.map((label) => ({
    id: label,
    name: label.replace(SHORTCUT, ''),
    kind: `${REJECTS.test(label) ? 'reject' : 'allow'}_${STANDING.test(label) ? 'always' : 'once'}`,
  }));
}

const headline = (text: string) => text.trim().split('\n')[0]!.slice(0, TITLE_CHARS);

export interface MirrorPorts {
  name: string;
  emit(event: SessionEvent): void;
  /** Those of a question's choices that the provider can click. */
  offer(choices: Choice[]): Choice[];
}

/** Turns successive reads of an IDE's chat into a session's events: messages, turns, status and questions. */
export class Mirror {
  /** The question that is shown as a request. */
  asked?: { id: string; question: Question; choices: Choice[] };
  /** The transcript's row for the last question. It stays while the question may only be out of sight. */
  private row?: { id: string; question: Question };
  private readonly merger: Merger;
  private status?: 'idle' | 'working' | 'unknown';
  private turn?: { answered: boolean; reason: StopReason };
  private ending?: { timer: NodeJS.Timeout; ms: number };
  /** A prompt of Muster's that the chat has yet to show. Once `announced`, the transcript has it already. */
  private expected?: { prompt: Prompt; announced: boolean };
  /** The last read succeeded, so what is new in the next has happened just now. */
  private following = false;

  constructor(
    private readonly ports: MirrorPorts,
    history: Item[],
  ) {
    this.merger = new Merger(history);
  }

  /** The chat has yet to show that it has the expected prompt. */
  get expecting(): boolean {
    return this.expected?.announced === false;
  }

  gapBefore(read: ChatRead): number | undefined {
    return this.merger.gapBefore(read);
  }

  expect(prompt?: Prompt): void {
    this.expected = prompt && { prompt, announced: false };
  }

  /** The user has stopped the turn, so that is how it ends. */
  stopping(): void {
    if (this.turn) this.turn.reason = 'cancelled';
  }

  apply(read: ChatRead): void {
    const busy = read.status === 'busy' || read.question !== undefined;
    const changes = this.merger.merge(read, this.expecting);
    const lastPrompt = changes.findLast((change) => change.kind === 'added' && change.message.role === 'user');
    const live = this.following && (busy || !changes.some(({ kind }) => kind === 'switched' || kind === 'unrelated'));
    for (const change of changes) {
      if (change === lastPrompt && 'message' in change && (this.expected || live)) this.prompted(change);
      else this.show(change, read);
    }
    this.following = true;
    if (this.expected && this.expecting && busy) {
      this.beginTurn(this.expected.prompt);
      this.expected.announced = true;
    }
    if (read.question || !read.endHidden) this.showRow(read.question);
    this.ask(read.question);

    if (busy) {
      this.turn ??= { answered: true, reason: 'end_turn' };
      this.turn.answered = true;
      this.keepTurn();
      this.setStatus('working');
    } else if (read.status === 'unknown') {
      this.keepTurn();
      this.setStatus('unknown');
    } else if (this.turn) this.endTurnIn(this.turn.answered ? SETTLE_MS : START_MS);
    else this.setStatus('idle');
  }

  /** The chat cannot be read. A turn stays open, since the IDE may well go on with it. */
  lost(): void {
    this.following = false;
    this.keepTurn();
    this.ask();
    this.setStatus('unknown');
  }

  /** The question has been dealt with. If a read still shows it, it is asked anew. */
  settled(): void {
    this.ask();
  }

  endTurn(notice?: Notice): void {
    this.keepTurn();
    if (!this.turn) return;
    const reason = notice ? 'failed' : this.turn.reason;
    this.turn = undefined;
    this.status = 'idle';
    if (!this.expecting) this.expected = undefined;
    this.ports.emit({ type: 'turn-end', reason, notice });
  }

  dispose(): void {
    this.keepTurn();
  }

  private keepTurn(): void {
    clearTimeout(this.ending?.timer);
    this.ending = undefined;
  }

  private endTurnIn(ms: number): void {
    if (this.ending?.ms === ms) return;
    this.keepTurn();
    this.ending = { ms, timer: setTimeout(() => this.endTurn(), ms) };
  }

  private setStatus(status: 'idle' | 'working' | 'unknown'): void {
    if (this.status !== status) this.ports.emit({ type: 'status', status: (this.status = status) });
  }

  private beginTurn(prompt: Prompt, id?: string): void {
    this.endTurn();
    this.turn = { answered: false, reason: 'end_turn' };
    this.status = 'working';
    this.ports.emit({ type: 'prompt', prompt, id });
  }

  private prompted({ id, message }: { id: string; message: ChatMessage }): void {
    const { expected } = this;
    this.expected = undefined;
    if (!expected?.announced) this.beginTurn(expected?.prompt ?? { text: message.text }, id);
  }

  private show(change: Change, { title }: ChatRead): void {
    const { name, emit } = this.ports;
    if (!('message' in change)) {
      const titles = {
        switched: title ? `${name} now shows the chat “${headline(title)}”.` : `${name} now shows another chat.`,
        unrelated: `${name} now shows another chat, or a distant part of this one.`,
        rewritten: `The chat was taken back to an earlier prompt in ${name}.`,
        gap: `Some messages before this were out of view in ${name}.`,
      };
      return emit({ type: 'notice', notice: { severity: 'info', title: titles[change.kind] } });
    }
    const { id, message } = change;
    const { role, text, label = headline(text), running } = message;
    if (this.turn && role !== 'user') this.turn.answered = true;
    if (role !== 'tool') return emit({ type: 'message', id, role, text });
    const output = text.trim() === label ? undefined : text;
    emit({ type: 'tool', id, call: { title: label, output, status: running ? 'in_progress' : 'completed' } });
  }

  private titleOf({ message }: Question): string {
    return headline(message) || `${this.ports.name} asks for approval`;
  }

  private showRow(question?: Question): void {
    const { emit } = this.ports;
    if (sameQuestion(question, this.row?.question)) return;
    if (this.row) emit({ type: 'tool', id: this.row.id, call: { status: 'completed' } });
    this.row = question && { id: randomUUID(), question };
    if (!this.row) return;
    const [text, title] = [this.row.question.message.trim(), this.titleOf(this.row.question)];
    const rest = text.startsWith(`${title}\n`) ? text.slice(title.length).trim() : text;
    const content = rest && rest !== title ? [{ kind: 'text' as const, text: rest }] : [];
    emit({ type: 'tool', id: this.row.id, call: { title, content, status: 'pending' } });
  }

  private ask(question?: Question): void {
    const { emit, offer } = this.ports;
    if (sameQuestion(question, this.asked?.question)) return;
    if (this.asked) emit({ type: 'request-gone', id: this.asked.id });
    this.asked = question && { id: randomUUID(), question, choices: offer(choicesOf(question)) };
    if (!this.asked) return;
    const { id, choices } = this.asked;
    const title = this.titleOf(this.asked.question);
    emit({
      type: 'request',
      request: { kind: 'permission', id, toolId: this.row?.id, title, choices, neverByRule: true },
    });
  }
}
