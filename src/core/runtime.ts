import type { SessionEvent } from './events';
import type { Item } from './items';
import type { Subscribe } from './lifecycle';
import type { Action } from './notice';
import type { Prompt } from './prompt';
import type { Answer } from './requests';
import type { SessionOption } from './state';

export type RuntimeKind = 'acp' | 'pty' | 'cdp' | 'ollama';

/** Which agent, and where. */
export interface Place {
  providerId: string;
  cwd: string;
}

/** A session as its runtime sees it. */
export interface SessionContext extends Place {
  /** Muster's id for it, a UUID. */
  sessionId: string;
  target?: string;
  /** The conversation to continue. A runtime that cannot says so in a notice, unless there is no `history`. */
  agentSessionId?: string;
  /** What was chosen before, to choose again where it is still offered. */
  options: Pick<SessionOption, 'id' | 'category' | 'value' | 'choices'>[];
  emit(event: SessionEvent): void;
  /** The transcript so far, or its last `limit` items, without what was rewound unless that is asked for. */
  history(limit?: number, options?: { rewound: boolean }): Promise<Item[]>;
  /** The first waiting prompt, for an agent that is given it at launch. It stays queued if the launch fails. */
  takePrompt(): Prompt | undefined;
  /** Takes what Muster has to tell the agent, for a prompt that did not come through `Link.prompt`. */
  takePreamble(): string | undefined;
  /** For a prompt that did not come through `Link.prompt`: resolves when the agent may start changing files. */
  beforeTurn(): Promise<void>;
  /** Aborted when the session lets go, also while it is still opening. */
  signal: AbortSignal;
}

/** The live screen of a terminal session. */
export interface TerminalPort {
  /** Gives the screen as it stands, then all that follows. Output pauses while a promise that `show` returned is pending. */
  attach(show: (data: string) => void | Promise<void>): { dispose(): void };
  input(data: string): void;
  resize(columns: number, rows: number): void;
  onExit: Subscribe<void>;
}

/** One open conversation with an agent. A control appears because an optional member is there. */
export interface Link {
  /**
   * Called only while the session is idle or failed. Resolves once the agent has the prompt, by when the link has
   * changed the status or emitted the `prompt` event, with this very object. On a rejection before that event,
   * the prompt stays in the queue.
   */
  prompt(prompt: Prompt): Promise<void>;
  /** Called at most once for a request, unless it rejects. */
  answer(requestId: string, answer: Answer): void | Promise<void>;
  close(): Promise<void>;

  /** It can be closed while idle and opened again unnoticed. */
  resumable?: boolean;
  accepts?: { image?: boolean; audio?: boolean };
  /** The link emits `turn-end` in bounded time. The session then cancels the open requests through `answer`. */
  cancel?(): void | Promise<void>;
  /** The link reports the new options. */
  setOption?(id: string, value: string | boolean): Promise<void>;
  /** Resolves to false if the turn was over, so that it goes as an ordinary prompt. */
  steer?(prompt: Prompt): Promise<boolean>;
  /** Copies the conversation, whole or up to a prompt's `cursor`, and gives the agent's id for the copy. */
  fork?(cursor?: string): Promise<string>;
  /** `fork` takes a cursor. */
  forksAtCursor?: boolean;
  rename?(title: string): Promise<void>;
  /** Ends a `stoppable` tool call or subagent. */
  stopTool?(id: string): void | Promise<void>;
  /** Puts a prompt into the agent's own input and does not submit it. */
  paste?(prompt: Prompt): Promise<void>;
  terminal?: TerminalPort;
  /** A JPEG, in base64. */
  screenshot?(): Promise<string>;
}

/** A conversation in the agent's own history. */
export interface AgentSession {
  agentSessionId: string;
  cwd: string;
  title?: string;
  updatedAt?: number;
}

/** One transport. */
export interface Runtime {
  /** Rejects with a `Failure`. The session is then idle, unless a `status` or `prompt` event has said otherwise. */
  open(context: SessionContext): Promise<Link>;
  /** Carries out an action that this runtime offered, with or without an open link. False means that the user gave up. */
  act?(action: Action, context: SessionContext): Promise<boolean>;
  /** Answers what the agent asks while there is no link: during `open` or `act`. */
  answer?(requestId: string, answer: Answer): void | Promise<void>;
  listSessions?(place: Place): Promise<AgentSession[]>;
  /** Resolves to false if the agent keeps its copy. */
  deleteSession?(place: Place, agentSessionId: string): Promise<boolean>;
  /** Ends the programs that it keeps ready in or under a folder. */
  vacate?(folder: string): Promise<void>;
  dispose(): Promise<void>;
}
