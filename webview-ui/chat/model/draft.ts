import { signal } from '@preact/signals';
import { isBlank, type Attachment, type Prompt } from '../../../src/core/prompt';
import type { Snapshot } from '../../../src/core/protocol';
import type { PageStorage } from '../../shared/transport';
import { Backup, keepable, type Sending } from './backup';

/** A pause in typing: the page's own storage covers the keys typed since the last save. */
const SAVE_DELAY_MS = 400;

const EMPTY: Prompt = { text: '' };

export interface KeptState {
  sessionId?: string;
  draft?: Prompt;
}

export interface DraftPorts {
  save(draft: Prompt, keepAttachments?: boolean): Promise<void>;
  /** Clears the host's draft too. */
  send(prompt: Prompt): Promise<void>;
  refused(error: unknown): void;
}

const sameAttachment = (a: Attachment, b: Attachment): boolean =>
  a.name === b.name && JSON.stringify(a) === JSON.stringify(b);

function joined(...prompts: (Prompt | undefined)[]): Prompt {
  const texts = prompts.map((prompt) => prompt?.text).filter(Boolean);
  const all = prompts.flatMap((prompt) => prompt?.attachments ?? []);
  const attachments = all.filter((one, at) => !all.slice(0, at).some((other) => sameAttachment(one, other)));
  return { text: texts.join('\n'), ...(attachments.length > 0 && { attachments }) };
}

const filled = (prompt?: Prompt): Prompt | undefined => (prompt && !isBlank(prompt) ? prompt : undefined);

const arrived = ({ prompt: { text }, after }: Sending, { state, items }: Snapshot): boolean =>
  state.queue.some((queued) => queued.text === text) ||
  items.some(
    ([index, item]) =>
      index >= after && item.kind === 'user' && (item.deferred ? text.startsWith(item.text) : item.text === text),
  );

/** What is in the composer, from the first key until the host has it as a prompt. */
export class Draft {
  readonly prompt = signal(EMPTY);
  /** Prompts sent before the view knew its session. */
  readonly held = signal<Prompt[]>([]);

  private sessionId?: string;
  /** What the page's storage held at load, until the first snapshot says whether it is of that session. */
  private kept?: KeptState;
  /** The attachments that last went to the host, which has them once `confirmed`. */
  private given?: { attachments?: Attachment[]; confirmed?: boolean };
  private timer?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly host: DraftPorts,
    private readonly storage?: PageStorage<KeptState>,
    private readonly backup = new Backup(),
  ) {
    this.kept = storage?.getState();
  }

  /** Switches to the session of a snapshot, with whatever of its text never reached the host. */
  open(snapshot: Snapshot): void {
    const { id, draft: saved } = snapshot.state;
    const { kept, backup } = this;
    if (kept?.sessionId && filled(kept.draft)) {
      backup.update(kept.sessionId, { draft: backup.of(kept.sessionId).draft ?? kept.draft });
    }
    const { draft: newer, sending = [] } = backup.of(id);
    const lost = sending.filter((one) => !arrived(one, snapshot)).map(({ prompt }) => prompt);
    const early = this.sessionId ? undefined : filled(joined(kept?.sessionId ? EMPTY : kept?.draft, this.prompt.value));
    // The host's draft is older than any prompt that was being sent.
    const own = newer ? { attachments: saved?.attachments, ...newer } : lost.length ? undefined : saved;
    const draft = joined(...lost, own, early);
    const held = this.held.value;
    backup.update(id, { sending: [] });
    this.kept = this.given = undefined;
    this.sessionId = id;
    this.held.value = [];
    for (const prompt of held) void this.deliver(id, { prompt, after: snapshot.total });
    this.set(draft, Boolean(newer ?? early) || held.length + lost.length > 0);
  }

  type(text: string): void {
    this.set({ ...this.prompt.value, text });
  }

  add(more: Prompt): void {
    if (isBlank(more)) return;
    this.set(joined(this.prompt.value, more));
    this.flush();
  }

  detach(attachment: Attachment): void {
    const { text, attachments = [] } = this.prompt.value;
    this.set({ text, attachments: attachments.filter((other) => other !== attachment) });
    this.flush();
  }

  /** Empties the composer. If the host refuses the prompt, it comes back ahead of what was typed since. */
  send(after: number): void {
    const prompt = this.prompt.value;
    if (this.sessionId) void this.deliver(this.sessionId, { prompt, after });
    else this.held.value = [...this.held.value, prompt];
    this.set(EMPTY, false);
  }

  flush(): void {
    const { sessionId, backup } = this;
    const draft = this.prompt.value;
    if (!this.timer || !sessionId) return;
    this.cancelSave();
    this.save(draft).then(
      () => backup.of(sessionId).draft === draft && backup.update(sessionId, { draft: undefined }),
      // It stays in the backup, and sending it will say what is wrong.
      () => {},
    );
  }

  /** Attachments can be megabytes, so they travel once and not at every pause in typing. */
  private async save(draft: Prompt): Promise<void> {
    const { text, attachments } = draft;
    if (attachments?.length && this.given?.confirmed && this.given.attachments === attachments) {
      // Another view has sent or changed the draft.
      return this.host.save({ text }, true).catch((error: unknown) => {
        this.given = undefined;
        return draft === this.prompt.value ? this.save(draft) : Promise.reject(error);
      });
    }
    const given: Draft['given'] = (this.given = { attachments });
    await this.host.save(draft);
    given.confirmed = true;
  }

  private async deliver(sessionId: string, sending: Sending): Promise<void> {
    const { backup } = this;
    this.given = undefined;
    const answer = this.host.send(sending.prompt);
    backup.update(sessionId, { sending: [...(backup.of(sessionId).sending ?? []), sending] });
    try {
      await answer;
    } catch (error) {
      this.host.refused(error);
      if (sessionId === this.sessionId) this.set(joined(sending.prompt, this.prompt.value));
      else backup.update(sessionId, { draft: joined(sending.prompt, backup.of(sessionId).draft) });
    }
    backup.update(sessionId, { sending: backup.of(sessionId).sending?.filter((other) => other !== sending) });
  }

  private cancelSave(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  private set(prompt: Prompt, needsSaving = true): void {
    const { sessionId, kept } = this;
    this.prompt.value = prompt;
    this.cancelSave();
    if (sessionId) {
      this.backup.update(sessionId, { draft: needsSaving ? prompt : undefined });
      if (needsSaving) this.timer = setTimeout(() => this.flush(), SAVE_DELAY_MS);
    }
    const draft = sessionId ? prompt : joined(kept?.draft, ...this.held.value, prompt);
    this.storage?.setState({ sessionId: sessionId ?? kept?.sessionId, draft: keepable(draft) });
  }
}
