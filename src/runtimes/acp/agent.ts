import type * as acp from '@agentclientprotocol/sdk/unstable';
import type { Program } from '../../catalog/provider';
import { Emitter } from '../../core/lifecycle';
import { Failure, messageOf, RETRY, SHOW_LOG } from '../../core/notice';
import { withBudget } from './log-budget';
import { Redactor } from '../../core/redactor';
import { untilAborted } from './abort';
import type { connect, Connection } from './connection';
import { asksForSignIn, CODES, RpcError, SignInNeeded } from './errors';
import { limitsOf, type AcpHost, type AgentSpec, type Quirks } from './host';
import type { Requests } from './requests';
import { startStdio, type Transport } from './transport';

const PROTOCOL_VERSION = 1;
/** Updates for a session whose `session/new` has not been answered. Real agents send a handful. */
const MAX_EARLY_UPDATES = 1000;
/** The log is for reading. */
const MAX_LOG_CHARS = 8000;

/** Where the traffic of one session, or of one of its subagents, goes. */
export interface Route {
  update(update: acp.SessionUpdate): void;
  request(method: string, params: unknown, signal: AbortSignal): Promise<unknown>;
}

export interface CallOptions {
  signal?: AbortSignal;
  /** It waits for a model or a person, so it has no time limit. */
  patient?: boolean;
  timeoutMs?: number;
  /** Who is asked if the agent has a question about this call. */
  asker?: Requests;
  /** Gets an answer that comes after the call was given up. */
  onLate?(answer: unknown): void;
}

/** A remote agent's paths are those of its own machine, so it gets neither files nor terminals from here. */
const capabilitiesFor = (local: boolean): acp.ClientCapabilities => ({
  fs: { readTextFile: local, writeTextFile: local },
  terminal: local,
  auth: { terminal: local },
  elicitation: { form: {}, url: {} },
  plan: {},
  subagents: {},
  session: { configOptions: { boolean: {} }, notices: {}, compaction: {}, promptSuggestions: {}, cursors: {} },
  _meta: { terminal_output: true, terminal_output_delta: true, 'terminal-auth': local },
});

/** One agent process or socket, which any number of sessions share. */
export class Agent {
  readonly redactor = new Redactor();
  /** The account or the quota has changed. */
  readonly statusChanged = new Emitter();
  /** A line on stderr that asks for a sign-in. */
  readonly signInHinted = new Emitter<string>();
  /** It has sent a message that was too long to read. */
  readonly messageDropped = new Emitter();
  /** The user has finished at the page of this URL request. */
  readonly elicitationCompleted = new Emitter<string>();
  /** With the reason, unless Muster ended it. */
  readonly ended = new Emitter<Failure | undefined>();
  readonly ready: Promise<void>;
  hello: acp.InitializeResponse = { protocolVersion: PROTOCOL_VERSION };
  /** Known once it has said hello. */
  quirks: Quirks = {};
  account?: acp.AuthStatusResponse;
  quota?: acp.QuotaPool[];
  /** It takes no more sessions: it is stuck, or would not notice a sign-in made elsewhere. */
  stale = false;

  private readonly logStderr = withBudget((line) => this.log('info', line));
  private readonly logOddity = withBudget((line) => this.log('warn', line));
  private readonly routes = new Map<string, Route>();
  private readonly openings = new Set<Promise<unknown>>();
  private readonly closings = new Map<string, Promise<unknown>>();
  private early: acp.SessionNotification[] = [];
  private readonly askers: Requests[] = [];
  private readonly started: Promise<Transport>;
  private connection?: Connection;
  private ending?: Promise<Failure>;
  private stopped = false;
  private statusAsked = false;

  constructor(
    readonly spec: AgentSpec,
    readonly cwd: string,
    private readonly host: AcpHost,
  ) {
    const { name, launch } = spec;
    this.redactor.addFrom('url' in launch ? launch.headers : launch.env);
    this.redactor.add(...(launch.secrets ?? []));
    this.started =
      'url' in launch
        ? import('./remote').then(({ connectRemote }) => connectRemote(name, launch.url, launch.headers))
        : startStdio(name, launch, cwd, (line) => this.onStderr(line));
    this.ready = this.started
      .then(async (transport) => this.initialize(transport, (await import('./connection')).connect))
      .catch((error: unknown) => {
        void this.stop();
        throw error;
      });
  }

  get name(): string {
    return this.spec.name;
  }

  /** Absent for a remote agent. */
  get program(): Program | undefined {
    return 'url' in this.spec.launch ? undefined : this.spec.launch;
  }

  get capabilities(): acp.AgentCapabilities {
    return this.hello.agentCapabilities ?? {};
  }

  get sessionCapabilities(): acp.SessionCapabilities {
    return this.capabilities.sessionCapabilities ?? {};
  }

  get gone(): boolean {
    return this.stopped || !!this.ending;
  }

  log(level: 'trace' | 'info' | 'warn', text: string): void {
    this.host.log[level](`[${this.spec.id}] ${this.redactor.hide(text).slice(0, MAX_LOG_CHARS)}`);
  }

  /** Rejects with an `RpcError` if the agent refuses, and with a `Failure` if it ends or does not answer. */
  call<Method extends acp.AgentRequestMethod>(
    method: Method,
    params: acp.AgentRequestParamsByMethod[Method],
    options?: CallOptions,
  ): Promise<acp.AgentRequestResponsesByMethod[Method]>;
  call<Response>(method: 'session/set_model' | `_${string}`, params: object, options?: CallOptions): Promise<Response>;
  async call(method: string, params: unknown, options: CallOptions = {}): Promise<unknown> {
    const { signal, patient, asker, timeoutMs = limitsOf(this.host).callMs } = options;
    const timeout = new AbortController();
    const timer = patient
      ? undefined
      : setTimeout(() => (asker?.waiting ? timer?.refresh() : timeout.abort()), timeoutMs);
    if (asker) this.askers.push(asker);
    try {
      const signals = AbortSignal.any([timeout.signal, ...(signal ? [signal] : [])]);
      const answer = this.connection!.request(method, params, signals);
      answer.then((late) => signals.aborted && options.onLate?.(late)).catch(() => {});
      return (await untilAborted(answer, signals)) ?? {};
    } catch (error) {
      if (this.ending && !(error instanceof RpcError)) throw await this.ending;
      throw timeout.signal.aborted ? await this.noAnswer(method, timeoutMs) : error;
    } finally {
      clearTimeout(timer);
      if (asker) this.askers.splice(this.askers.lastIndexOf(asker), 1);
    }
  }

  cancel(sessionId: string): void {
    this.connection?.notify('session/cancel', { sessionId });
  }

  /** Holds back traffic for unknown sessions while `opening` learns a new session's id and routes it. */
  async whileOpening<T>(opening: Promise<T>): Promise<T> {
    this.openings.add(opening);
    try {
      return await opening;
    } finally {
      this.openings.delete(opening);
      if (!this.openings.size) this.early = [];
    }
  }

  route(sessionId: string, route: Route): void {
    this.routes.set(sessionId, route);
    const early = this.early.filter((notification) => notification.sessionId === sessionId);
    this.early = this.early.filter((notification) => notification.sessionId !== sessionId);
    for (const notification of early) this.onUpdate(notification);
  }

  unroute(sessionId: string, route: Route): void {
    if (this.routes.get(sessionId) === route) this.routes.delete(sessionId);
  }

  isOpen(sessionId: string): boolean {
    return this.routes.has(sessionId);
  }

  /** Frees what the agent holds for a session, where it can be asked to. */
  closeSession(sessionId: string): void {
    if (this.gone || !this.sessionCapabilities.close) return;
    const closing = this.call('session/close', { sessionId }, { timeoutMs: limitsOf(this.host).cancelMs })
      .catch((error) => this.gone || this.log('warn', `session/close: ${messageOf(error)}`))
      .finally(() => this.closings.delete(sessionId));
    this.closings.set(sessionId, closing);
  }

  /** A session must be closed before it is opened again or deleted. */
  async whenClosed(sessionId: string): Promise<void> {
    await this.closings.get(sessionId);
  }

  /** Asks once for the account and the quota. The agent tells of later changes by itself. */
  askStatus({ again = false } = {}): void {
    if (this.statusAsked && !again) return;
    this.statusAsked = true;
    for (const [method, offered] of [
      ['auth/status', this.capabilities.auth?.status],
      ['quota/status', this.capabilities.quota],
    ] as const) {
      if (!offered) continue;
      this.call(method, {}, { patient: true })
        .then((status) => this.onNotification(`${method}_update`, status))
        .catch((error) => this.log('info', `${method}: ${messageOf(error)}`));
    }
  }

  async stop(): Promise<void> {
    this.stopped = true;
    this.connection?.close();
    await this.started.then(
      (transport) => transport.close(),
      () => {},
    );
  }

  private async initialize(transport: Transport, connectTo: typeof connect): Promise<void> {
    this.log('info', `Started in ${this.cwd}`);
    this.connection = connectTo(transport, {
      redactor: this.redactor,
      tracing: () => this.host.tracing(),
      trace: (text) => this.log('trace', text),
      warn: this.logOddity,
      onDropped: () => this.messageDropped.fire(),
      onUpdate: (notification) => this.onUpdate(notification),
      onNotification: (method, params) => this.onNotification(method, params),
      onRequest: (method, params, signal) => this.onRequest(method, params, signal),
    });
    this.connection.signal.addEventListener('abort', () => {
      const { stopped } = this;
      this.ending = stopped ? Promise.resolve(new Failure(`${this.name} was stopped.`)) : transport.whyEnded();
      void this.ending.then((failure) => {
        this.log(stopped ? 'info' : 'warn', failure.notice.title);
        this.ended.fire(stopped ? undefined : failure);
      });
    });
    const clientInfo = { name: 'muster', title: 'Muster', version: this.host.version };
    this.hello = await this.call(
      'initialize',
      { protocolVersion: PROTOCOL_VERSION, clientInfo, clientCapabilities: capabilitiesFor(!!this.program) },
      { timeoutMs: limitsOf(this.host).initializeMs },
    );
    // A known agent that the user has added under an id of their own still has its quirks.
    const known = await this.host.catalog.provider(this.hello.agentInfo?.name ?? '').catch(() => undefined);
    this.quirks = { ...known?.manifest, ...this.spec.quirks };
    if (this.hello.protocolVersion === PROTOCOL_VERSION) return;
    throw new Failure(`${this.name} speaks ACP version ${this.hello.protocolVersion}.`, {
      detail: `Muster speaks version ${PROTOCOL_VERSION}. Update whichever is older.`,
    });
  }

  private async noAnswer(method: string, timeoutMs: number): Promise<Failure> {
    this.stale = true;
    const output = (await this.started).lastWords();
    if (output && asksForSignIn(output)) return new SignInNeeded(this.name, output);
    return new Failure(`${this.name} did not answer ${method} within ${timeoutMs / 1000} s.`, {
      detail: method === 'initialize' ? 'Check that its command and arguments start it in ACP mode.' : undefined,
      output,
      actions: [RETRY, SHOW_LOG],
    });
  }

  private onStderr(line: string): string {
    const shown = this.redactor.hide(line);
    this.logStderr(shown);
    const start = shown.slice(0, MAX_LOG_CHARS);
    if (asksForSignIn(start)) this.signInHinted.fire(start);
    return shown;
  }

  private onUpdate(notification: acp.SessionNotification): void {
    const route = this.routes.get(notification.sessionId);
    if (!route && this.openings.size && this.early.length < MAX_EARLY_UPDATES) this.early.push(notification);
    try {
      route?.update(notification.update);
    } catch (error) {
      this.logOddity(`Ignored a malformed update: ${messageOf(error)}`);
    }
  }

  private onNotification(method: string, params: unknown): void {
    if (method === 'elicitation/complete') {
      return this.elicitationCompleted.fire((params as acp.CompleteElicitationNotification).elicitationId);
    }
    if (method === 'auth/status_update') this.account = params as acp.AuthStatusUpdateNotification;
    else if (method === 'quota/status_update') this.quota = (params as acp.QuotaStatusUpdateNotification).pools;
    else return;
    this.statusChanged.fire();
  }

  private async onRequest(method: string, params: unknown, signal: AbortSignal): Promise<unknown> {
    if (!/^(fs\/|terminal\/|session\/request_permission$|elicitation\/create$)/.test(method)) {
      throw new RpcError(CODES.noMethod, `Method not found: ${method}`);
    }
    const { sessionId = '' } = (params ?? {}) as { sessionId?: string };
    const asker = this.routes.has(sessionId) ? undefined : this.askers.at(-1);
    // These may be what an opening session waits for, so they cannot wait for it.
    if (asker && method === 'elicitation/create') return asker.elicit(params as acp.CreateElicitationRequest, signal);
    if (asker && method === 'session/request_permission' && this.openings.size === 1) {
      return asker.permit(params as acp.RequestPermissionRequest, signal);
    }
    if (!this.routes.has(sessionId)) await Promise.allSettled(this.openings);
    const route = this.routes.get(sessionId);
    if (!route) throw new RpcError(CODES.invalid, `No such session is open: ${sessionId}`);
    return route.request(method, params, signal);
  }
}
