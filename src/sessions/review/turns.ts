import { relative, sep } from 'node:path';
import pLimit from 'p-limit';
import type { ToolItem } from '../../core/items';
import { Failure, messageOf } from '../../core/notice';
import { attribute, DOUBTS, type TurnFile } from '../../review/attribute';
import type { Claims } from '../../review/claims';
import { kindOf, MAX_FILE_BYTES } from '../../review/content';
import { statOf } from '../../review/disk';
import { ledgerFile, readRecord } from '../../review/ledger';
import type { Review } from '../../review/review';
import type { Snapshot, Snapshots } from '../../review/snapshots';
import { remove, writeJson } from '../../system/files';
import { isInside } from '../../system/paths';
import { realPathOf } from '../../system/real-path';
import type { Session } from '../session';
import { pathsOf } from './tool-paths';

const BANNER = 'review';
export const UNDONE_BANNER = 'undone';
/** A chat lists this many of a turn's files. The Changes tree has them all. */
const LISTED_FILES = 50;
/** A prompt that waits longer than this for its snapshot is told why. */
const PATIENCE_MS = 1000;
/** An agent that was not made to wait for a snapshot may have begun to write after this long. */
const LATE_MS = 3000;
/** While the user types, a large folder is looked at no more often. Only its first snapshot is much slower than others. */
const WARM_MS = 60_000;
/** A snapshot that no prompt has followed by then was for one that never went. */
const PREPARED_MS = 60_000;

/** A stretch of time whose changes are still to be recorded. */
interface OpenTurn {
  index: number;
  before: Snapshot;
  /** It ends by command, since the session reports no turns. `implied` is dropped if it turns out to report them. */
  checkpoint?: 'asked' | 'implied';
}

export interface TurnsParts {
  session: Session;
  snapshots: Snapshots;
  review: Review;
  claims: Claims;
  enabled(): boolean;
}

/** Takes the snapshots around one session's turns, and records what changed between them. */
export class Turns {
  private readonly queue = pLimit(1);
  private readonly openFile: string;
  private readonly edits = new Map<string, string[]>();
  private open?: OpenTurn;
  /** From the end of the last turn, for edits that a background task reports after it. */
  private after?: OpenTurn;
  private prepared?: { snapshot?: Snapshot; readyAt: number };
  private recovered = false;
  private warming = false;
  private whyOff?: string;
  private released = false;

  constructor(private readonly parts: TurnsParts) {
    this.openFile = ledgerFile(parts.snapshots.store, `${parts.session.id}.open`);
  }

  async warm(): Promise<void> {
    const { snapshots, session } = this.parts;
    if (this.warming || session.state.inTurn || (!snapshots.isSmall && Date.now() - snapshots.takenAt < WARM_MS))
      return;
    this.warming = true;
    await this.run(() => this.take()).finally(() => (this.warming = false));
  }

  async prepare(): Promise<void> {
    this.goOnFromUndo();
    const waiting = {
      severity: 'info' as const,
      title: 'Taking a snapshot of the folder, so that this turn can be undone…',
    };
    let shown = false;
    const timer = setTimeout(
      () => (shown = this.emit({ type: 'banner', key: 'snapshot', notice: waiting })),
      PATIENCE_MS,
    );
    try {
      await this.run(async () => (this.prepared = { snapshot: await this.take(), readyAt: Date.now() }));
    } finally {
      clearTimeout(timer);
      if (shown) this.emit({ type: 'banner', key: 'snapshot' });
    }
  }

  begin(index: number): Promise<void> {
    const began = Date.now();
    return this.run(async () => {
      const { prepared } = this;
      const before = prepared && Date.now() - prepared.readyAt < PREPARED_MS ? prepared.snapshot : await this.take();
      if (before && Date.now() - began > LATE_MS) {
        const title = 'The agent began before the snapshot was ready, so review may miss its first changes.';
        this.emit({ type: 'notice', notice: { severity: 'warning', title } });
      }
      // Some terminal agents say nothing when the user interrupts them.
      if (this.open && this.open.checkpoint !== 'implied') await this.close(before);
      await this.start(before && { index, before });
    });
  }

  end(): Promise<void> {
    return this.run(async () => {
      this.prepared = undefined;
      if (this.open && !this.open.checkpoint) await this.close(await this.take());
    });
  }

  /** The agent reports a call that edits files. */
  async edited(tool: ToolItem): Promise<void> {
    const { session, claims, enabled } = this.parts;
    if (!enabled()) return;
    const files = tool.status === 'failed' || tool.decision?.allowed === false ? [] : pathsOf(tool, session.state.cwd);
    const claimed = claims.add(files, session.id);
    const noted = this.run(async () => {
      if (this.open) this.edits.set(tool.id, files);
      else if (this.after && tool.status === 'completed') {
        const now = await this.take();
        if (now) await this.record(this.after, now, files, { onlyReported: true });
      }
    });
    await Promise.all([claimed, noted]);
  }

  /** The session cannot say when its turns are, so its first checkpoint will count from now. */
  watch(): Promise<void> {
    return this.run(async () => {
      const { state, journal } = this.parts.session;
      const before = this.open || state.turn !== undefined ? undefined : await this.take();
      if (before) await this.start({ index: journal.total, before, checkpoint: 'implied' });
    });
  }

  /** A terminal or an IDE says that it is idle: so it does report turns, and the user may be typing in it. */
  async ready(): Promise<void> {
    await this.run(async () => this.open?.checkpoint === 'implied' && (await this.start()));
    await this.warm();
  }

  /** Records what has changed since the last checkpoint, and begins the next. */
  checkpoint(): Promise<void> {
    const { session } = this.parts;
    return this.run(async () => {
      if (session.state.inTurn) throw new Failure('A turn is running.', { detail: 'Its end is a checkpoint.' });
      const before = await this.take();
      if (!before) throw new Failure('Review is off.', { detail: this.whyOff ?? 'Turn on muster.review.enabled.' });
      if (this.open) await this.close(before);
      const index = session.journal.total;
      const actions = [{ label: 'Rewind to Here', name: 'rewind', arg: String(index) }];
      this.emit({ type: 'notice', notice: { severity: 'info', title: 'Checkpoint.', actions } });
      await this.start({ index, before, checkpoint: 'asked' });
    });
  }

  /** Runs once all that has changed so far is recorded. No turn begins meanwhile. */
  settled<T>(task: () => Promise<T>): Promise<T> {
    return this.run(async () => {
      const { open } = this;
      if (!open?.checkpoint) return task();
      await this.close(await this.take());
      try {
        return await task();
      } finally {
        const before = await this.take();
        await this.start(before && { ...open, before });
      }
    });
  }

  /** The session has left this window. Resolves when nothing more will be written for it. */
  release(): Promise<void> {
    this.released = true;
    return this.queue(() => this.parts.snapshots.idle());
  }

  /** Turns that were undone and that the agent still knows of stay in the transcript, so it says what became of them. */
  private goOnFromUndo(): void {
    const { banners, preamble } = this.parts.session.state;
    const undone = banners[UNDONE_BANNER];
    if (undone) this.emit({ type: 'banner', key: UNDONE_BANNER });
    if (undone && preamble) this.emit({ type: 'notice', notice: { severity: 'info', title: undone.title } });
  }

  private run<T>(task: () => Promise<T>): Promise<T> {
    return this.queue(async () => {
      if (!this.recovered) await this.recover();
      return task();
    });
  }

  /** Takes up what was open when the session's last window closed. */
  private async recover(): Promise<void> {
    this.recovered = true;
    const open = await readRecord<OpenTurn>(this.openFile).catch(() => undefined);
    if (!open || open.checkpoint) return void (this.open = open);
    const known = (await this.parts.review.read()).turns.some(({ at }) => at === open.before.at);
    const now = known ? undefined : await this.take();
    if (now) await this.record(open, now, [], { unwatched: true });
    await remove(this.openFile);
  }

  private async start(open?: OpenTurn): Promise<void> {
    this.open = open;
    this.prepared = this.after = undefined;
    this.edits.clear();
    await (open ? writeJson(this.openFile, open) : remove(this.openFile));
  }

  private async close(now?: Snapshot): Promise<void> {
    const { open } = this;
    this.open = undefined;
    if (open && now) {
      this.after = { index: open.index, before: now };
      await this.record(open, now, [...this.edits.values()].flat());
    }
    await remove(this.openFile);
  }

  private async record(
    { index, before }: OpenTurn,
    after: Snapshot,
    edited: string[],
    { unwatched = false, onlyReported = false } = {},
  ): Promise<void> {
    const { session, snapshots, claims, review } = this.parts;
    try {
      const real = await Promise.all([...new Set(edited)].map((file) => realPathOf(file)));
      const names = real.map((file) => this.nameOf(file));
      const span = { sessionId: session.id, before, after, reported: new Set(names), unwatched };
      const files = (await attribute(snapshots, claims, span)).filter(({ reported }) => reported || !onlyReported);
      if (files.length > 0) await review.record({ index, at: before.at, files });
      this.announce(index, files, await this.uncovered(real));
    } catch (error) {
      const title = 'The changes of this turn could not be recorded, so they cannot be undone.';
      this.emit({ type: 'notice', notice: { severity: 'warning', title, detail: messageOf(error) } });
    }
  }

  private nameOf(file: string): string {
    const { folder } = this.parts.snapshots;
    return isInside(folder, file) ? relative(folder, file).replaceAll(sep, '/') : file;
  }

  /** Those of these files that snapshots leave out, each with the reason. */
  private async uncovered(files: string[]): Promise<string[]> {
    const { snapshots } = this.parts;
    const described = files.map(async (file) => {
      const name = this.nameOf(file);
      if (!isInside(snapshots.folder, file)) return [`${name} (outside the folder)`];
      const stats = snapshots.holds(name) ? undefined : await statOf(snapshots.folder, name);
      return stats ? [`${name} (${stats.size > MAX_FILE_BYTES ? 'too large' : 'ignored'})`] : [];
    });
    return (await Promise.all(described)).flat();
  }

  private announce(turn: number, files: TurnFile[], uncovered: string[]): void {
    const doubts = Object.entries(DOUBTS).flatMap(([doubt, reason]) => {
      const doubted = files.filter((file) => file.doubt === doubt);
      const which = doubted.length === 1 ? doubted[0]?.path : `${doubted.length} files`;
      return doubted.length > 0 ? `Undo leaves out ${which} unless you say otherwise: ${reason}.` : [];
    });
    const missing =
      uncovered.length > 0 && `Edited, and cannot be undone: ${uncovered.slice(0, LISTED_FILES).join(', ')}.`;
    if (files.length === 0)
      return void (missing && this.emit({ type: 'notice', notice: { severity: 'warning', title: missing } }));
    const listed = files.toSorted((a, b) => Number(b.reported) - Number(a.reported)).slice(0, LISTED_FILES);
    const changes = {
      turn,
      files: listed.map((file) => {
        const { path, added, removed, reported } = file;
        return { path, change: kindOf(file), added, removed, reported };
      }),
      more: files.length - listed.length || undefined,
      note: [...doubts, missing].filter(Boolean).join(' ') || undefined,
    };
    this.emit({ type: 'changes', changes });
  }

  /** Without a snapshot the chat goes on, and is told once why review is off. */
  private async take(): Promise<Snapshot | undefined> {
    const { snapshots, enabled } = this.parts;
    if (!enabled()) return undefined;
    let whyOff: string | undefined;
    const snapshot = await snapshots.take().catch((error) => void (whyOff = messageOf(error)));
    if (whyOff !== this.whyOff) {
      const notice = whyOff
        ? { severity: 'info' as const, title: 'Review and undo are off in this folder.', detail: whyOff }
        : undefined;
      this.emit({ type: 'banner', key: BANNER, notice });
    }
    this.whyOff = whyOff;
    return snapshot;
  }

  private emit(event: Parameters<Session['emit']>[0]): boolean {
    if (!this.released) this.parts.session.emit(event);
    return !this.released;
  }
}
