import { signal } from '@preact/signals';
import { isBlank, promptChars, type Attachment, type Prompt } from '../../../src/core/prompt';
import type { PageStorage } from '../../shared/transport';

/** A pause in typing: the page's own storage covers the keys typed since the last save. */
const SAVE_DELAY_MS = 400;
/** The page's storage is rewritten at every key, so larger attachments are kept by the host alone. */
const KEPT_CHARS = 100_000;

const EMPTY: Prompt = { text: '' };

export interface KeptState {
  sessionId?: string;
  draft?: Prompt;
}

const sameAttachment = (a: Attachment, b: Attachment): boolean =>
  a.name === b.name && JSON.stringify(a) === JSON.stringify(b);

function joined(...prompts: (Prompt | undefined)[]): Prompt {
  const texts = prompts.map((prompt) => prompt?.text).filter(Boolean);
  const all = prompts.flatMap((prompt) => prompt?.attachments ?? []);
  const attachments = all.filter((one, at) => !all.slice(0, at).some((other) => sameAttachment(one, other)));
  return { text: texts.join('\n'), ...(attachments.length > 0 && { attachments }) };
}

/** What is in the composer. It is kept in the page's storage at once, and by the host a moment later. */
export class Draft {
  readonly prompt = signal(EMPTY);
  /** Prompts sent before the view knew its session. */
  readonly held = signal<Prompt[]>([]);

  private sessionId?: string;
  /** What the page's storage held at load, until the first snapshot says whether it is of that session. */
  private kept?: KeptState;
  private timer?: ReturnType<typeof setTimeout>;
  /** Text that the host could not be given, since the view had moved on to another session. */
  private readonly unsaved = new Map<string, Prompt>();

  constructor(
    private readonly save: (draft: Prompt) => unknown,
    private readonly storage?: PageStorage<KeptState>,
  ) {
    this.kept = storage?.getState();
  }

  /** Switches to a session, whose draft the host has as `saved`. Returns the prompts that waited for it. */
  open(sessionId: string, saved?: Prompt): Prompt[] {
    const { kept } = this;
    if (kept?.sessionId && kept.draft && !isBlank(kept.draft)) this.unsaved.set(kept.sessionId, kept.draft);
    if (this.sessionId && this.timer) this.unsaved.set(this.sessionId, this.prompt.value);
    const typedEarly = this.sessionId ? [] : [kept?.sessionId ? undefined : kept?.draft, this.prompt.value];
    const newer = this.unsaved.get(sessionId);
    const draft = joined(newer ? { attachments: saved?.attachments, ...newer } : saved, ...typedEarly);
    const held = this.held.value;
    this.unsaved.delete(sessionId);
    this.kept = undefined;
    this.sessionId = sessionId;
    this.held.value = [];
    // Sending clears the host's draft, so it is saved again after held prompts.
    const hostHasIt = !newer && !held.length && typedEarly.every((prompt) => !prompt || isBlank(prompt));
    this.set(draft, !hostHasIt);
    return held;
  }

  type(text: string): void {
    this.set({ ...this.prompt.value, text });
  }

  add(more: Prompt): void {
    this.set(joined(this.prompt.value, more));
    this.flush();
  }

  detach(attachment: Attachment): void {
    const { text, attachments = [] } = this.prompt.value;
    this.set({ text, attachments: attachments.filter((other) => other !== attachment) });
    this.flush();
  }

  /** After a send, which clears the host's copy too. */
  clear(): void {
    this.set(EMPTY, false);
  }

  hold(): void {
    this.held.value = [...this.held.value, this.prompt.value];
    this.clear();
  }

  /** Puts back a prompt that could not be sent, ahead of what was typed since. */
  restore(sessionId: string, prompt: Prompt): void {
    if (sessionId === this.sessionId) this.set(joined(prompt, this.prompt.value));
    else this.unsaved.set(sessionId, joined(prompt, this.unsaved.get(sessionId)));
  }

  flush(): void {
    if (!this.timer) return;
    this.cancelSave();
    this.save(this.prompt.value);
  }

  private cancelSave(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  private set(prompt: Prompt, needsSaving = true): void {
    this.prompt.value = prompt;
    this.cancelSave();
    if (needsSaving && this.sessionId) this.timer = setTimeout(() => this.flush(), SAVE_DELAY_MS);
    const draft = this.sessionId ? prompt : joined(this.kept?.draft, ...this.held.value, prompt);
    this.storage?.setState({
      sessionId: this.sessionId ?? this.kept?.sessionId,
      draft: promptChars(draft) > KEPT_CHARS ? { text: draft.text } : draft,
    });
  }
}
