import { promptChars, type Prompt } from '../../../src/core/prompt';

/** What a page keeps is rewritten at every key, so larger attachments are kept by the host alone. */
const KEPT_CHARS = 100_000;

/** A prompt whose `send` has not been answered. `after` is how many items the transcript had. */
export interface Sending {
  prompt: Prompt;
  after: number;
}

export interface Unconfirmed {
  draft?: Prompt;
  sending?: Sending[];
}

export const keepable = (prompt: Prompt): Prompt => (promptChars(prompt) > KEPT_CHARS ? { text: prompt.text } : prompt);

const keyOf = (sessionId: string) => `muster.unconfirmed.${sessionId}`;

/**
 * What the host has not confirmed that it has, by session. It is in the browser's storage as well, where the next page
 * finds it: when the extension host dies, VS Code leaves the old page up and gives its state to nobody.
 */
export class Backup {
  private readonly held = new Map<string, Unconfirmed>();

  constructor(private readonly shelf = (): Pick<Storage, 'getItem' | 'setItem' | 'removeItem'> => localStorage) {}

  of(sessionId: string): Unconfirmed {
    try {
      return this.held.get(sessionId) ?? (JSON.parse(this.shelf().getItem(keyOf(sessionId)) ?? '{}') as Unconfirmed);
    } catch {
      return {};
    }
  }

  update(sessionId: string, change: Unconfirmed): void {
    const { draft, sending = [] } = { ...this.of(sessionId), ...change };
    this.held.set(sessionId, { draft, sending });
    const light: Unconfirmed = {
      draft: draft && keepable(draft),
      sending: sending.map((one) => ({ ...one, prompt: keepable(one.prompt) })),
    };
    try {
      if (draft || sending.length) this.shelf().setItem(keyOf(sessionId), JSON.stringify(light));
      else this.shelf().removeItem(keyOf(sessionId));
    } catch {
      // The storage is full or blocked. This page still has its own copy.
    }
  }
}
