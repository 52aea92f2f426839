import type { IndexedItem, Item } from './items';
import type { Action } from './notice';
import type { Attachment, Prompt } from './prompt';
import type { Answer } from './requests';
import type { SessionState } from './state';

/** The last screenfuls of a session. Whatever the view held before is void. */
export interface Snapshot {
  type: 'snapshot';
  seq: number;
  state: SessionState;
  /** How many items the transcript has. */
  total: number;
  items: IndexedItem[];
}

/** What changed since the message numbered `seq - 1`. */
export interface Patch {
  type: 'patch';
  seq: number;
  total: number;
  /** Fields that changed, with null for one that is gone. `draft` comes only in a snapshot. */
  state?: { [Key in keyof SessionState]?: SessionState[Key] | null };
  /** New and replaced items. Of a burst only the last few travel; `page` has the others. */
  items?: IndexedItem[];
  /** The item's text from `at` on is now `text`. */
  appends?: [index: number, at: number, text: string][];
  /** Items that changed and did not travel. */
  stale?: number[];
}

/** The commands of one session. Views, the palette and the API all call these. */
export interface ChatCalls {
  /** Goes at once when the agent is idle, and otherwise joins the queue. It clears the draft. */
  send(prompt: Prompt): Promise<void>;
  /**
   * Like `send`, it resolves once the store has been written, so a view may then forget its own copy.
   * With `keepAttachments`, those of the saved draft stay and need not travel again. It rejects if that has none.
   */
  saveDraft(draft: Prompt, keepAttachments?: boolean): Promise<void>;
  stop(): Promise<void>;
  /** Resolves to false if the request was no longer open. */
  answer(requestId: string, answer: Answer): Promise<boolean>;
  setOption(id: string, value: string | boolean): Promise<void>;
  /** Every session has `retry`, `continue`, `stop`, `take-over`, and `dismiss` (a banner's key). */
  runAction(action: Action): Promise<void>;
  stopTool(id: string): Promise<void>;

  editQueued(id: string, text: string): Promise<void>;
  moveQueued(id: string, position: number): Promise<void>;
  /** Gives the prompt, whole. */
  removeQueued(id: string): Promise<Prompt>;
  /** Puts a queued prompt into the running turn. */
  steerQueued(id: string): Promise<void>;
  /** Puts a queued prompt into the input of a terminal whose readiness is unknown. */
  pasteQueued(id: string): Promise<void>;
  resumeQueue(): Promise<void>;

  /** Items without their big bodies, up to and not including `to`. */
  page(from: number, to: number): Promise<IndexedItem[]>;
  /** One item, whole. */
  item(index: number): Promise<Item | undefined>;
  /** The Markdown of the whole message that this item is a part of. */
  messageText(index: number): Promise<string>;
  find(text: string): Promise<[index: number, count: number][]>;
  screenshot(): Promise<string | undefined>;
}

export interface Mention {
  /** For `attach`. */
  id: string;
  kind: 'file' | 'folder' | 'symbol' | 'problems';
  label: string;
  description?: string;
}

/** What only an editor can do for a view. */
export interface EditorCalls {
  /** A web address, or a path (absolute, or relative to the session's folder) with an optional `:line` or `#Lline`. */
  openLink(target: string): Promise<void>;
  /** Opens a tool call's diffs of one file in the diff editor: of the item at an index, or of a request by its id. */
  openDiff(source: number | string, path: string): Promise<void>;
  mentions(query: string): Promise<Mention[]>;
  /** Turns a mention's id or a dropped URI into what will be sent. */
  attach(idOrUri: string): Promise<Attachment[]>;
  pickFiles(): Promise<Attachment[]>;
  newChat(): Promise<void>;
  /** Opens a copy of the session: whole, or up to the prompt at this index. */
  fork(index?: number): Promise<void>;
}

export type Calls = ChatCalls & EditorCalls;

export type ViewMessage =
  /** Asks for a snapshot: when the page has loaded, and when it sees a gap. */
  | { type: 'sync' }
  /** Without an `id` it gets no answer, and a failure shows as a banner. */
  | { type: 'call'; id?: number; method: keyof Calls; args: unknown[] };

export interface ViewHost {
  /** The machine on which the agent runs. */
  name: string;
  /** Whether `EditorCalls` work. */
  editor: boolean;
  sideBar?: boolean;
  /** In pixels, if the user has set one. */
  fontSize?: number;
}

export type HostMessage =
  | Snapshot
  | Patch
  | { type: 'result'; id: number; value?: unknown; error?: string }
  | { type: 'host'; host: ViewHost }
  /** Adds to what is in the composer, and focuses it. */
  | { type: 'compose'; text?: string; attachments?: Attachment[] }
  /** Scrolls to an item, opens it and marks `text` in it. */
  | { type: 'reveal'; index: number; text?: string }
  /** Opens the find bar. */
  | { type: 'find' }
  /** Plays a short sound. */
  | { type: 'chime' };

/** Applies a patch to the state and the items that a view holds. An item that it cannot update is dropped, to be paged again. */
export function applyPatch(state: SessionState, items: Map<number, Item>, patch: Patch): SessionState {
  for (const index of patch.stale ?? []) items.delete(index);
  for (const [index, item] of patch.items ?? []) items.set(index, item);
  for (const [index, at, text] of patch.appends ?? []) {
    const item = items.get(index);
    if (item && 'text' in item && item.text.length >= at)
      items.set(index, { ...item, text: item.text.slice(0, at) + text });
    else items.delete(index);
  }
  if (!patch.state) return state;
  const fields = Object.entries({ ...state, ...patch.state }).filter(([, value]) => value !== null);
  return Object.fromEntries(fields) as unknown as SessionState;
}
