import type { Subagent } from './items';
import type { Action, Notice } from './notice';
import type { Prompt } from './prompt';
import type { Request } from './requests';

export type Status = 'starting' | 'idle' | 'working' | 'waiting' | 'failed' | 'stopped' | 'unknown';

export const STATUS_WORDS: Record<Status, string> = {
  starting: 'starting',
  idle: 'idle',
  working: 'working',
  waiting: 'needs you',
  failed: 'failed',
  stopped: 'stopped',
  unknown: 'status unknown',
};

/** A way to open a provider. */
export type Way = 'chat' | 'terminal' | 'ide';

/** A mode, a model, a thinking level or any other choice that the agent offers. A switch has no `choices`. */
export interface SessionOption {
  id: string;
  name: string;
  description?: string;
  /** `mode`, `model`, `thought_level`, `collaboration_mode` or anything else. */
  category?: string;
  value: string | boolean;
  choices?: { value: string; name: string; description?: string; group?: string }[];
}

export interface SlashCommand {
  /** Without the slash. */
  name: string;
  description: string;
  hint?: string;
}

export interface Plan {
  id: string;
  entries?: { text: string; status: 'pending' | 'in_progress' | 'completed' }[];
  markdown?: string;
}

export interface Usage {
  /** Tokens of context. */
  used?: number;
  size?: number;
  cost?: { amount: number; currency: string };
}

export interface QuotaMeter {
  label: string;
  usedPercent?: number;
  /** Epoch milliseconds. */
  resetsAt?: number;
}

/** What the agent has said of itself. What it has not said is absent or empty, never a made-up zero. */
export interface Reported {
  /** The agent's own id for the conversation, by which it is resumed. */
  agentSessionId?: string;
  agentTitle?: string;
  options: SessionOption[];
  commands: SlashCommand[];
  plans: Plan[];
  usage?: Usage;
  quota?: QuotaMeter[];
  account?: { signedIn: boolean; label?: string };
  suggestions?: string[];
  /** Entries for the session's menu, such as Sign Out. */
  actions?: Action[];
}

export interface QueuedPrompt extends Prompt {
  id: string;
  /** The window ended while it was being handed over, so the agent may have it already. */
  maybeSent?: true;
}

/** A control shows because its ability is here. */
export type Ability =
  | 'cancel'
  | 'steer'
  | 'fork'
  | 'forkAt'
  | 'paste'
  | 'terminal'
  | 'screenshot'
  | 'image'
  | 'audio'
  /** Prompts have a Rewind button, which runs the action `rewind` with the prompt's index. */
  | 'rewind'
  /** Approval cards can run the action `create-rule` with the request's id. */
  | 'rules';

/** A row of the history. */
export interface SessionSummary {
  id: string;
  providerId: string;
  providerName: string;
  way: Way;
  /** Exactly as the agent was first given it. */
  cwd: string;
  /** The workspace folder under which it is listed, in one spelling for all its paths. */
  folder: string;
  /** The user's name for it. */
  name?: string;
  agentTitle?: string;
  /** The start of its first prompt. */
  opening?: string;
  /** Tells untitled sessions of one provider apart. */
  number: number;
  createdAt: number;
  updatedAt: number;
  pinned?: boolean;
  /** It stays in the Sessions tree, across restarts, until it is closed. */
  open: boolean;
  agentSessionId?: string;
}

/** All that is stored of a session beside its items. */
export interface SessionRecord extends SessionSummary, Reported {
  /** Which of the provider's targets it is, such as one window of an IDE. Only the runtime reads it. */
  target?: string;
  draft?: Prompt;
  /** In a view, large attachments are empty. */
  queue: QueuedPrompt[];
  /** The queued prompt that is about to be handed over. This is stored first. */
  leavingId?: string;
  /** A turn is running. A record that is loaded this way was cut short. */
  inTurn: boolean;
  /** The index of the newest prompt that began a turn. Buttons of notices before it are spent. */
  turn?: number;
  unread: boolean;
  /** Ranges of items, end excluded, that a rewind took back. They are kept for Redo, and not shown. */
  rewound?: [from: number, to: number][];
  /** Goes with the next prompt. */
  preamble?: string;
}

export interface SessionState extends SessionRecord {
  status: Status;
  requests: Request[];
  abilities: Ability[];
  /** Those that have not finished. */
  subagents: Subagent[];
  /** The queue waits for the user: after Stop, a failure or a reload. */
  queuePaused: boolean;
  /** Matters of the moment, shown above the composer and not stored, by key. */
  banners: Record<string, Notice>;
  /** Another window owns it, and this one only reads. */
  foreign: boolean;
}

export type LiveFields = Omit<SessionState, keyof SessionRecord>;

/** What is not stored, as every session begins with it. */
export const liveFields = (): LiveFields => ({
  status: 'idle',
  requests: [],
  abilities: [],
  subagents: [],
  queuePaused: false,
  banners: {},
  foreign: false,
});

/** What a record holds beyond its summary, before anything has happened. */
export const blankDetails = () => ({ options: [], commands: [], plans: [], queue: [], inTurn: false, unread: false });

export const titleOf = (session: SessionSummary): string =>
  session.name ?? session.agentTitle ?? session.opening ?? `${session.providerName} #${session.number}`;

export const modeOf = ({ options }: Reported): SessionOption | undefined =>
  options.find((option) => option.category === 'mode');

export const valueNameOf = ({ value, choices }: SessionOption): string =>
  choices?.find((choice) => choice.value === value)?.name ?? String(value);

export const isRewound = ({ rewound }: Pick<SessionRecord, 'rewound'>, index: number): boolean =>
  rewound?.some(([from, to]) => from <= index && index < to) ?? false;
