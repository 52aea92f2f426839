// A read is only a window on a chat. This works out what in it is new to the transcript.
import { createHash, randomUUID } from 'node:crypto';
import type { Item } from '../../core/items';
import type { ChatMessage, ChatRead } from './results';

/** Messages are told apart by their start, since scripts cut long ones short. */
const HEAD_CHARS = 200;
/** What is remembered of each chat. A window that starts before that is the user reading old messages. */
export const REMEMBERED_MESSAGES = 400;
/** The transcript can revise only its recent items. */
const REVISABLE_MESSAGES = 50;
/** An item's id carries what is needed to merge against it after a restart: its chat, its position and its start. */
const ITEM_ID = /^ide:(\w+):(\d*):(\w+):/;

interface Marked extends ChatMessage {
  /** The letters and digits of its start, which stay the same while its Markdown is half drawn. */
  head: string;
  hash: string;
}

interface Known extends Marked {
  id: string;
}

interface Chat {
  key: string;
  /** What the IDE last called it. Many scripts give a title here, or the same word for all. */
  ideId?: string;
  messages: Known[];
}

export type Change =
  | { kind: 'added' | 'revised'; id: string; message: ChatMessage }
  /**
   * `switched` precedes another chat's messages, `unrelated` those that may also be a distant part of the same chat,
   * and `rewritten` a prompt that took the place of an earlier one.
   */
  | { kind: 'switched' | 'unrelated' | 'rewritten' | 'gap' };

const lettersOf = (text: string) => text.replace(/[^\p{L}\p{N}]+/gu, '') || text.trim();

function mark(message: ChatMessage): Marked {
  const head = lettersOf(message.text.slice(0, HEAD_CHARS * 8)).slice(0, HEAD_CHARS);
  const hash = message.role === 'user' ? createHash('sha1').update(head).digest('hex').slice(0, 12) : '0';
  return { ...message, head, hash };
}

function same(a: Marked, b: Marked): boolean {
  if (a.role !== b.role || a.position !== b.position) return false;
  return a.role === 'user' ? a.hash === b.hash : a.head.startsWith(b.head) || b.head.startsWith(a.head);
}

/**
 * For each of `window`, its index in `known`, or -1: the longest common subsequence. Where a chat repeats itself,
 * the earliest of the window go with the latest known, so that the last repeat counts as new.
 */
function align(known: Marked[], window: Marked[]): number[] {
  const width = window.length + 1;
  const lengths = new Uint16Array((known.length + 1) * width);
  const at = (k: number, w: number) => lengths[k * width + w]!;
  known.forEach((old, k) =>
    window.forEach((seen, w) => {
      lengths[(k + 1) * width + w + 1] = same(old, seen) ? at(k, w) + 1 : Math.max(at(k, w + 1), at(k + 1, w));
    }),
  );
  const places = window.map(() => -1);
  for (let k = known.length, w = window.length; at(k, w) > 0;) {
    if (at(k, w - 1) === at(k, w)) w--;
    else if (same(known[k - 1]!, window[w - 1]!)) places[--w] = --k;
    else k--;
  }
  return places;
}

/** Where each of `window` belongs in a chat, and from where on the window is new. */
function overlap(known: Known[], window: Marked[]): { places: number[]; newFrom: number } {
  const places = align(known, window);
  const firstMatch = places.findIndex((place) => place >= 0);
  const scrolledUp = firstMatch > 0 && places[firstMatch] === 0 && known[0]!.position === undefined;
  const start = scrolledUp ? firstMatch : 0;
  // An unknown prompt begins something new, however familiar the replies to it are.
  const unknown = window.findIndex(({ role }, index) => index >= start && role === 'user' && places[index] === -1);
  const newFrom = unknown < 0 ? window.length : unknown;
  return { places: places.map((place, index) => (index < newFrom ? place : -1)), newFrom };
}

/** Rows before the last known one that were never seen have no place in the transcript any more. */
function withoutOlder({ messages }: Chat, window: Marked[]): Marked[] {
  const last = messages.at(-1)?.position ?? -1;
  const seen = new Set(messages.map(({ position }) => position));
  return window.filter(({ position }) => position === undefined || position > last || seen.has(position));
}

export class Merger {
  private readonly chats: Chat[] = [];
  private current?: Chat;
  /** The last read showed a chat with nothing in it. */
  private wasEmpty = false;

  constructor(history: Item[] = []) {
    let unplaced: string | undefined;
    for (const item of history) {
      if (item.kind !== 'tool' && item.kind !== 'user' && item.kind !== 'agent' && item.kind !== 'thought') continue;
      const text = item.kind === 'tool' ? (item.output ?? item.title) : item.text;
      const { id = '' } = item;
      const [, key, place, hash = ''] = ITEM_ID.exec(id) ?? [];
      // A prompt that the chat was at work on before it showed it has no such id. It belongs before its reply.
      if (!key && item.kind === 'user') unplaced = text;
      if (!key) continue;
      const position = place ? Number(place) : undefined;
      const { messages } = (this.current = this.chats.find((chat) => chat.key === key) ?? this.addChat(key));
      if (unplaced)
        messages.push({ ...mark({ role: 'user', text: unplaced, position: position && position - 1 }), id: '' });
      messages.push({ ...mark({ role: item.kind, text, position }), hash, id });
      unplaced = undefined;
    }
  }

  /** The position from which messages are missing before this window, if any are. */
  gapBefore(read: ChatRead): number | undefined {
    const first = read.messages[0]?.position;
    if (!first) return undefined;
    const last = this.chatFor(read, read.messages.map(mark), false)?.messages.at(-1)?.position ?? -1;
    // The last known row may have grown since.
    return first > last + 1 ? Math.max(last, 0) : undefined;
  }

  /** `prompted` says that Muster has just sent a prompt. */
  merge(read: ChatRead, prompted = false): Change[] {
    const marked = read.messages.map(mark);
    if (marked.length === 0) {
      this.wasEmpty = true;
      return [];
    }
    const chat = this.chatFor(read, marked, prompted) ?? this.addChat(randomUUID().slice(0, 8));
    const surelyAnother = this.wasEmpty || marked[0]!.position !== undefined || this.current?.ideId !== read.id;
    const changes: Change[] =
      this.current && this.current !== chat ? [{ kind: surelyAnother ? 'switched' : 'unrelated' }] : [];
    this.current = chat;
    this.wasEmpty = false;
    chat.ideId = read.id;
    this.mergeInto(chat, withoutOlder(chat, marked), changes);
    chat.messages = chat.messages.slice(-REMEMBERED_MESSAGES);
    return changes;
  }

  private addChat(key: string): Chat {
    const chat = { key, messages: [] };
    this.chats.push(chat);
    return chat;
  }

  /** Neither ids nor titles can be trusted alone: they change, and they repeat. */
  private chatFor({ id, status }: ChatRead, window: Marked[], prompted: boolean): Chat | undefined {
    const prompts = window.filter(({ role }) => role === 'user');
    const justBegun =
      this.wasEmpty && prompts.length === 1 && !prompts[0]!.position && (prompted || window.length === 1);
    if (justBegun && (prompted || status === 'busy')) return undefined;

    const { current } = this;
    const isCurrent = current && (current.ideId ?? id) === id;
    const fit = (chat: Chat) => {
      const part = withoutOlder(chat, window);
      const { places } = overlap(chat.messages, part);
      const matched = places.filter((place) => place >= 0).length;
      // Another chat may open with the same words. It is this one only if nothing that both hold differs.
      const last = Math.max(...places);
      const differs = last < chat.messages.length - 1 && places.at(-1) === -1;
      return differs && (chat.ideId ?? id) !== id ? 0 : matched;
    };
    if (isCurrent && fit(current) > 0) return current;
    // Positions say that the window has moved on, or back, within the same chat.
    const first = window[0]!.position;
    const movedWithin = first !== undefined && !current?.messages.some(({ position }) => position === first);
    if (isCurrent && current.ideId !== undefined && (movedWithin || first)) return current;
    const byLikeness = this.chats.toReversed().sort((a, b) => Number(b.ideId === id) - Number(a.ideId === id));
    const alike = byLikeness.find((chat) => fit(chat) > 0);
    if (alike) return alike;
    if (first && !isCurrent) return this.chats.findLast((chat) => chat.ideId === id);
    // With nothing in common, a chat is the same only while it is seen to be at work.
    return isCurrent && (movedWithin || (!this.wasEmpty && (prompted || status === 'busy'))) ? current : undefined;
  }

  private mergeInto(chat: Chat, window: Marked[], changes: Change[]): void {
    const known = chat.messages;
    const { places, newFrom } = overlap(known, window);
    const lastTurn = known.findLastIndex(({ role }) => role === 'user');
    const revisable = known.length - REVISABLE_MESSAGES;
    const lastPosition = known.at(-1)?.position ?? -1;
    const firstPlace = places.find((place) => place >= 0);
    /** By the index of the known message that they follow: a part may appear between two others. */
    const added = new Map<number, Known[]>();
    const add = (message: Marked, after: number) => {
      const id = `ide:${chat.key}:${message.position ?? ''}:${message.hash}:${randomUUID().slice(0, 8)}`;
      added.set(after, [...(added.get(after) ?? []), { ...message, id }]);
      changes.push({ kind: 'added', id, message });
    };
    const revise = (place: number, message: Marked) => {
      const old = known[place]!;
      if (old.role === 'user' || place < revisable || (old.text === message.text && !old.running === !message.running))
        return;
      const [before, now] = [lettersOf(old.text), lettersOf(message.text)];
      const cutShort = now.length < before.length && (before.startsWith(now) || place < lastTurn);
      if (cutShort) return;
      known[place] = { ...message, id: old.id };
      changes.push({ kind: 'revised', id: old.id, message });
    };

    if ((window[0]?.position ?? 0) > lastPosition + 1) changes.push({ kind: 'gap' });
    let previous: number | undefined;
    window.slice(0, newFrom).forEach((message, index) => {
      const place = places[index]!;
      if (place >= 0) return revise((previous = place), message);
      // The transcript has parts in the order in which they appeared, which after a restart is all that is known.
      const moved = known.findIndex((old, at) => at > lastTurn && !places.includes(at) && same(old, message));
      if (moved >= 0 && (previous ?? -1) >= lastTurn) return revise((places[index] = moved), message);
      const inLastRow = message.position !== undefined && message.position >= lastPosition;
      const next =
        previous === undefined
          ? known.findIndex(({ position }) => inLastRow && position === message.position)
          : previous + 1;
      const stale = known[next];
      // A message of the last turn may be rewritten whole, as "Thinking" is by the answer.
      if (
        next > lastTurn &&
        stale?.role === message.role &&
        stale.position === message.position &&
        !places.includes(next)
      ) {
        revise((previous = next), message);
      } else if (
        inLastRow ||
        (previous === undefined ? firstPlace === undefined && message.position === undefined : previous >= lastTurn)
      ) {
        add(message, previous ?? (firstPlace ?? known.length) - 1);
      }
    });

    const fresh = window.slice(newFrom);
    const from = fresh[0]?.position ?? Infinity;
    if (from <= lastPosition) changes.push({ kind: 'rewritten' });
    for (const message of fresh) add(message, known.length);
    const placed = [-1, ...known.keys()].flatMap((index) => [known[index] ?? [], added.get(index) ?? []].flat());
    chat.messages = [...placed.filter(({ position = -1 }) => position < from), ...(added.get(known.length) ?? [])];
  }
}
