// The one place that knows the loose shapes in which scripts answer.

export interface Point {
  x: number;
  y: number;
}

export interface ChatMessage {
  role: 'user' | 'agent' | 'thought' | 'tool';
  text: string;
  /** The number of its row in the whole chat, if the script knows. Several messages may share a row. */
  position?: number;
  label?: string;
  running?: boolean;
}

export interface Question {
  message: string;
  buttons: string[];
}

/** What an IDE shows of a chat at one moment. */
export interface ChatRead {
  id?: string;
  title?: string;
  status: 'idle' | 'busy' | 'hidden' | 'unknown';
  messages: ChatMessage[];
  /** The chat is scrolled up, and what is below is not in the page. */
  endHidden: boolean;
  draft: string;
  question?: Question;
  model?: string;
  mode?: string;
}

export interface Outcome {
  done: boolean;
  /** The script asks for a real click here. */
  click?: Point;
  /** The script asks for the prompt to be typed. */
  type?: { selector?: string; click?: Point };
  reason: string;
}

export interface Entry {
  id: string;
  name: string;
  active?: boolean;
}

export interface IdeNotification {
  index: number;
  message: string;
  severity: 'info' | 'warning' | 'error';
}

type Fields = Record<string, unknown>;

const STATUSES: [RegExp, ChatRead['status']][] = [
  [/^(idle|ready|completed?|done|cancell?ed|aborted|stopped|none)$/, 'idle'],
  [/^(generating|streaming|thinking|running|working|busy|loading|waiting_approval)$/, 'busy'],
  [/^panel_hidden$/, 'hidden'],
];
const DONE_WORDS = /^(sent|switched|clicked|created|focused|visible|opened|dismissed|resolved|ok|true)\b/i;
const DONE_FIELDS = [
  'sent',
  'switched',
  'created',
  'resolved',
  'dismissed',
  'opened',
  'focused',
  'visible',
  'success',
  'ok',
];
/** Enough of a wrong result to recognise it. */
const QUOTED_CHARS = 200;

/** Several times a model's whole context, and every read is compared with the last. */
const MAX_RESULT_CHARS = 16_000_000;

const fieldsOf = (value: unknown): Fields => (value && typeof value === 'object' ? (value as Fields) : {});
const listOf = (value: unknown): unknown[] | undefined => (Array.isArray(value) ? value : undefined);
const wordOf = (...values: unknown[]): string | undefined =>
  values
    .map((value) => (typeof value === 'number' ? String(value) : value))
    .find((value): value is string => typeof value === 'string' && value !== '');
const pointOf = (x: unknown, y: unknown): Point | undefined =>
  typeof x === 'number' && typeof y === 'number' ? { x, y } : undefined;

const unexpected = (value: unknown): string =>
  wordOf(fieldsOf(value).error) ?? `It returned ${String(JSON.stringify(value)).slice(0, QUOTED_CHARS)}.`;

/** A result may be JSON text, or the value itself. */
export function parsed(raw: unknown): unknown {
  if ((typeof raw === 'string' ? raw : JSON.stringify(raw ?? null)).length > MAX_RESULT_CHARS) {
    throw new Error(`It returned more than ${MAX_RESULT_CHARS.toLocaleString('en')} characters.`);
  }
  if (typeof raw !== 'string') return raw;
  try {
    return JSON.parse(raw);
  } catch {
    return raw;
  }
}

/** The script says that this is not its webview. */
export const isSkip = (value: unknown): boolean =>
  typeof value === 'string'
    ? value.includes('__adhdev_skip_iframe')
    : '__adhdev_skip_iframe' in fieldsOf(value) || wordOf(fieldsOf(value).error) === '__adhdev_skip_iframe';

function textOfContent(content: unknown): string {
  const blocks = listOf(content)?.map((block) => wordOf(block, fieldsOf(block).text, fieldsOf(block).uri) ?? '');
  return blocks ? blocks.filter(Boolean).join('\n\n') : (wordOf(content) ?? '');
}

function messageOf(value: unknown): ChatMessage[] {
  const { role, kind, content, position, meta } = fieldsOf(value);
  const text = textOfContent(content);
  if (!text.trim()) return [];
  const place = typeof position === 'number' ? { position } : {};
  if (role === 'user' || role === 'human') return [{ role: 'user', text, ...place }];
  if (role === 'tool' || kind === 'tool' || kind === 'terminal') {
    const { label, isRunning } = fieldsOf(meta);
    return [{ role: 'tool', text, label: wordOf(label), running: isRunning === true, ...place }];
  }
  return [{ role: kind === 'thought' ? 'thought' : 'agent', text, ...place }];
}

function questionOf(modal: unknown): Question {
  const { message, title, buttons, actions } = fieldsOf(modal);
  const labels = (listOf(buttons) ?? listOf(actions) ?? []).map((button) =>
    wordOf(button, fieldsOf(button).text, fieldsOf(button).label),
  );
  return {
    message: wordOf(message, title) ?? '',
    buttons: [...new Set(labels.filter((label) => label !== undefined))],
  };
}

/** Throws with the script's own reason if the result is no chat. */
export function chatOf(value: unknown): ChatRead {
  const chat = fieldsOf(value);
  const word = wordOf(chat.status)?.toLowerCase() ?? '';
  const messages = listOf(chat.messages);
  const status = chat.isVisible === false ? 'hidden' : (STATUSES.find(([words]) => words.test(word))?.[1] ?? 'unknown');
  if (status !== 'hidden' && (word === 'error' || chat.error || !messages)) throw new Error(unexpected(value));
  return {
    id: wordOf(chat.id),
    title: wordOf(chat.title),
    status,
    messages: messages?.flatMap(messageOf) ?? [],
    endHidden: chat.endHidden === true,
    draft: wordOf(chat.inputContent) ?? '',
    question: chat.activeModal || word === 'waiting_approval' ? questionOf(chat.activeModal) : undefined,
    model: wordOf(chat.model),
    mode: wordOf(chat.mode),
  };
}

/** For every script that does something. */
export function outcomeOf(value: unknown): Outcome {
  const fields = fieldsOf(value);
  const done =
    value === true || DONE_WORDS.test(wordOf(value) ?? '') || DONE_FIELDS.some((name) => fields[name] === true);
  const outcome = { done, reason: wordOf(value) ?? unexpected(value) };
  if (done) return outcome;
  if (fields.needsTypeAndSend) {
    const { x, y } = fieldsOf(fields.clickCoords);
    return { ...outcome, type: { selector: wordOf(fields.selector), click: pointOf(x, y) } };
  }
  if (fields.found === true) return { ...outcome, click: pointOf(fields.x, fields.y) };
  return fields.action === 'click' ? { ...outcome, click: pointOf(fields.clickX, fields.clickY) } : outcome;
}

/** For chats, models and modes. */
export function entriesOf(value: unknown): Entry[] {
  const fields = fieldsOf(value);
  const list = [value, fields.sessions, fields.modes, fields.models, fields.options].map(listOf).find(Boolean);
  if (!list || (fields.error && list.length === 0)) throw new Error(unexpected(value));
  const current = wordOf(fields.current, fields.currentValue);
  return list.flatMap((item) => {
    const entry = fieldsOf(item);
    const name = wordOf(item, entry.title, entry.name, entry.label, entry.id, entry.value);
    const id = wordOf(entry.id, entry.value) ?? name;
    return name && id ? [{ id, name, active: entry.active === true || current === id || current === name }] : [];
  });
}

export function notificationsOf(value: unknown): IdeNotification[] {
  const list = listOf(value) ?? listOf(fieldsOf(value).notifications);
  if (!list) throw new Error(unexpected(value));
  return list.flatMap((item, place) => {
    const { index, message, severity } = fieldsOf(item);
    const known = severity === 'error' || severity === 'warning' ? severity : 'info';
    const text = wordOf(message);
    return text ? [{ index: typeof index === 'number' ? index : place, message: text, severity: known }] : [];
  });
}
