import { join } from 'node:path';
import { Emitter, type Log } from '../../core/lifecycle';
import { messageOf } from '../../core/notice';
import { NO_BUFFERS, type Buffers } from '../../review/apply';
import type { Claims } from '../../review/claims';
import { storeFor } from '../../review/object-store';
import { forgetSession, prune } from '../../review/prune';
import { Review } from '../../review/review';
import { Snapshots } from '../../review/snapshots';
import { Worktrees } from '../../review/worktrees';
import { realPathOf } from '../../system/real-path';
import type { Session } from '../session';
import type { Sessions } from '../sessions';
import { SessionReview } from './session-review';
import { Turns } from './turns';

/** Pruning waits until nothing has been recorded for this long. */
const PRUNE_DELAY_MS = 5 * 60_000;

export interface ReviewsOptions {
  /** Muster's data folder. */
  home: string;
  /** Its root is where the snapshots are. */
  claims: Claims;
  sessions: Sessions;
  log: Log;
  buffers?: Buffers;
  enabled?(): boolean;
}

/** The review of every session in one window. Sessions in one folder share its snapshots. */
export class Reviews {
  private readonly claims: Claims;
  readonly worktrees: Worktrees;
  readonly root: string;
  private readonly folders = new Map<string, Snapshots>();
  private readonly bySession = new WeakMap<Session, Promise<SessionReview>>();
  private readonly leaving = new Map<string, Promise<void>>();
  private readonly pruning: NodeJS.Timeout;
  private readonly changed = new Emitter<Session>();
  /** What awaits review in a session has changed, or what can be redone. */
  readonly onChange = this.changed.on;

  constructor(private readonly options: ReviewsOptions) {
    const { home, claims, sessions, log, buffers = NO_BUFFERS } = options;
    this.root = claims.root;
    this.claims = claims;
    this.worktrees = new Worktrees({
      root: join(home, 'worktrees'),
      buffers,
      snapshotsOf: (folder) => this.snapshotsOf(folder),
      forget: (folder) => this.folders.delete(folder),
      willWrite: (folder, paths) => this.claimForUser(folder, paths),
    });
    sessions.onRemoved((session) => this.release(session));
    // While another window had it, that window kept its turns.
    sessions.onChange(({ session, keys }) => keys.includes('foreign') && this.release(session));
    const pruneNow = () => prune(this.root).catch((error) => log.warn(`Pruning snapshots failed: ${messageOf(error)}`));
    this.pruning = setTimeout(pruneNow, PRUNE_DELAY_MS).unref();
  }

  of(session: Session): Promise<SessionReview> {
    const known = this.bySession.get(session) ?? this.create(session);
    this.bySession.set(session, known);
    return known;
  }

  async forget(sessionId: string): Promise<void> {
    await this.leaving.get(sessionId);
    await forgetSession(this.root, sessionId);
  }

  dispose(): void {
    clearTimeout(this.pruning);
  }

  private async create(session: Session): Promise<SessionReview> {
    const { buffers = NO_BUFFERS, enabled = () => true } = this.options;
    const [folder] = await Promise.all([realPathOf(session.state.cwd), this.leaving.get(session.id)]);
    const snapshots = this.snapshotsOf(folder);
    const place = { store: snapshots.store, folder, buffers };
    const review = new Review(place, session.id, (paths) => this.claimForUser(folder, paths));
    review.onChange(() => {
      this.pruning.refresh();
      this.changed.fire(session);
    });
    return new SessionReview(session, review, new Turns({ session, snapshots, review, claims: this.claims, enabled }));
  }

  private snapshotsOf(folder: string): Snapshots {
    const snapshots = this.folders.get(folder) ?? new Snapshots(storeFor(this.root, folder), folder);
    this.folders.set(folder, snapshots);
    return snapshots;
  }

  /** What Muster writes at the user's word is the user's doing to any turn that is running. */
  private claimForUser(folder: string, paths: string[]): Promise<unknown> {
    return this.claims.addUsers(paths.map((path) => join(folder, path)));
  }

  private release(session: Session): void {
    const known = this.bySession.get(session);
    if (!known) return;
    // The end of its running turn is reported in this same tick, and still goes to the review that it had.
    const left = new Promise(setImmediate).then(async () => {
      this.bySession.delete(session);
      await (await known).turns.release();
      if (this.leaving.get(session.id) === left) this.leaving.delete(session.id);
    });
    this.leaving.set(session.id, left);
  }
}
