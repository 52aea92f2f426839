// What the API's sockets carry beyond the view protocol.
import type { Answer } from './requests';
import type { SessionState, Way } from './state';

/** The server closes a socket with the HTTP status that says why, moved into the range left to applications. */
export const closeCode = (status: number): number => 4000 + status;

/** Starts the fragment of a link that signs a browser in. No editor or QR reader escapes any of it. */
export const PAIRING_PREFIX = 'pair.';

export interface Definition {
  id: string;
  name: string;
  description?: string;
  /** The ways in which it can be opened now, the usual one first. */
  ways: Way[];
  available: boolean;
  reason?: string;
}

export interface NewTab {
  agentId: string;
  cwd?: string;
  way?: Way;
}

/** The commands of the whole window. */
export interface OverviewCalls {
  definitions(): Promise<Definition[]>;
  /** Resolves to the session's id, while its agent is still starting. */
  create(tab: NewTab): Promise<string>;
  close(sessionId: string): Promise<void>;
  answer(sessionId: string, requestId: string, answer: Answer): Promise<boolean>;
}

/** Each state holds only what a list and an approval card show. */
export type OverviewMessage =
  | { type: 'overview'; host: string; folders: string[]; sessions: SessionState[] }
  | { type: 'sessions'; changed: SessionState[]; removed: string[] };

export interface SocketCall {
  type: 'call';
  id?: number;
  method: string;
  args: unknown[];
  /** A call that comes again with the same key is answered again, and not run again. */
  key?: string;
}

export type ToServer =
  | SocketCall
  | { type: 'auth'; credential: string }
  | { type: 'sync' }
  | { type: 'ping' }
  | { type: 'visible'; visible: boolean };

/** What either socket may send besides its feed. */
export type FromServer =
  /** Answers `auth`. Keys are remembered for as long as `instance` stays the same. */
  | { type: 'ready'; instance: string }
  | { type: 'pong' }
  | { type: 'result'; id: number; value?: unknown; error?: string }
  /** A message without an `id` could not be read or run. */
  | { type: 'error'; error: string };
