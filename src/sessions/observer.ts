import type { SessionEvent } from '../core/events';
import type { Choice, PermissionRequest } from '../core/requests';
import type { SessionContext } from '../core/runtime';
import type { Ability } from '../core/state';
import type { Session } from './session';

export interface RuleDecision {
  choice: Choice;
  /** The rule in words, for the transcript. */
  rule: string;
}

/** Takes part in every session. A member that throws is logged and costs the session nothing. */
export interface SessionObserver {
  abilities?: Ability[];
  /** Options to choose again in a new session of this provider. */
  optionsFor?(providerId: string): SessionContext['options'];
  /** The user has set an option, and the agent has taken it. */
  optionChosen?(session: Session, id: string): void | Promise<void>;
  /** The user is typing a prompt. */
  drafting?(session: Session): void;
  /** Ahead of every `beforeTurn`, so that a file saved here is in the turn's snapshot. */
  prepareTurn?(session: Session): void | Promise<void>;
  /** The prompt waits for this. A terminal agent's hook asks too, so it may come twice for one turn. */
  beforeTurn?(session: Session): void | Promise<void>;
  /** After the event has been applied. This is the hot path. */
  event?(session: Session, event: SessionEvent): void;
  /** May answer a request before the user sees it. */
  decide?(session: Session, request: PermissionRequest): Promise<RuleDecision | undefined> | RuleDecision | undefined;
  deleted?(sessionId: string): void | Promise<void>;
}
