import pLimit from 'p-limit';
import { Emitter } from '../core/lifecycle';
import { applyHunks } from '../core/line-diff';
import { Failure } from '../core/notice';
import {
  carryOut,
  chainsOf,
  planChanges,
  storeSteps,
  type Outcome,
  type Plan,
  type Step,
  type Workplace,
} from './apply';
import type { TurnFile } from './attribute';
import { reversed, sameVersion, type Change, type Content } from './content';
import { ledgerFile, readLedger, writeLedger, type Ledger, type Turn, type Undo } from './ledger';
import { bytesOf, linesOf } from './lines';
import { absorb, afterRedo, carryOver, hunksOf, isSameHunk, replacing, withSides, type HunkRef } from './pending';

/** One file across the turns that a rewind would undo. */
export interface RewindFile extends TurnFile {
  /** Later edits overlap, so undoing it will show a conflict. */
  conflicts: boolean;
}

/** Runs once the files are undone. What it gives is kept for Redo. */
type Afterwards = (outcome: Outcome) => unknown;

interface Undoing extends Pick<Undo, 'label' | 'turns'> {
  afterwards?: Afterwards;
  changes: Change[];
  /** What awaits review once these paths have been undone. */
  pendingAfter(paths: Set<string>): Promise<TurnFile[]>;
}

const UNDONE = 'Before the agent';
const REDONE = 'Redone';

const turnsFrom = ({ turns }: Ledger, index: number): Turn[] =>
  turns.filter((turn) => turn.index >= index && !turn.undone);

const backwards = (turns: Turn[]): Change[] => turns.toReversed().flatMap(({ files }) => files.map(reversed));

/** Each file once, from the first of these turns to the last. */
export function joinTurns(turns: Turn[]): TurnFile[] {
  const files = new Map<string, TurnFile>();
  for (const file of turns.flatMap((turn) => turn.files)) {
    const first = files.get(file.path);
    files.set(
      file.path,
      first
        ? {
            ...first,
            after: file.after,
            added: first.added + file.added,
            removed: first.removed + file.removed,
            reported: first.reported || file.reported,
            doubt: first.doubt ?? file.doubt,
          }
        : file,
    );
  }
  return [...files.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** One session's turns, what of them awaits review, and the undos that can be redone. */
export class Review {
  private readonly queue = pLimit(1);
  private readonly changed = new Emitter<Ledger>();
  readonly onChange = this.changed.on;
  private readonly file: string;

  constructor(
    readonly place: Workplace,
    sessionId: string,
    /** Told of the files that an undo or a redo is about to write. */
    private readonly willWrite: (paths: string[]) => Promise<unknown> = async () => {},
  ) {
    this.file = ledgerFile(place.store, sessionId);
  }

  /** From disk each time, since another window may have had the session. */
  read(): Promise<Ledger> {
    return this.queue(() => readLedger(this.file));
  }

  record(turn: Turn): Promise<void> {
    return this.edit(async (ledger) => {
      ledger.turns.push(turn);
      ledger.pending = await absorb(this.place.store, ledger.pending, turn.files);
    });
  }

  keep(paths: string[]): Promise<void> {
    return this.edit(async (ledger) => void (ledger.pending = replacing(ledger.pending, paths)));
  }

  keepHunk(ref: HunkRef): Promise<void> {
    return this.edit(async (ledger) => {
      const { file, after, withOnly } = await this.split(ledger, ref);
      ledger.pending = replacing(ledger.pending, [ref.path], await withSides(this.place.store, file, withOnly, after));
    });
  }

  undoHunk(ref: HunkRef, afterwards?: Afterwards): Promise<Outcome> {
    return this.edit(async (ledger) => {
      const { store } = this.place;
      const { file, before, without } = await this.split(ledger, ref);
      return this.undo(ledger, {
        label: `a change to ${ref.path}`,
        afterwards,
        turns: [],
        changes: [{ path: ref.path, before: file.after, after: await store.put(without) }],
        pendingAfter: async (paths) =>
          paths.has(ref.path)
            ? replacing(ledger.pending, [ref.path], await withSides(store, file, before, without))
            : ledger.pending,
      });
    });
  }

  /** Undoes all that awaits review in these files. */
  undoFiles(paths: string[], afterwards?: Afterwards): Promise<Outcome> {
    const chosen = new Set(paths);
    return this.edit((ledger) =>
      this.undo(ledger, {
        label: paths.length === 1 ? `the changes to ${paths[0]}` : `the changes to ${paths.length} files`,
        afterwards,
        turns: [],
        changes: ledger.pending.filter(({ path }) => chosen.has(path)).map(reversed),
        pendingAfter: async (undone) => replacing(ledger.pending, [...undone]),
      }),
    );
  }

  /** What undoing the turns from this index on, or with none all that awaits review, would affect. */
  async preview(index?: number): Promise<{ files: RewindFile[]; pruned: boolean }> {
    const ledger = await this.read();
    const turns = index === undefined ? [{ index: 0, at: 0, files: ledger.pending }] : turnsFrom(ledger, index);
    const changes = backwards(turns);
    const conflicts = new Set((await planChanges(this.place, changes, UNDONE)).conflicts.map(({ path }) => path));
    const chains = chainsOf(changes);
    const files = joinTurns(turns)
      .filter(({ path }) => chains.get(path)?.some(({ before, after }) => !sameVersion(before, after)))
      .map((file) => ({ ...file, conflicts: conflicts.has(file.path) }));
    return { files, pruned: index !== undefined && index <= (ledger.prunedThrough ?? -1) };
  }

  /** Undoes the turns from this index on, in these files. */
  undoTurns(index: number, paths: string[], label: string, afterwards?: Afterwards): Promise<Outcome> {
    const chosen = new Set(paths);
    return this.edit(async (ledger) => {
      const turns = turnsFrom(ledger, index);
      const changes = backwards(turns).filter(({ path }) => chosen.has(path));
      const pendingAfter = (undone: Set<string>) =>
        carryOver(
          this.place.store,
          ledger.pending,
          changes.filter(({ path }) => undone.has(path)),
        );
      return this.undo(ledger, { label, turns: turns.map((turn) => turn.index), changes, pendingAfter, afterwards });
    });
  }

  /** Reverses the newest undo. */
  redo(): Promise<Outcome & Pick<Undo, 'label' | 'conversation'>> {
    return this.edit(async (ledger) => {
      const undo = ledger.undos.at(-1);
      if (!undo) throw new Failure('There is nothing to redo.');
      const steps = undo.steps.map((step): Step => ({
        ...reversed(step),
        unsaved: step.unsaved && reversed(step.unsaved),
      }));
      const plan = await planChanges(this.place, steps, REDONE);
      await this.willWrite(plan.writes.map(({ path }) => path));
      const outcome = await carryOut(this.place, plan);
      ledger.undos.splice(-1, 1, ...unwritten(undo, plan, outcome));
      for (const turn of ledger.turns) if (undo.turns.includes(turn.index)) turn.undone = false;
      ledger.pending = await afterRedo(this.place.store, ledger.pending, undo, leftAlone(outcome));
      return { ...outcome, label: undo.label, conversation: undo.conversation };
    });
  }

  private async undo(ledger: Ledger, undoing: Undoing): Promise<Outcome> {
    const { label, turns, changes } = undoing;
    const plan = await planChanges(this.place, changes, UNDONE);
    const steps = await storeSteps(this.place.store, plan);
    const undo: Undo = { label, at: Date.now(), steps, turns, pending: [[], []] };
    // On disk before the first file is, so that a crash half way can be redone too.
    ledger.undos.push(undo);
    await writeLedger(this.file, ledger);
    await this.willWrite(steps.map(({ path }) => path));
    const outcome = await carryOut(this.place, plan);

    const left = leftAlone(outcome);
    const undone = new Set(changes.map(({ path }) => path).filter((path) => !left.has(path)));
    const pending = await undoing.pendingAfter(undone);
    const affected = (files: TurnFile[]) => files.filter(({ path }) => undone.has(path));
    undo.steps = steps.filter(({ path }) => undone.has(path));
    undo.pending = [affected(ledger.pending), affected(pending)];
    ledger.pending = pending;
    for (const turn of ledger.turns) if (turns.includes(turn.index)) turn.undone = true;
    undo.conversation = await undoing.afterwards?.(outcome);
    if (undone.size + turns.length === 0 && !undo.conversation) ledger.undos.pop();
    return outcome;
  }

  private async split(ledger: Ledger, ref: HunkRef) {
    const file = ledger.pending.find(({ path }) => path === ref.path);
    const contents = await this.place.store.read([file?.before, file?.after]);
    const [before, after] = [contents(file?.before), contents(file?.after)];
    const hunks = hunksOf(before, after);
    const hunk = hunks.find((open) => file && isSameHunk(ref, file, open));
    if (!file || !before || !after || !hunk) throw new Failure('That change no longer awaits review.');
    const applying = (chosen: typeof hunks, { mode }: Content) => ({
      bytes: bytesOf(applyHunks(linesOf(before.bytes), chosen)),
      mode,
    });
    const others = hunks.filter((open) => open !== hunk);
    return { file, before, after, withOnly: applying([hunk], before), without: applying(others, after) };
  }

  private edit<T>(change: (ledger: Ledger) => Promise<T>): Promise<T> {
    return this.queue(async () => {
      const ledger = await readLedger(this.file);
      const result = await change(ledger);
      await writeLedger(this.file, ledger);
      this.changed.fire(ledger);
      return result;
    });
  }
}

const leftAlone = ({ conflicts }: Outcome): Set<string> =>
  new Set(conflicts.flatMap(({ path, reason }) => (reason ? path : [])));

/** What Redo failed to write, as on a full disk, stays to be redone: the undo may hold the only copy. */
function unwritten({ label, at, steps, pending }: Undo, { writes }: Plan, outcome: Outcome): Undo[] {
  const left = leftAlone(outcome);
  const failed = new Set(writes.map(({ path }) => path).filter((path) => left.has(path)));
  const only = <T extends Change>(files: T[]) => files.filter(({ path }) => failed.has(path));
  return failed.size > 0
    ? [{ label, at, steps: only(steps), pending: [only(pending[0]), only(pending[1])], turns: [] }]
    : [];
}
