import type { Log } from '../core/lifecycle';
import { messageOf, type Action } from '../core/notice';
import type { Runtime } from '../core/runtime';
import type { SessionSummary } from '../core/state';
import type { SessionStore } from '../core/storage';
import type { SessionObserver } from './observer';
import type { SaveClock } from './save-clock';
import type { Session } from './session';

/** Resolving to false says that the user gave up, so nothing is retried. */
export type ActionHandler = (session: Session, arg: Action['arg']) => unknown;

/** What a session is given by the window that it lives in. */
export interface Services {
  store: SessionStore;
  saveClock: SaveClock;
  log: Log;
  observers: Set<SessionObserver>;
  actions: Map<string, ActionHandler>;
  runtimeFor(session: Pick<SessionSummary, 'providerId' | 'way'>): Promise<Runtime>;
  idleReleaseMs: number;
}

/** Asks every observer, and gives the answers of those that did not fail. */
export function askObservers<T>(
  { observers, log }: Services,
  ask: (observer: SessionObserver) => T | Promise<T>,
): Promise<(T | undefined)[]> {
  return Promise.all(
    [...observers].map(async (observer) => {
      try {
        return await ask(observer);
      } catch (error) {
        log.error(`A session observer failed: ${messageOf(error)}`);
        return undefined;
      }
    }),
  );
}
