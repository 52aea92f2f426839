import type { Disposable, Log } from '../core/lifecycle';
import { messageOf } from '../core/notice';
import type { SessionStore } from '../core/storage';
import { HELD_ITEMS } from './journal';
import type { Session } from './session';

export interface WindowPorts {
  loaded: ReadonlyMap<string, Session>;
  unload(session: Session): Promise<void>;
}

/** Shares this window's sessions with the others: it follows those that they own, and hands over those that they want. */
export class OtherWindows {
  /** Not claimed back merely because they have no owner for a moment. */
  private readonly givenAway = new WeakSet<Session>();
  private handOvers?: Disposable;
  private watch?: Disposable;

  constructor(
    private readonly store: SessionStore,
    private readonly log: Log,
    private readonly window: WindowPorts,
  ) {}

  add(session: Session): void {
    this.handOvers ??= this.store.onWanted(async (id) => {
      const wanted = this.window.loaded.get(id);
      if (wanted) this.givenAway.add(wanted);
      await wanted?.surrender();
    });
    session.onChange(({ keys }) => {
      if (!keys.includes('foreign')) return;
      this.updateWatch();
      // If it was taken by force, what this window shows of it was never stored.
      if (session.state.foreign && !this.givenAway.has(session)) void this.catchUp(session);
    });
    this.updateWatch();
  }

  async takeOver(session: Session): Promise<void> {
    await this.store.takeOver(session.id);
    this.givenAway.delete(session);
    await this.follow(session);
  }

  /** The store is watched only while some session here is another window's. */
  updateWatch(): void {
    const foreign = () => [...this.window.loaded.values()].filter(({ state }) => state.foreign);
    if (foreign().length === 0) {
      this.watch?.dispose();
      this.watch = undefined;
      return;
    }
    this.watch ??= this.store.watch(() => {
      for (const session of foreign()) void this.catchUp(session);
    });
  }

  dispose(): void {
    this.handOvers?.dispose();
    this.watch?.dispose();
  }

  /** A session that its owner has closed is let go here too, or this window would hold it unseen. */
  private async catchUp(session: Session): Promise<void> {
    const wasOpen = session.state.open;
    try {
      await this.follow(session);
      if (wasOpen && !session.state.open && !session.inView) await this.window.unload(session);
    } catch (error) {
      this.log.warn(`Following a session failed: ${messageOf(error)}`);
    }
  }

  /** Reads what its owner has written. Once the owner has gone, this window is the owner. */
  private async follow(session: Session): Promise<void> {
    const claim = !this.givenAway.has(session);
    const stored = await this.store.load(session.id, { tail: HELD_ITEMS, claim });
    if (!stored) await this.window.unload(session);
    else if (session.state.foreign) session.adopt({ ...stored, foreign: stored.foreign || !claim });
  }
}
