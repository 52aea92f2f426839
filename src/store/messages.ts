import type { Notice } from '../core/notice';
import type { SessionStore } from '../core/storage';

export type Save = Parameters<SessionStore['save']>;

/** What the worker does for the store. */
export interface Operations extends Omit<SessionStore, 'onWanted' | 'watch' | 'save'> {
  /** A notice says why that one save failed. */
  saveAll(saves: Save[]): Promise<(boolean | Notice)[]>;
}

export interface WorkerOptions {
  home: string;
  /** Outlives a worker, so that its replacement owns the same sessions. */
  windowId: string;
  handOverMs: number;
}

export interface Call {
  id: number;
  method: keyof Operations;
  args: unknown[];
}

export type Report =
  | { type: 'result'; id: number; value?: unknown; failure?: Notice }
  /** Another window has written. */
  | { type: 'changed' }
  /** This window has changed what `list` gives. */
  | { type: 'listed' }
  | { type: 'wanted'; sessionId: string }
  | { type: 'notice'; notice: Notice }
  | { type: 'warning'; message: string };
