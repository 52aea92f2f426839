import { randomUUID } from 'node:crypto';
import { Emitter, type Disposable, type Log } from '../core/lifecycle';
import { Failure, messageOf, type Notice } from '../core/notice';
import type { ProviderDirectory } from '../core/providers';
import type { Request } from '../core/requests';
import type { AgentSession, Place, Runtime, RuntimeKind } from '../core/runtime';
import { blankDetails, titleOf, type SessionRecord, type SessionSummary, type Way } from '../core/state';
import type { SessionStore } from '../core/storage';
import { folderKey } from '../system/folder-key';
import { isInside, withUsualDrive } from '../system/paths';
import { HELD_ITEMS } from './journal';
import type { SessionObserver } from './observer';
import { OtherWindows } from './other-windows';
import { forkAt } from './rewind';
import { askObservers, type ActionHandler, type Services } from './services';
import { SaveClock } from './save-clock';
import { Session } from './session';
import type { StateChange } from './session-state';

/** An agent takes hundreds of MB, and a resumable one is back within seconds. */
const IDLE_RELEASE_MS = 30 * 60_000;

const WAY_WORDS: Record<Way, string> = { chat: 'as a chat', terminal: 'in a terminal', ide: 'as an IDE' };

export interface SessionsOptions {
  store: SessionStore;
  providers: ProviderDirectory;
  log: Log;
  /** The window's folders. */
  folders(): string[];
  /** Throws when no agent may start, as in Restricted Mode. */
  checkMayStart?(): void;
  /** Tells the user of what no session is there to show. */
  notify?(notice: Notice): void;
  idleReleaseMs?: number;
}

export interface NewSession extends Partial<
  Pick<SessionRecord, 'target' | 'name' | 'agentTitle' | 'agentSessionId' | 'draft'>
> {
  /** Or an alias. */
  providerId: string;
  way?: Way;
  cwd: string;
  /** The folder to list it under, if that is not `cwd`, as for a worktree. */
  folder?: string;
  /** Leaves the agent for the first prompt or `Session.start` to start. */
  lazy?: boolean;
}

/** The sessions of one window, and the commands that make and end them. */
export class Sessions {
  private readonly services: Services;
  private readonly loaded = new Map<string, Session>();
  private readonly loading = new Map<string, Promise<Session>>();
  private readonly unloading = new Map<string, Promise<void>>();
  private readonly runtimeMakers = new Map<RuntimeKind, () => Promise<Runtime>>();
  private readonly runtimes = new Map<RuntimeKind, Promise<Runtime>>();
  private readonly otherWindows: OtherWindows;
  /** Sessions that were loaded only for `use`, with how many are at work on each. */
  private readonly borrowed = new Map<string, { users: number }>();
  private restoring?: Promise<void>;
  private restoreFailed = false;

  private readonly changed = new Emitter<StateChange & { session: Session }>();
  private readonly added = new Emitter<Session>();
  private readonly removed = new Emitter<Session>();
  /** A session's state has changed. Its items are not state. */
  readonly onChange = this.changed.on;
  readonly onAdded = this.added.on;
  /** It was closed or deleted, and takes no more commands. */
  readonly onRemoved = this.removed.on;

  constructor(private readonly options: SessionsOptions) {
    const { store, log, idleReleaseMs = IDLE_RELEASE_MS } = options;
    const runtimeFor: Services['runtimeFor'] = (session) => this.runtimeFor(session);
    this.services = {
      store,
      saveClock: new SaveClock(),
      log,
      idleReleaseMs,
      runtimeFor,
      observers: new Set(),
      actions: new Map(),
    };
    this.otherWindows = new OtherWindows(store, log, {
      loaded: this.loaded,
      unload: (session) => this.unload(session),
    });
    this.addAction('retry', (session) => session.retry());
    this.addAction('continue', (session) => session.send({ text: 'Continue' }));
    this.addAction('stop', (session) => session.stop());
    this.addAction('take-over', (session) => this.takeOver(session));
    this.addAction('dismiss', (session, key = '') => session.emit({ type: 'banner', key }));
  }

  /** `make` is called when the first session needs it. */
  addRuntime(kind: RuntimeKind, make: () => Promise<Runtime>): void {
    this.runtimeMakers.set(kind, make);
  }

  addAction(name: string, handler: ActionHandler): void {
    this.services.actions.set(name, handler);
  }

  observe(observer: SessionObserver): Disposable {
    this.services.observers.add(observer);
    return { dispose: () => void this.services.observers.delete(observer) };
  }

  /** The open sessions, oldest first. Those from before a restart are among them after `restore`. */
  list(): Session[] {
    return [...this.loaded.values()]
      .filter(({ state }) => state.open)
      .sort((a, b) => a.state.createdAt - b.state.createdAt);
  }

  get(id: string): Session | undefined {
    return this.loaded.get(id);
  }

  /** Everything that waits for the user, oldest first. */
  requests(): { session: Session; request: Request }[] {
    const all = this.list().flatMap((session) => session.state.requests.map((request) => ({ session, request })));
    return all.sort((a, b) => (a.request.at ?? 0) - (b.request.at ?? 0));
  }

  /** The values of `SessionSummary.folder` that belong to this window. */
  folderKeys(): Promise<string[]> {
    return Promise.all(this.options.folders().map(folderKey));
  }

  /** Brings back the sessions that were open in this window's folders. It starts no agent. */
  restore(): Promise<void> {
    // Nobody waits for a later attempt: a locked store takes many seconds to say so.
    if (this.restoreFailed) void this.loadOpenSessions();
    return (this.restoring ??= this.loadOpenSessions());
  }

  async create({ providerId, way = 'chat', cwd, folder = cwd, lazy, ...given }: NewSession): Promise<Session> {
    this.options.checkMayStart?.();
    const [provider, key] = await Promise.all([this.providerOf(providerId, way), folderKey(folder), this.restore()]);
    const remembered = [...this.services.observers].flatMap((observer) => observer.optionsFor?.(provider.id) ?? []);
    const record: SessionRecord = {
      ...blankDetails(),
      ...this.freshFields(provider.id),
      providerId: provider.id,
      providerName: provider.name,
      way,
      cwd: withUsualDrive(cwd),
      folder: key,
      options: remembered.map((option) => ({ name: option.id, ...option })),
      ...given,
    };
    const session = this.admit(new Session(this.services, { record, total: 0, tail: [], foreign: false }));
    session.journal.touch();
    if (!lazy) session.start();
    return session;
  }

  /** Puts a stored session into the Sessions tree. It starts no agent. */
  async open(id: string): Promise<Session> {
    const session = await this.keep(id);
    if (!session.state.foreign) session.amend({ open: true });
    return session;
  }

  /** Works on a session, open or not, and leaves it as open or closed as it was. */
  async use<T>(id: string, work: (session: Session) => T | Promise<T>): Promise<T> {
    if (!this.loaded.has(id) && !this.loading.has(id)) this.borrowed.set(id, { users: 0 });
    const loan = this.borrowed.get(id);
    if (loan) loan.users++;
    let session: Session | undefined;
    try {
      session = await this.load(id);
      const result = await work(session);
      await session.journal.save();
      return result;
    } finally {
      if (loan && --loan.users === 0 && this.borrowed.get(id) === loan) {
        this.borrowed.delete(id);
        if (session && !session.inView) await this.unload(session);
      }
    }
  }

  /** An empty name gives the session its own title back. */
  rename(id: string, name: string): Promise<void> {
    return this.use(id, async (session) => {
      session.amend({ name: name.trim() || undefined });
      if (name.trim())
        await session.link?.rename?.(name.trim()).catch((error) => this.warn('Renaming in the agent', error));
    });
  }

  pin(id: string, pinned: boolean): Promise<void> {
    return this.use(id, (session) => session.amend({ pinned }));
  }

  /** Stops its agent and takes it out of the tree. It stays in the history, unless there is nothing in it. */
  async close(session: Session): Promise<void> {
    if (this.loaded.get(session.id) !== session) return;
    if (session.state.foreign) return this.unload(session);
    if (session.journal.isBehind && !session.isEmpty) {
      await session.disconnect();
      await session.journal.save();
      if (session.journal.isBehind)
        throw new Failure('This session could not be saved, so it stays open.', {
          detail: 'Its agent has been stopped. To lose it, delete it.',
        });
    }
    session.amend({ open: false });
    await this.unload(session, session.isEmpty);
  }

  /** Resolves to false if the agent keeps a copy of the conversation. */
  async delete(id: string): Promise<boolean> {
    const session = await this.load(id);
    if (session.state.foreign)
      throw new Failure('This session is open in another window.', {
        detail: 'Delete it there, or take it over first.',
      });
    const { agentSessionId, providerId, cwd, way } = session.state;
    const agentHasIt = agentSessionId && (session.journal.total > 0 || session.state.agentTitle);
    await this.unload(session, true);
    if (!agentHasIt) return true;
    try {
      const runtime = await this.runtimeFor({ providerId, way });
      return (await runtime.deleteSession?.({ providerId, cwd }, agentSessionId)) ?? false;
    } catch (error) {
      this.warn('Deleting in the agent', error);
      return false;
    }
  }

  /** A new session with this one's conversation: whole, or up to the prompt at `index`, which becomes its draft. */
  async fork(session: Session, index?: number): Promise<Session> {
    const prompt = index === undefined ? undefined : await session.item(index);
    const from = prompt?.kind === 'user' && prompt.cursor ? prompt : undefined;
    if (index !== undefined && !from) throw new Failure(`${session.state.providerName} cannot fork here.`);
    const count = index ?? session.journal.total;
    const [agentSessionId] = await Promise.all([forkAt(session, from?.cursor), session.journal.save()]);
    const record: SessionRecord = {
      ...session.record,
      ...this.freshFields(session.state.providerId),
      agentSessionId,
      name: `${titleOf(session.state)} (fork)`,
      pinned: false,
      draft: from && { text: from.text, attachments: from.attachments },
      turn: count,
      rewound: session.state.rewound?.filter(([, to]) => to <= count),
    };
    await this.options.store.copy(session.id, record, count);
    return this.load(record.id);
  }

  /** Continues the same conversation another way, such as a chat in the agent's terminal. */
  async move(session: Session, way: Way): Promise<void> {
    const provider = await this.providerOf(session.state.providerId, way);
    if (!provider.sharesSessions)
      throw new Failure(`${provider.name} cannot continue a conversation ${WAY_WORDS[way]}.`);
    if (session.state.inTurn) throw new Failure('Stop the turn first, or wait for it to end.');
    const closed = session.disconnect();
    session.amend({ way, options: [], commands: [], actions: undefined });
    await closed;
    await session.connect();
  }

  async takeOver(session: Session): Promise<void> {
    await this.otherWindows.takeOver(session);
    session.amend({ open: true });
  }

  /** The conversations in an agent's own history. It starts the agent. */
  async agentSessions(place: Place): Promise<AgentSession[]> {
    const runtime = await this.runtimeFor({ providerId: place.providerId, way: 'chat' });
    return (await runtime.listSessions?.({ ...place, cwd: withUsualDrive(place.cwd) })) ?? [];
  }

  /** Closes the sessions in a folder that is to be removed. Windows refuses that while any program works there. */
  async vacate(folder: string): Promise<void> {
    const inside = this.list().filter(({ state }) => isInside(folder, state.cwd));
    await Promise.all(inside.map((session) => this.close(session)));
    await Promise.all([...this.runtimes.values()].map(async (runtime) => (await runtime).vacate?.(folder)));
  }

  /** Saves first: an editor that is closing gives only a few seconds. */
  async dispose(): Promise<void> {
    this.otherWindows.dispose();
    const sessions = [...this.loaded.values()];
    this.loaded.clear();
    const ended = sessions.map((session) => session.end());
    const saved = Promise.allSettled([...sessions.map(({ journal }) => journal.save()), ...this.unloading.values()]);
    const stopped = [...this.runtimes.values()].map(async (runtime) => (await runtime).dispose());
    await Promise.allSettled([...ended, ...stopped, saved.then(() => this.options.store.close())]);
  }

  private freshFields(providerId: string) {
    const siblings = this.list().filter(({ state }) => state.providerId === providerId);
    const number = Math.max(0, ...siblings.map(({ state }) => state.number)) + 1;
    const now = Date.now();
    return {
      id: randomUUID(),
      number,
      createdAt: now,
      updatedAt: now,
      open: true,
      queue: [],
      inTurn: false,
      unread: false,
    };
  }

  private async loadOpenSessions(): Promise<void> {
    const isFirstTry = !this.restoreFailed;
    this.restoreFailed = false;
    try {
      const open = await this.options.store.list({ folders: await this.folderKeys(), open: true });
      const outcomes = await Promise.allSettled(open.map(({ id }) => this.keep(id)));
      const failure = outcomes.find((outcome) => outcome.status === 'rejected');
      if (failure) throw failure.reason;
    } catch (error) {
      // Chat goes on without a store, and each session then says that it is not being saved.
      this.restoreFailed = true;
      this.warn('Restoring sessions', error);
      if (!isFirstTry) return;
      const detail = `${messageOf(error)} Nothing has been erased, and Muster tries again when you next use it.`;
      this.options.notify?.({ severity: 'warning', title: 'Your open sessions could not be brought back.', detail });
    }
  }

  private keep(id: string): Promise<Session> {
    this.borrowed.delete(id);
    return this.load(id);
  }

  private async load(id: string): Promise<Session> {
    const known = this.loaded.get(id) ?? this.loading.get(id);
    if (known) return known;
    const loading = this.read(id).finally(() => this.loading.delete(id));
    this.loading.set(id, loading);
    return loading;
  }

  private async read(id: string): Promise<Session> {
    await this.unloading.get(id);
    const stored = await this.options.store.load(id, { tail: HELD_ITEMS, claim: true });
    if (!stored) throw new Failure('That session has been deleted.');
    return this.admit(new Session(this.services, stored));
  }

  private admit(session: Session): Session {
    this.loaded.set(session.id, session);
    this.otherWindows.add(session);
    session.onChange((change) => {
      if (this.loaded.get(session.id) === session) this.changed.fire({ ...change, session });
    });
    this.added.fire(session);
    return session;
  }

  private unload(session: Session, erase = false): Promise<void> {
    const { id } = session;
    const { store } = this.options;
    if (this.loaded.get(id) !== session) return Promise.resolve();
    this.loaded.delete(id);
    const finish = async () => {
      await session.end();
      if (erase)
        await Promise.all([store.delete(id), askObservers(this.services, (observer) => observer.deleted?.(id))]);
      // Also a foreign one, for which a claim may be on its way.
      else await store.release(id);
    };
    const unloading = finish().finally(() => this.unloading.delete(id));
    this.unloading.set(
      id,
      unloading.catch(() => {}),
    );
    this.otherWindows.updateWatch();
    this.removed.fire(session);
    return unloading;
  }

  private async providerOf(id: string, way: Way) {
    const provider = await this.options.providers.find(id);
    if (!provider)
      throw new Failure(`There is no provider "${id}".`, { detail: 'Run "Muster: Providers" to see which there are.' });
    const kind = provider.ways[way];
    if (!kind) throw new Failure(`${provider.name} cannot be opened ${WAY_WORDS[way]}.`);
    return { ...provider, kind };
  }

  private async runtimeFor({ providerId, way }: Pick<SessionSummary, 'providerId' | 'way'>): Promise<Runtime> {
    this.options.checkMayStart?.();
    const { kind } = await this.providerOf(providerId, way);
    const runtime = this.runtimes.get(kind) ?? this.runtimeMakers.get(kind)?.();
    if (!runtime) throw new Error(`No runtime has been added for "${kind}".`);
    this.runtimes.set(kind, runtime);
    return runtime;
  }

  private warn(doing: string, error: unknown): void {
    this.options.log.warn(`${doing} failed: ${messageOf(error)}`);
  }
}
