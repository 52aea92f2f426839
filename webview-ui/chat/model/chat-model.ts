import { batch, computed, signal, type ReadonlySignal } from '@preact/signals';
import type { UserItem } from '../../../src/core/items';
import { Emitter } from '../../../src/core/lifecycle';
import { noticeOf, type Action, type Notice } from '../../../src/core/notice';
import { isBlank, MAX_PROMPT_CHARS, promptChars, type Attachment } from '../../../src/core/prompt';
import type { Calls, HostMessage, Patch, Snapshot, ViewHost, ViewMessage } from '../../../src/core/protocol';
import { blankDetails, liveFields, type Ability, type SessionState } from '../../../src/core/state';
import { Caller } from '../../shared/caller';
import type { PageStorage, Transport } from '../../shared/transport';
import { Draft, type DraftPorts, type KeptState } from './draft';
import { ItemCache } from './item-cache';

export type ChatTransport = Transport<ViewMessage, HostMessage>;

/** What is shown until the first snapshot. */
const NO_SESSION: SessionState = {
  id: '',
  providerId: '',
  providerName: '',
  way: 'chat',
  cwd: '',
  folder: '',
  number: 0,
  createdAt: 0,
  updatedAt: 0,
  open: true,
  ...blankDetails(),
  ...liveFields(),
  status: 'starting',
};

const NEED_AN_EDITOR: Ability[] = ['fork', 'forkAt', 'terminal', 'rewind', 'rules'];

export const TOO_LARGE: Notice = {
  severity: 'error',
  title: 'That is too much for one prompt.',
  detail: `A prompt and its attachments can hold ${MAX_PROMPT_CHARS / 1e6} million characters.`,
};

/** An item to scroll to and open, with the text to mark in it and which of its occurrences to show. */
export interface Revealed {
  index: number;
  text?: string;
  occurrence?: number;
}

/** The view's copy of one session, kept current by the host's messages. */
export class ChatModel {
  readonly host = signal<ViewHost>({ name: '', editor: false });
  readonly calls: Caller<Calls>;
  readonly items: ItemCache;
  readonly draft: Draft;
  /** A failure in the view itself, shown as a banner. */
  readonly problem = signal<Notice>();
  readonly revealed = signal<Revealed>();
  readonly screenshot = signal<string>();
  readonly focusWanted = new Emitter();
  readonly findWanted = new Emitter();
  readonly sent = new Emitter();
  readonly cardOpened = new Emitter();

  /** The queue's first prompt, if it waits only for the agent to be ready, and not for a turn to end or for the user. */
  readonly leaving = computed(() => {
    const isHeldUp = this.busy.value || this.get('queuePaused') || this.get('status') === 'unknown';
    return isHeldUp ? undefined : this.get('queue')[0];
  });
  readonly canStop = computed(() => {
    if (this.get('foreign')) return false;
    return this.busy.value ? this.can('cancel') : this.leaving.value !== undefined;
  });

  private readonly state = signal(NO_SESSION);
  private readonly busy = computed(() => this.get('inTurn') || ['working', 'waiting'].includes(this.get('status')));
  private readonly fields = new Map<keyof SessionState, ReadonlySignal<unknown>>();
  /** Undefined while a snapshot is awaited. */
  private seq?: number;
  private lastSent?: string;
  private readonly attaching = new Set<Promise<boolean>>();

  constructor(
    private readonly transport: ChatTransport,
    storage?: PageStorage<KeptState>,
  ) {
    this.calls = new Caller((message) => transport.post(message));
    this.items = new ItemCache((from, to) => this.attempt(this.calls.call('page', from, to)));
    const ports: DraftPorts = {
      save: (...args) => this.calls.call('saveDraft', ...args),
      send: (prompt) => this.calls.call('send', prompt),
      refused: (error) => (this.problem.value = noticeOf(error)),
    };
    this.draft = new Draft(ports, storage);
  }

  /** Returns a function that disconnects. */
  connect(): () => void {
    const stopListening = this.transport.listen((message) => batch(() => this.receive(message)));
    this.sync();
    return () => {
      this.draft.flush();
      stopListening();
    };
  }

  /** One field of the session. A component that reads it is drawn again only when that field changes. */
  get<Key extends keyof SessionState>(key: Key): SessionState[Key] {
    let field = this.fields.get(key);
    if (!field) this.fields.set(key, (field = computed(() => this.state.value[key])));
    return field.value as SessionState[Key];
  }

  can(ability: Ability): boolean {
    if (this.get('foreign') || (NEED_AN_EDITOR.includes(ability) && !this.host.value.editor)) return false;
    return this.get('abilities').includes(ability);
  }

  run(name: string, arg?: string | number): void {
    this.runAction({ label: name, name, arg: arg?.toString() });
  }

  runAction(action: Action): void {
    this.calls.tell('runAction', action);
  }

  stop(): void {
    if (this.canStop.value) this.calls.tell('stop');
  }

  /** Shows a failure as a banner, and resolves to undefined for it. */
  async attempt<T>(work: Promise<T>): Promise<T | undefined> {
    try {
      return await work;
    } catch (error) {
      this.problem.value = noticeOf(error);
      return undefined;
    }
  }

  /** Adds attachments to the draft once they have been read. */
  attach(reading: Promise<Attachment[]>): void {
    const work = this.attempt(reading).then((attachments) => {
      this.attaching.delete(work);
      if (attachments?.length) this.draft.add({ text: '', attachments });
      return attachments !== undefined;
    });
    this.attaching.add(work);
  }

  /** Sends the draft, with the attachments that are still being read. It comes back if the host refuses it. */
  send(): void {
    if (this.attaching.size) return void Promise.all(this.attaching).then((read) => read.every(Boolean) && this.send());
    const prompt = this.draft.prompt.value;
    if (isBlank(prompt)) return;
    if (promptChars(prompt) > MAX_PROMPT_CHARS) return void (this.problem.value = TOO_LARGE);
    this.lastSent = prompt.text;
    this.draft.send(this.items.total);
    this.problem.value = this.revealed.value = undefined;
    this.sent.fire();
  }

  async lastPrompt(): Promise<string | undefined> {
    if (this.lastSent) return this.lastSent;
    const turn = this.get('turn');
    if (turn === undefined) return undefined;
    const item = this.items.at(turn) ?? (await this.attempt(this.calls.call('page', turn, turn + 1)))?.[0]?.[1];
    return item?.kind === 'user' ? this.attempt(this.promptText(turn, item)) : undefined;
  }

  /** Of a very long prompt, the view holds only the start. */
  async promptText(index: number, item: UserItem): Promise<string> {
    return (item.deferred ? ((await this.calls.call('item', index)) as UserItem) : item).text;
  }

  reveal(revealed: Revealed): void {
    this.items.unfoldTo(revealed.index);
    this.revealed.value = revealed;
  }

  private sync(): void {
    this.seq = undefined;
    this.transport.post({ type: 'sync' });
  }

  private receive(message: HostMessage): void {
    switch (message.type) {
      case 'snapshot':
        return this.takeSnapshot(message);
      case 'patch':
        return this.takePatch(message);
      case 'result':
        return this.calls.settle(message);
      case 'host':
        return void (this.host.value = message.host);
      case 'compose':
        this.draft.add({ text: message.text ?? '', attachments: message.attachments });
        return this.focusWanted.fire();
      case 'reveal':
        return this.reveal(message);
      case 'find':
        return this.findWanted.fire();
      case 'chime':
        return void import('../chime').then(({ chime }) => chime());
    }
  }

  private takeSnapshot(snapshot: Snapshot): void {
    const isNew = snapshot.state.id !== this.get('id');
    const wasForeign = this.get('foreign');
    this.seq = snapshot.seq;
    this.state.value = snapshot.state;
    this.items.takeSnapshot(snapshot, isNew);
    // Their answers may have been dropped while the page was hidden.
    this.attaching.clear();
    if (isNew) this.lastSent = this.problem.value = this.revealed.value = this.screenshot.value = undefined;
    if (isNew || wasForeign) this.draft.open(snapshot);
  }

  private takePatch(patch: Patch): void {
    if (this.seq === undefined) return;
    // Only a snapshot has the draft that the other window left.
    const isTakenOver = patch.state?.foreign === false;
    if (patch.seq !== this.seq + 1 || isTakenOver) return this.sync();
    this.seq = patch.seq;
    this.state.value = this.items.takePatch(this.state.value, patch);
  }
}
