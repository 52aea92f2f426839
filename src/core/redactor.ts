import type { SessionEvent } from './events';
import type { McpServer } from './mcp';

const SECRET_NAME = /(KEY|TOKEN|SECRET|PASSWORD|AUTH|AUTHORIZATION)$/i;
/** A shorter value is a switch or a word, and hiding it would garble ordinary text. */
const MIN_SECRET_CHARS = 12;
/** A stream shows this much of a key, as in `sk-ant`. Waiting from the first letter on would hold up ordinary words. */
const OPENING_CHARS = 6;
const HIDDEN = '[hidden]';

type Emit = (event: SessionEvent) => void;
type Chunk = Extract<SessionEvent, { type: 'text' | 'tool-output' }>;

const streamOf = (chunk: Chunk): string =>
  chunk.type === 'text' ? `${chunk.role} ${chunk.messageId} ${chunk.parent}` : chunk.id;

/** Keeps the keys that an agent was given out of logs and transcripts, even if it repeats them. */
export class Redactor {
  private readonly secrets = new Set<string>();

  add(...secrets: string[]): void {
    for (const secret of secrets.filter(({ length }) => length >= MIN_SECRET_CHARS)) {
      // Also as it is spelled inside a JSON message, since those are searched before they are parsed.
      this.secrets.add(JSON.stringify(secret).slice(1, -1)).add(secret);
    }
  }

  /** Takes the secrets among environment variables or HTTP headers. */
  addFrom(values: Record<string, string> = {}): void {
    for (const [name, value] of Object.entries(values)) {
      if (SECRET_NAME.test(name)) this.add(value.replace(/^(Bearer|Basic) /, ''));
    }
  }

  addServer(server: McpServer): void {
    this.addFrom(server.type === 'stdio' ? server.env : server.headers);
    this.add(...(server.secrets ?? []));
  }

  /** `kept` is how many of a key's first characters stay. */
  hide(text: string, kept = 0): string {
    for (const secret of this.secrets) {
      if (text.includes(secret)) text = text.replaceAll(secret, () => secret.slice(0, kept) + HIDDEN);
    }
    return text;
  }

  /**
   * Passes events on without the keys in them. A model spells a key out over several chunks, so what may be the
   * start of one waits for the next chunk, or for any other event. The user's own prompt stays as it was written.
   */
  guard(emit: Emit): Emit {
    let last: { chunk: Chunk; shownEnd: string; held: string } | undefined;
    const release = () => {
      const ended = last;
      last = undefined;
      if (ended?.held) emit({ ...ended.chunk, text: ended.held });
    };
    return (event) => {
      if (this.secrets.size === 0) return emit(event);
      if (event.type !== 'text' && event.type !== 'tool-output') {
        // Usage is reported in the middle of a message.
        if (event.type !== 'report') release();
        return emit(event.type === 'prompt' ? event : this.hideWithin(event));
      }
      if (last && streamOf(last.chunk) !== streamOf(event)) release();
      const { shownEnd = '', held = '' } = last ?? {};
      const text = this.hide(shownEnd + held + this.hide(event.text), OPENING_CHARS);
      const end = Math.max(shownEnd.length, this.safeLength(text));
      last = { chunk: event, shownEnd: text.slice(Math.max(0, end - OPENING_CHARS), end), held: text.slice(end) };
      if (end > shownEnd.length || !last.held) emit({ ...event, text: text.slice(shownEnd.length, end) });
    };
  }

  /** All of a text, but for what follows the opening of a key that it may end in the middle of. */
  private safeLength(text: string): number {
    let length = text.length;
    for (const secret of this.secrets) {
      const opening = secret.slice(0, OPENING_CHARS);
      let at = text.indexOf(opening, text.length - secret.length);
      while (at >= 0 && !secret.startsWith(text.slice(at))) at = text.indexOf(opening, at + 1);
      if (at >= 0) length = Math.min(length, at + OPENING_CHARS);
    }
    return length;
  }

  private hideWithin<T>(value: T): T {
    if (typeof value === 'string') return this.hide(value) as T;
    if (Array.isArray(value)) return value.map((part: unknown) => this.hideWithin(part)) as T;
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([name, part]) => [name, this.hideWithin(part)])) as T;
  }
}
