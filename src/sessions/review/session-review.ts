import { Failure } from '../../core/notice';
import { isRewound } from '../../core/state';
import type { Outcome } from '../../review/apply';
import type { Undo } from '../../review/ledger';
import type { HunkRef } from '../../review/pending';
import type { Review } from '../../review/review';
import { rewind, tellAgent, unrewind, type Rewind } from '../rewind';
import type { Session } from '../session';
import { pathInPrompt } from './prompt-text';
import { UNDONE_BANNER, type Turns } from './turns';

/** Items read at a time while looking back for a prompt. */
const PAGE = 200;
/** The agent is told of this many files by name. */
const NAMED_FILES = 30;

/** What an undo did to the conversation. */
interface Conversation {
  rewind: Rewind;
  /** The items whose turns it undid, end excluded. */
  range?: [from: number, to: number];
}

const conversationOf = ({ conversation }: Pick<Undo, 'conversation'>) => conversation as Conversation | undefined;

export const countFiles = (count: number): string => `${count} ${count === 1 ? 'file' : 'files'}`;

function named(paths: string[]): string {
  const more = paths.length - NAMED_FILES;
  return paths.slice(0, NAMED_FILES).map(pathInPrompt).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

function filesInWords({ changed, conflicts }: Outcome): string {
  const marked = conflicts.flatMap(({ path, reason }) => (reason ? [] : path));
  if (changed.length === 0) return 'No file was changed by that.';
  const markers = marked.length > 0 ? ` These now hold conflict markers: ${named(marked)}.` : '';
  return `That changed these files, so read them again before you edit them: ${named(changed)}.${markers}`;
}

/** The commands that take back one session's work, in its files and in its conversation. */
export class SessionReview {
  constructor(
    readonly session: Session,
    readonly review: Review,
    readonly turns: Turns,
  ) {}

  /** The index of the newest turn that has not been undone. */
  lastTurn(): Promise<number | undefined> {
    const { session, review } = this;
    return this.between(async () => {
      const { turns, undos } = await review.read();
      const undone = {
        rewound: undos.map((undo) => conversationOf(undo)?.range).filter((range) => range !== undefined),
      };
      const recorded = turns.findLast((turn) => !turn.undone)?.index;
      for (let to = session.journal.total; to > (recorded ?? 0); to -= PAGE) {
        const prompt = (await session.journal.read(Math.max(to - PAGE, recorded ?? 0), to)).findLast(
          ([index, item]) =>
            item.kind === 'user' &&
            !item.steered &&
            !item.parent &&
            !isRewound(session.state, index) &&
            !isRewound(undone, index),
        );
        if (prompt) return prompt[0];
      }
      return recorded;
    });
  }

  /** Resolves once all that has changed so far is recorded. */
  settle(): Promise<void> {
    return this.settled(async () => {});
  }

  /** With no index, of all that awaits review. */
  preview(index?: number): ReturnType<Review['preview']> {
    return this.settled(async () => {
      const { files, pruned } = await this.review.preview(index);
      return { files, pruned: pruned || (index !== undefined && (await this.lacksSnapshots(index))) };
    });
  }

  /** Undoes the turns from this index on in these files, and takes the conversation back. */
  rewind(index: number, paths: string[], label: string): Promise<Outcome> {
    const { session } = this;
    return this.between(async () => {
      const prompt = await session.item(index);
      const from = prompt?.kind === 'user' ? `their message "${prompt.text.slice(0, 200)}"` : 'a checkpoint';
      const range: Conversation['range'] = [index, session.journal.total];
      const outcome = await this.review.undoTurns(index, paths, label, async (outcome): Promise<Conversation> => {
        const words = `The user has undone your work from ${from} on. ${filesInWords(outcome)}`;
        // The files are undone by now, and their record must be finished whatever becomes of the conversation.
        return { range, rewind: await rewind(session, index, words).catch(() => ({})) };
      });
      const notice = {
        severity: 'info' as const,
        title: `Undid ${label}.`,
        detail: `${countFiles(outcome.changed.length)} changed. ${
          isRewound(session.state, index)
            ? 'The conversation went back too.'
            : 'The agent is told with your next prompt.'
        }`,
        actions: [{ label: 'Redo', name: 'redo' }],
      };
      session.emit({ type: 'banner', key: UNDONE_BANNER, notice });
      return outcome;
    });
  }

  undoFiles(paths: string[]): Promise<Outcome> {
    return this.settled(() =>
      this.review.undoFiles(paths, (outcome) => this.tell('your changes to some files', outcome)),
    );
  }

  undoHunk(ref: HunkRef): Promise<Outcome> {
    return this.settled(() => this.review.undoHunk(ref, (outcome) => this.tell('a part of your changes', outcome)));
  }

  keep(paths: string[]): Promise<void> {
    return this.settled(() => this.review.keep(paths));
  }

  keepHunk(ref: HunkRef): Promise<void> {
    return this.settled(() => this.review.keepHunk(ref));
  }

  redo(): Promise<Outcome & { label: string }> {
    const { session } = this;
    return this.between(async () => {
      const redone = await this.review.redo();
      const conversation = conversationOf(redone);
      const words = `The user has restored work of yours that they had undone. ${filesInWords(redone)}`;
      session.emit({ type: 'banner', key: UNDONE_BANNER });
      if (conversation) await unrewind(session, conversation.rewind, words);
      return redone;
    });
  }

  /** Whether the transcript shows changes from here on that have no record: a fork's inherited turns, or very old ones. */
  private async lacksSnapshots(index: number): Promise<boolean> {
    const { journal, state } = this.session;
    const recorded = new Set((await this.review.read()).turns.map((turn) => turn.index));
    for (let from = index; from < journal.total; from += PAGE) {
      const items = await journal.read(from, Math.min(from + PAGE, journal.total));
      if (items.some(([at, item]) => item.kind === 'changes' && !recorded.has(item.turn) && !isRewound(state, at)))
        return true;
    }
    return false;
  }

  private tell(what: string, outcome: Outcome): Conversation | undefined {
    const told = `The user has undone ${what}. ${filesInWords(outcome)}`;
    if (outcome.changed.length === 0 || this.session.state.preamble?.includes(told)) return undefined;
    tellAgent(this.session, told);
    return { rewind: { told } };
  }

  private async settled<T>(task: () => Promise<T>): Promise<T> {
    if (this.session.state.foreign) {
      throw new Failure('This session is open in another window.', {
        detail: 'Review its changes there, or take it over.',
      });
    }
    return this.turns.settled(task);
  }

  /** Only between turns: a running one would go on from what is being taken back. */
  private between<T>(task: () => Promise<T>): Promise<T> {
    return this.settled(() => {
      if (this.session.state.inTurn)
        throw new Failure('The agent is still working.', { detail: 'Stop the turn first.' });
      return task();
    });
  }
}
