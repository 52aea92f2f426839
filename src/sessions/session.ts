import { setTimeout as sleep } from 'node:timers/promises';
import type { SessionEvent, TranscriptEvent } from '../core/events';
import { oneLine } from '../core/excerpt';
import type { Item } from '../core/items';
import type { Disposable, Subscribe } from '../core/lifecycle';
import { Failure, messageOf, noticeOf, type Action, type Notice } from '../core/notice';
import { isBlank, type Prompt } from '../core/prompt';
import { boundedReport } from '../core/report-limits';
import type { Answer } from '../core/requests';
import type { Link } from '../core/runtime';
import { isRewound, type SessionRecord, type SessionState } from '../core/state';
import type { StoredSession } from '../core/storage';
import { Banners } from './banners';
import { abilitiesOf, Connection } from './connection';
import { Journal, type SaveOutcome } from './journal';
import { OpenRequests } from './open-requests';
import { Outbox } from './outbox';
import { checkPromptSize, queueLeftBehind } from './prompt-queue';
import { askObservers, type Services } from './services';
import { isStoredField, StateCell, type Activity, type StateChange } from './session-state';

/** Enough of a first prompt to recognise it in a tab or a row. */
const OPENING_CHARS = 60;
/** A write takes milliseconds. A history that is locked or on a stalled disk must not hold up the chat. */
const STORE_WAIT_MS = 500;

/** One conversation: it takes the user's commands to its link, and folds the link's events into state and transcript. */
export class Session {
  readonly id: string;
  readonly journal: Journal;
  readonly outbox: Outbox;
  readonly onChange: Subscribe<StateChange>;
  private readonly cell: StateCell;
  private readonly requests: OpenRequests;
  private readonly connection: Connection;
  private readonly banners: Banners;
  private idleTimer?: NodeJS.Timeout;
  private viewers = 0;
  private ended = false;
  private adopting = false;
  /** The last turn failed, so trying again means sending its prompt again. */
  private turnFailed = false;

  constructor(
    private readonly services: Services,
    stored: StoredSession,
  ) {
    this.id = stored.record.id;
    const cell = (this.cell = new StateCell(stored.record));
    this.onChange = cell.onChange;
    this.banners = new Banners(cell);
    this.journal = new Journal(
      services.store,
      services.saveClock,
      stored,
      () => cell.record,
      (outcome) => this.afterSave(outcome),
    );
    this.requests = new OpenRequests({
      tool: (id) => this.journal.tool(id),
      decide: async (request) => (await askObservers(services, (o) => o.decide?.(this, request))).find(Boolean),
      deliver: async (id, answer) => (this.link ?? (await services.runtimeFor(this.state))).answer?.(id, answer),
      record: (id, decision) => this.emit({ type: 'tool', id, call: { decision } }),
      show: (requests) => cell.update({ requests }),
    });
    this.connection = new Connection({
      runtime: () => services.runtimeFor(this.state),
      context: () => ({
        sessionId: this.id,
        providerId: this.state.providerId,
        cwd: this.state.cwd,
        target: this.state.target,
        agentSessionId: this.state.agentSessionId,
        options: this.state.options,
        history: (limit, options) => this.history(limit, options),
        takePrompt: () => this.outbox.take(),
        takePreamble: () => this.outbox.takePreamble(),
        beforeTurn: async () => void (await Promise.all([this.leavingStored(), this.beforeTurn()])),
      }),
      receive: (event) => {
        if (event.type === 'banner') this.banners.tieToLink(event.key);
        this.emit(event);
      },
      opening: () => {
        this.banners.problem();
        cell.update({}, 'starting');
      },
      opened: (link) => {
        cell.update({ abilities: this.abilitiesWith(link) }, cell.activity === 'starting' ? 'idle' : cell.activity);
        this.outbox.linkOpened();
        this.watchIdleness();
      },
      failed: (error) => {
        this.turnFailed = false;
        this.linkGone('failed');
        this.outbox.pause();
        this.banners.offerRetry(error);
      },
    });
    this.outbox = new Outbox(cell, this.connection, {
      checkOwned: () => this.checkOwned(),
      beforeTurn: () => this.beforeTurn(),
      leavingStored: () => this.leavingStored(),
      failed: (error) => this.banners.offerRetry(error),
    });
    cell.onChange((change) => this.afterChange(change));
    this.adopt(stored);
  }

  get state(): SessionState {
    return this.cell.value;
  }

  get record(): SessionRecord {
    return this.cell.record;
  }

  /** The link, if one is open. */
  get link(): Link | undefined {
    return this.connection.link;
  }

  /** Some view is showing it. */
  get inView(): boolean {
    return this.viewers > 0;
  }

  /** Nothing would be lost by forgetting it. */
  get isEmpty(): boolean {
    const { draft, queue, name, agentTitle } = this.state;
    return this.journal.total === 0 && !draft && queue.length === 0 && !name && !agentTitle;
  }

  /** Counts as in view until disposed. */
  view(): Disposable {
    this.viewers++;
    if (!this.state.foreign) this.cell.update({ unread: false });
    let viewing = true;
    return {
      dispose: () => {
        if (viewing) this.viewers--;
        viewing = false;
      },
    };
  }

  /** Opens the link if there is none. A failure also shows in the chat. */
  async connect(): Promise<Link> {
    this.checkOwned();
    return this.connection.open();
  }

  /** Starts the agent without waiting for it. */
  start(): void {
    this.connect().catch(() => {});
  }

  /** Lets go of the agent. The next prompt opens the link again. */
  async disconnect(): Promise<void> {
    this.outbox.pause();
    const closed = this.connection.close();
    if (this.state.inTurn && !this.state.foreign) this.emit({ type: 'turn-end', reason: 'interrupted' });
    this.linkGone(this.restingActivity());
    await closed;
  }

  /** Changes stored fields that are the user's or Muster's to set, such as its name. */
  amend(fields: Partial<SessionRecord>): void {
    this.checkOwned();
    this.cell.update(fields);
  }

  send(prompt: Prompt): void {
    this.outbox.add(prompt);
    this.cell.update({ open: true });
  }

  saveDraft(draft: Prompt): void {
    checkPromptSize(draft);
    this.amend({ draft: isBlank(draft) ? undefined : draft });
    if (isBlank(draft)) return;
    // The agent starts while the user types. A terminal or another IDE opens only when asked.
    if (this.state.way === 'chat' && this.cell.activity === 'idle') this.start();
    void askObservers(this.services, (observer) => observer.drafting?.(this));
  }

  async stop(): Promise<void> {
    this.checkOwned();
    await Promise.all([this.outbox.stop(), this.requests.cancelAll()]);
  }

  /** Resolves to false if the request was no longer open. */
  answer(requestId: string, answer: Answer): Promise<boolean> {
    return this.requests.answer(requestId, answer);
  }

  async setOption(id: string, value: string | boolean): Promise<void> {
    const link = await this.connect();
    const option = this.state.options.find((offered) => offered.id === id);
    const fits = option?.choices ? option.choices.some((choice) => choice.value === value) : typeof value === 'boolean';
    if (!link.setOption || !option || !fits) {
      throw new Failure(`${this.state.providerName} does not offer "${value}" for ${option?.name ?? id}.`);
    }
    await link.setOption(id, value);
    await askObservers(this.services, (observer) => observer.optionChosen?.(this, id));
  }

  async runAction(action: Action): Promise<void> {
    const handler = this.services.actions.get(action.name);
    const outcome = await (handler ? handler(this, action.arg) : this.runtimeAction(action));
    if (action.retries && outcome !== false) await this.retry();
  }

  /** Opens the link again, and sends what was held up. */
  async retry(): Promise<void> {
    this.checkOwned();
    this.banners.problem();
    const { turn, queue } = this.state;
    const failed = this.turnFailed && turn !== undefined && queue.length === 0 ? await this.item(turn) : undefined;
    if (failed?.kind === 'user' && this.turnFailed) this.outbox.add(failed);
    this.turnFailed = false;
    this.start();
    this.outbox.resume();
  }

  async item(index: number): Promise<Item | undefined> {
    return (await this.journal.read(index, index + 1))[0]?.[1];
  }

  /** The transcript, or its last `limit` items, without what was rewound. */
  async history(limit = Infinity, options?: { rewound: boolean }): Promise<Item[]> {
    const hidden: Pick<SessionRecord, 'rewound'> = options?.rewound ? {} : this.state;
    const { total } = this.journal;
    const rewound = (hidden.rewound ?? []).reduce((sum, [from, to]) => sum + to - from, 0);
    const items = await this.journal.read(total - limit - rewound, total);
    return items.flatMap(([index, item]) => (isRewound(hidden, index) ? [] : [item])).slice(-limit);
  }

  /** Shows an error above the composer, until the next attempt. */
  showError(error: unknown): void {
    this.banners.problem(noticeOf(error));
  }

  /** Where every event enters, a runtime's or Muster's own. */
  emit(event: SessionEvent): void {
    if (this.state.foreign) return;
    switch (event.type) {
      case 'report': {
        const { report, refusal } = boundedReport(event.report, this.state.providerName);
        this.cell.update(report);
        if (refusal) this.cell.setBanner('too-large', refusal);
        break;
      }
      case 'status':
        this.cell.update({}, event.status);
        break;
      case 'request':
        void this.requests.add(event.request);
        break;
      case 'request-gone':
        this.requests.drop(event.id);
        break;
      case 'banner':
        this.cell.setBanner(event.key, event.notice);
        break;
      case 'closed':
        this.linkDied(event.notice);
        break;
      default:
        this.fold(event);
    }
    if (!this.state.inTurn) this.watchIdleness();
    for (const observer of this.services.observers) {
      try {
        observer.event?.(this, event);
      } catch (error) {
        this.services.log.error(`A session observer failed: ${messageOf(error)}`);
      }
    }
  }

  /** Takes the stored session as the truth: when loaded, and each time that its owner in another window writes. */
  adopt(stored: StoredSession): void {
    const { record, foreign, tail } = stored;
    const live = { foreign, queuePaused: record.queue.length > 0, abilities: foreign ? [] : this.abilitiesWith() };
    this.journal.follow(stored);
    this.adopting = true;
    this.cell.replaceRecord({ ...record, unread: record.unread && !this.inView }, live, this.restingActivity(foreign));
    this.adopting = false;
    const last = tail.at(-1);
    this.turnFailed = last?.kind === 'notice' && last.severity === 'error';
    if (foreign) return;
    this.cell.update(queueLeftBehind(record));
    if (record.inTurn) this.emit({ type: 'turn-end', reason: 'interrupted' });
    this.journal.endBackgroundWork();
  }

  /** Another window is about to own it: stop the agent and write the last of it. */
  async surrender(): Promise<void> {
    const closed = this.disconnect();
    const saved = this.journal.save();
    this.cell.update({ foreign: true, abilities: [] }, 'unknown');
    await Promise.all([closed, saved]);
  }

  /** Ends it in this window. What is stored stays. */
  async end(): Promise<void> {
    this.ended = true;
    await Promise.all([this.disconnect(), this.journal.end()]);
  }

  private fold(event: TranscriptEvent): void {
    const index = this.journal.total;
    this.journal.apply(event);
    if (event.type === 'prompt') this.outbox.arrived(event.prompt);
    const { state } = this;
    if (event.type === 'prompt' && !event.steered) {
      this.turnFailed = false;
      this.banners.problem();
      const opening = state.opening ?? openingOf(event.prompt.text);
      this.cell.update(
        { inTurn: true, turn: index, opening, suggestions: undefined, updatedAt: Date.now() },
        'working',
      );
    } else if (event.type === 'turn-end') {
      this.turnFailed = event.reason === 'failed';
      this.outbox.turnEnded(event.reason);
      if (event.reason !== 'end_turn' && this.link) void this.requests.cancelAll();
      this.cell.update(
        { inTurn: false, unread: !this.inView, updatedAt: Date.now() },
        this.turnFailed ? 'failed' : 'idle',
      );
    } else if (!state.inTurn && this.journal.total > index) {
      const opening =
        state.opening ?? (event.type === 'message' && event.role === 'user' ? openingOf(event.text) : undefined);
      this.cell.update({ unread: !this.inView, opening, updatedAt: Date.now() });
    }
    if (event.type === 'tool') this.requests.toolChanged(event.id);
    if (event.type === 'subagent') {
      const subagent = this.journal.subagent(event.id);
      const others = state.subagents.filter(({ id }) => id !== event.id);
      if (subagent) this.cell.update({ subagents: subagent.state === 'idle' ? others : [...others, subagent] });
    }
  }

  private async beforeTurn(): Promise<void> {
    await askObservers(this.services, (observer) => observer.prepareTurn?.(this));
    await askObservers(this.services, (observer) => observer.beforeTurn?.(this));
  }

  private async leavingStored(): Promise<void> {
    if (!this.state.leavingId || this.journal.isBehind) return;
    await Promise.race([this.journal.save(), sleep(STORE_WAIT_MS, undefined, { ref: false })]);
  }

  private async runtimeAction(action: Action): Promise<boolean> {
    this.checkOwned();
    const runtime = await this.services.runtimeFor(this.state);
    if (!runtime.act) throw new Failure(`"${action.label}" is not available in this session.`);
    return runtime.act(action, this.connection.context());
  }

  private linkDied(notice?: Notice): void {
    void this.connection.close();
    this.outbox.pause();
    if (this.state.inTurn) this.emit({ type: 'turn-end', reason: notice ? 'failed' : 'interrupted', notice });
    else if (notice) this.banners.problem(notice);
    this.linkGone(notice || this.turnFailed ? 'failed' : this.restingActivity());
  }

  private linkGone(activity: Activity): void {
    this.watchIdleness();
    this.requests.drop();
    this.banners.linkGone();
    this.outbox.linkGone();
    if (!this.state.foreign) this.journal.endBackgroundWork();
    this.cell.update({ subagents: [] }, activity);
  }

  /** With no link, a chat is ready for a prompt as ever, while a terminal or an IDE is plainly not there. */
  private restingActivity(foreign = this.state.foreign): Activity {
    if (foreign) return 'unknown';
    return this.state.way === 'chat' ? 'idle' : 'stopped';
  }

  private abilitiesWith(link?: Link): SessionState['abilities'] {
    return [...(link ? abilitiesOf(link) : []), ...[...this.services.observers].flatMap((o) => o.abilities ?? [])];
  }

  private watchIdleness(): void {
    clearTimeout(this.idleTimer);
    if (!this.link?.resumable) return;
    this.idleTimer = setTimeout(() => {
      const { status, inTurn, subagents } = this.state;
      const busy = status !== 'idle' || inTurn || subagents.length > 0 || this.outbox.busy;
      if (!busy && this.link?.resumable && !this.journal.hasRunningTool) void this.disconnect();
    }, this.services.idleReleaseMs);
  }

  private afterChange({ keys }: StateChange): void {
    if (this.adopting || this.state.foreign) return;
    // Stored late, a prompt that joined the queue would be lost in a crash, and one that left it would come back.
    if (keys.some(isStoredField)) this.journal.touch(keys.includes('queue'));
  }

  private afterSave(outcome: SaveOutcome): void {
    this.banners.afterSave(outcome);
    if (outcome.kind === 'taken') void this.surrender();
  }

  private checkOwned(): void {
    if (this.ended) throw new Failure('This session has been closed.');
    if (this.state.foreign)
      throw new Failure('This session is open in another window.', { detail: 'Take it over to use it here.' });
  }
}

const openingOf = (text: string): string | undefined => oneLine(text, OPENING_CHARS) || undefined;
