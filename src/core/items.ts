import type { Notice } from './notice';
import type { Attachment } from './prompt';

export type ToolKind =
  'read' | 'edit' | 'delete' | 'move' | 'search' | 'execute' | 'think' | 'fetch' | 'switch_mode' | 'other';

/** `cancelled` and `unfinished` are ours: the turn was stopped, or ended, with the call still open. */
export type ToolStatus = 'pending' | 'in_progress' | 'completed' | 'failed' | 'cancelled' | 'unfinished';

export type ToolContent =
  | { kind: 'text'; text: string }
  /** A whole file or a fragment of one: for showing, never for writing. `line` is where a fragment starts. */
  | { kind: 'diff'; path: string; oldText?: string; newText: string; line?: number }
  | { kind: 'media'; media: Attachment };

export interface FileLocation {
  path: string;
  line?: number;
}

export interface ToolCall {
  title: string;
  toolKind: ToolKind;
  status: ToolStatus;
  content: ToolContent[];
  locations: FileLocation[];
  /** The real command line, from the call's input and never from its title. */
  command?: string;
  /** The call's other input, as indented JSON. */
  input?: string;
  /** Command output with its colour codes; a long one is an excerpt that says so. */
  output?: string;
  exit?: { code?: number; signal?: string };
  /** True while `Link.stopTool` can end the command. */
  stoppable?: boolean;
  /** How its request was answered, and by which rule if not by the user. */
  decision?: { choice: string; allowed: boolean; rule?: string };
}

export interface Subagent {
  id: string;
  title: string;
  description?: string;
  state: 'running' | 'idle' | 'requires_action' | 'unknown';
  stoppable?: boolean;
}

export interface ChangedFile {
  /** Relative to the session's folder, with forward slashes. */
  path: string;
  change: 'added' | 'modified' | 'deleted';
  added: number;
  removed: number;
  /** Whether the agent said that it edited the file. If not, the file merely changed during the turn. */
  reported: boolean;
}

interface Placed {
  /** The id of the subagent or tool call under which this is nested. */
  parent?: string;
  /** Only in a view: the big bodies were left out, and `ChatCalls.item` has them. */
  deferred?: true;
}

export interface UserItem extends Placed {
  kind: 'user';
  text: string;
  attachments?: Attachment[];
  /** Muster's own words that went with it, for a runtime whose only memory is the transcript. Not shown. */
  preamble?: string;
  at: number;
  id?: string;
  /** It joined a running turn rather than starting one. */
  steered?: boolean;
  /** The agent's name for the point just before this prompt, from which it can fork. */
  cursor?: string;
}

/** Markdown. A long message is several parts, cut between blocks, whose texts join to exactly what was said. */
export interface TextItem extends Placed {
  kind: 'agent' | 'thought';
  text: string;
  id?: string;
  /** Not the first part of its message. */
  continues?: true;
  /** When a huge code block or table had to be cut: its opening lines, to render ahead of `text`. */
  lead?: string;
}

export interface ToolItem extends Placed, ToolCall {
  kind: 'tool';
  id: string;
}

export interface NoticeItem extends Placed, Notice {
  kind: 'notice';
  id?: string;
}

export interface MediaItem extends Placed {
  kind: 'media';
  media: Attachment;
}

export interface SubagentItem extends Placed, Subagent {
  kind: 'subagent';
}

export interface ChangesItem extends Placed {
  kind: 'changes';
  /** The index of the prompt that began the turn. */
  turn: number;
  files: ChangedFile[];
  /** Files beyond those listed. */
  more?: number;
  /** Such as what the snapshot leaves out. */
  note?: string;
}

/** One row of a transcript. Its index never changes, and an item is replaced, never mutated. */
export type Item = UserItem | TextItem | ToolItem | NoticeItem | MediaItem | SubagentItem | ChangesItem;

export type IndexedItem = [index: number, item: Item];

export const isOpenTool = ({ status }: ToolCall): boolean => status === 'pending' || status === 'in_progress';
