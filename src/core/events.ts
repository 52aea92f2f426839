import type { ChangesItem, Subagent, ToolCall } from './items';
import type { Notice } from './notice';
import type { Attachment, Prompt } from './prompt';
import type { Request } from './requests';
import type { Reported } from './state';

export type StopReason =
  | 'end_turn'
  | 'cancelled'
  | 'max_tokens'
  | 'max_turn_requests'
  | 'refusal'
  | 'failed'
  /** Muster itself went away during the turn. */
  | 'interrupted';

/** Events that add to the transcript. `parent` nests one under a subagent or a tool call. */
export type TranscriptEvent =
  /** The agent has this prompt, whoever sent it; unless `steered`, a turn begins. Never emitted for an echo. */
  | { type: 'prompt'; prompt: Prompt; id?: string; steered?: boolean; cursor?: string }
  /** The point just before the newest turn's prompt, for an agent that names it only later. */
  | { type: 'cursor'; cursor: string }
  /** Appended exactly. A new `messageId` starts a new message. */
  | { type: 'text'; role: 'agent' | 'thought'; text: string; messageId?: string; parent?: string }
  /** A whole message that may be revised under the same id, for sources that can only be read whole. No turn begins. */
  | { type: 'message'; id: string; role: 'user' | 'agent' | 'thought'; text: string; parent?: string }
  | { type: 'media'; media: Attachment; parent?: string }
  /** An upsert: undefined fields stay. `announces` marks the start of a call, so a later turn may use an id again. */
  | { type: 'tool'; id: string; call: Partial<ToolCall>; announces?: boolean; parent?: string }
  | { type: 'tool-output'; id: string; text: string }
  /** With an `id`, it replaces the earlier notice of that id. */
  | { type: 'notice'; notice: Notice; id?: string; parent?: string }
  | { type: 'subagent'; id: string; subagent: Partial<Omit<Subagent, 'id'>>; parent?: string }
  | { type: 'changes'; changes: Omit<ChangesItem, 'kind'> }
  /** `notice` says why it failed. */
  | { type: 'turn-end'; reason: StopReason; notice?: Notice };

/** What every runtime turns its agent into. Any event may come at any time. */
export type SessionEvent =
  | TranscriptEvent
  /** Replaces the fields that it holds. */
  | { type: 'report'; report: Partial<Reported> }
  /** For what `prompt` (working) and `turn-end` (idle or failed) do not say. An open request means "needs you". */
  | { type: 'status'; status: 'idle' | 'working' | 'failed' | 'unknown' }
  | { type: 'request'; request: Request }
  /** The agent no longer waits for it: it was withdrawn, or answered elsewhere. */
  | { type: 'request-gone'; id: string }
  /** Shows, or without a notice removes, a matter of the moment. It is not stored, and goes when the link does. */
  | { type: 'banner'; key: string; notice?: Notice }
  /** The link is dead, and the next prompt opens another. `notice` says why, if something went wrong. */
  | { type: 'closed'; notice?: Notice };
