import type * as acp from '@agentclientprotocol/sdk/unstable';
import type { SessionEvent } from '../../core/events';
import type { Disposable } from '../../core/lifecycle';
import { Failure, messageOf, RETRY, SHOW_LOG, STOP, type Notice } from '../../core/notice';
import type { Prompt } from '../../core/prompt';
import type { Link, SessionContext } from '../../core/runtime';
import { accountEvents } from './account';
import type { Agent, CallOptions, Route } from './agent';
import { promptBlocks } from './content';
import { CODES, describeError, isSignInError, RpcError, SignInNeeded } from './errors';
import { Files } from './files';
import { limitsOf, type AcpHost } from './host';
import { MAX_LINE_CHARS } from './lines';
import { oneOf, record } from './loose';
import { configValue, offers, type Offer } from './options';
import { hasReplies, missingTurns } from './replay';
import { Requests, type OpenRequests } from './requests';
import { setupFor, type Setup } from './setup';
import { explain, signInActions } from './sign-in';
import { SilenceWatch } from './silence';
import type { Lease } from './supervisor';
import { Terminals } from './terminals';
import { Updates } from './updates';

const STOP_REASONS = ['cancelled', 'max_tokens', 'max_turn_requests', 'refusal'] as const;
/** Enough of a transcript's end to see whether the agent ever replied. */
const RECENT_ITEMS = 50;

type TurnEnd = Omit<Extract<SessionEvent, { type: 'turn-end' }>, 'type'>;

interface Turn {
  /** Runs from Stop until the agent confirms it. */
  cancelTimer?: NodeJS.Timeout;
  /** A line on stderr that asks for a sign-in. It counts only if the turn then stalls: MCP servers print such lines too. */
  signInHint?: string;
}

export interface Surroundings {
  host: AcpHost;
  openRequests: OpenRequests;
  retire(agent: Agent): void;
  /** Takes over when the agent goes away by itself. Without it, the link closes. */
  onLost?(): void;
}

/** Which session the message was for is not known, so each that is in a turn says it. */
const droppedNotice = ({ name }: Agent): Notice => ({
  severity: 'warning',
  title: `${name} sent a message of more than ${MAX_LINE_CHARS.toLocaleString('en')} characters, which was dropped.`,
  detail: 'If the turn does not go on, stop it.',
});

/** One ACP session, from opening it to closing it. */
export class Conversation {
  private readonly requests: Requests;
  private readonly agent: Agent;
  private readonly host: AcpHost;
  private readonly updates: Updates;
  private readonly terminals: Terminals;
  private readonly files: Files;
  private readonly silence: SilenceWatch;
  private readonly routes = new Map<string, Route>();
  private readonly listeners: Disposable[] = [];
  private readonly emit: SessionContext['emit'];
  private sessionId = '';
  private setup!: Setup;
  private turn?: Turn;
  /** While `session/load` replays: the transcript so far, held back to be compared with the stored one. */
  private replay?: SessionEvent[];
  private prompted = false;
  private closed = false;

  constructor(
    private readonly lease: Lease,
    private readonly context: SessionContext,
    private readonly around: Surroundings,
  ) {
    const agent = (this.agent = lease.agent);
    const host = (this.host = around.host);
    const emit = (this.emit = agent.redactor.guard((event) => this.route(event)));
    this.terminals = new Terminals(context.cwd, agent.program?.env ?? {}, emit);
    this.updates = new Updates({
      emit,
      embedTerminal: (terminalId, toolId) => this.terminals.embed(terminalId, toolId),
      addSubagent: (id) => id !== this.sessionId && this.listen(id, id),
    });
    this.requests = new Requests(agent, around.openRequests, emit, this.updates.tools);
    const folders = [context.cwd, ...host.otherFolders(context.cwd)];
    this.files = new Files(folders, host.buffers, this.requests, agent.quirks.missingFileAsEmpty);
    const { silenceMs } = limitsOf(host);
    const quiet = (): Notice => ({
      severity: 'warning',
      title: `${agent.name} has said nothing for over ${silenceMs / 1000} s.`,
      detail: 'It may be running something slow, or retrying after a network or sign-in error.',
      output: this.turn?.signInHint,
      actions: [STOP, ...(this.turn?.signInHint ? signInActions(agent, { retries: false }) : []), SHOW_LOG],
    });
    this.silence = new SilenceWatch(
      silenceMs,
      () => this.requests.waiting,
      (silent) => emit({ type: 'banner', key: 'silence', notice: silent ? quiet() : undefined }),
    );
  }

  /** Continues the agent's own session where it can, and otherwise starts one. */
  async open(): Promise<Link> {
    const { agent, context } = this;
    const chosen = context.options.toSorted((a, b) => Number(b.category === 'model') - Number(a.category === 'model'));
    const { setup, unsupported } = await setupFor(agent, this.host);
    this.setup = setup;
    const configOptions = agent.sessionCapabilities.options && chosen.map(({ id, value }) => configValue(id, value));
    const request = { ...setup, configOptions: configOptions?.length ? configOptions : undefined };
    const options = { signal: context.signal, asker: this.requests };

    const earlier = context.agentSessionId && (await this.reopen(context.agentSessionId, request, options));
    const offer = earlier && 'offer' in earlier ? earlier.offer : await this.create(request, options);
    if (earlier && 'notice' in earlier && earlier.notice) this.emit({ type: 'notice', notice: earlier.notice });
    this.updates.options.offer(offer);
    this.emit({ type: 'report', report: { agentSessionId: this.sessionId } });
    await this.restore(chosen);

    if (unsupported.length) {
      const title = `${agent.name} cannot use the MCP server ${unsupported.join(', ')}.`;
      const detail = 'It does not support that transport.';
      this.emit({ type: 'banner', key: 'mcp', notice: { severity: 'info', title, detail } });
    }
    const showAccount = () => accountEvents(agent).forEach((event) => this.emit(event));
    if (agent.gone)
      throw new Failure(`${agent.name} ended while it opened the session.`, { actions: [RETRY, SHOW_LOG] });
    this.listeners.push(
      agent.statusChanged.on(showAccount),
      agent.signInHinted.on((line) => this.turn && (this.turn.signInHint = line)),
      agent.messageDropped.on(() => this.turn && this.emit({ type: 'notice', notice: droppedNotice(agent) })),
      agent.ended.on((failure) => this.end(failure && explain(agent, 'go on', failure).notice, !!failure)),
    );
    showAccount();
    agent.askStatus();
    return this.link();
  }

  /** Lets go of an idle session where that loses nothing, so that its next prompt goes to a new process. */
  restartIfIdle(): void {
    if (!this.turn && (this.resumable || !this.prompted)) this.end();
  }

  async close(): Promise<void> {
    if (this.closed) return;
    if (this.turn) this.agent.cancel(this.sessionId);
    this.requests.dispose();
    const stopped = this.terminals.dispose();
    this.forgetTurn();
    this.closed = true;
    for (const listener of this.listeners) listener.dispose();
    this.stopListening();
    if (this.sessionId) this.agent.closeSession(this.sessionId);
    this.lease.release();
    await stopped;
  }

  private get resumable(): boolean {
    const { capabilities, sessionCapabilities } = this.agent;
    const delegating = [...this.updates.subagents.values()].some(({ state }) => state !== 'idle');
    return !!(sessionCapabilities.resume || capabilities.loadSession) && !this.terminals.busy && !delegating;
  }

  private route(event: SessionEvent): void {
    if (this.closed) return;
    const isState = event.type === 'report' || event.type === 'banner' || event.type.startsWith('request');
    if (this.replay && !isState) this.replay.push(event);
    else this.context.emit(event);
  }

  private async create(request: acp.NewSessionRequest, options: CallOptions): Promise<Offer> {
    const onLate = (answer: unknown) => this.agent.closeSession((answer as acp.NewSessionResponse).sessionId);
    const created = this.agent.call('session/new', request, { ...options, onLate }).then((answer) => {
      if (typeof answer.sessionId !== 'string') throw new Error('Its answer to session/new has no sessionId.');
      this.sessionId = answer.sessionId;
      this.listen(answer.sessionId);
      return answer;
    });
    return this.agent.whileOpening(created);
  }

  private async reopen(
    sessionId: string,
    setup: acp.NewSessionRequest,
    options: CallOptions,
  ): Promise<{ offer: Offer } | { notice?: Notice }> {
    const { agent, context } = this;
    const hasHistory = hasReplies(await context.history(RECENT_ITEMS));
    const afresh = (detail: string, output?: string) => {
      const title = `${agent.name} starts afresh and does not remember the chat above.`;
      return { notice: hasHistory ? ({ severity: 'warning', title, detail, output } as const) : undefined };
    };
    const { loadSession } = agent.capabilities;
    const resumes = agent.sessionCapabilities.resume && (hasHistory || !loadSession);
    if (!resumes && !loadSession) return afresh('It cannot continue an earlier session.');
    if (agent.isOpen(sessionId)) {
      throw new Failure('This conversation is open in another chat.', { detail: 'Close it there.', actions: [RETRY] });
    }
    await agent.whenClosed(sessionId);
    const replay: SessionEvent[] = (this.replay = []);
    this.listen(sessionId);
    try {
      const offer = await agent.call(resumes ? 'session/resume' : 'session/load', { ...setup, sessionId }, options);
      this.sessionId = sessionId;
      // What comes while the store is read follows the replay, and is new.
      const later: SessionEvent[] = (this.replay = []);
      const stored = replay.length ? await context.history(undefined, { rewound: true }) : [];
      this.replay = undefined;
      for (const event of [...missingTurns(replay, stored), ...later]) this.emit(event);
      return { offer };
    } catch (error) {
      this.replay = undefined;
      this.stopListening();
      if (!(error instanceof RpcError) || isSignInError(error) || context.signal.aborted) throw error;
      if (error.code === CODES.quota || error.code === CODES.overloaded) throw error;
      if (record(error.data).reason !== 'thread_active_writer') {
        return afresh('It could not continue its earlier session.', describeError(error));
      }
      const detail = 'Close it there, then try again.';
      throw new Failure(`Another ${agent.name} process has this conversation open.`, { detail, actions: [RETRY] });
    }
  }

  /** The model goes first, since it decides what else is offered. */
  private async restore(chosen: SessionContext['options']): Promise<void> {
    const { agent, sessionId, setup } = this;
    const { options } = this.updates;
    const warn = (error: unknown) => agent.log('warn', `Options were not restored: ${messageOf(error)}`);
    if (!options.all.length && agent.sessionCapabilities.options) {
      const { cwd, additionalDirectories } = setup;
      const offered = agent.call('session/options', { cwd, additionalDirectories, sessionId });
      await offered.then((offer) => options.offer(offer)).catch(warn);
    }
    for (const choice of chosen) {
      const option = options.toRestore(choice);
      if (option) await this.change(option.id, choice.value).catch(warn);
    }
    this.emit({ type: 'report', report: { options: options.all } });
  }

  private listen(sessionId: string, subagent?: string): void {
    const route: Route = {
      update: (update) => {
        this.silence.heard();
        this.updates.apply(update, subagent);
      },
      request: (method, params, signal) => {
        this.silence.heard();
        return this.serve(method, params as never, signal, subagent).finally(() => this.silence.heard());
      },
    };
    this.routes.set(sessionId, route);
    this.agent.route(sessionId, route);
  }

  private stopListening(): void {
    for (const [sessionId, route] of this.routes) this.agent.unroute(sessionId, route);
    this.routes.clear();
  }

  private async serve(method: string, params: never, signal: AbortSignal, subagent?: string): Promise<unknown> {
    if (method === 'session/request_permission') return this.requests.permit(params, signal, subagent);
    if (method === 'elicitation/create') return this.requests.elicit(params, signal, subagent);
    const { terminalId } = params as acp.TerminalOutputRequest;
    switch (this.agent.program && method) {
      case 'fs/read_text_file':
        return this.files.read(params, signal, subagent);
      case 'fs/write_text_file':
        return this.files.write(params, signal, subagent);
      case 'terminal/create':
        return this.terminals.create(params, subagent);
      case 'terminal/output':
        return this.terminals.output(terminalId);
      case 'terminal/wait_for_exit':
        return this.terminals.waitForExit(terminalId);
      case 'terminal/kill':
        return this.terminals.kill(terminalId);
      case 'terminal/release':
        return this.terminals.release(terminalId);
      default:
        throw new RpcError(CODES.noMethod, `Method not found: ${method}`);
    }
  }

  private link(): Link {
    const { agent, sessionId, terminals, updates } = this;
    const { promptCapabilities, loadSession } = agent.capabilities;
    const { resume, fork, title } = agent.sessionCapabilities;
    const doing = <T>(what: string, work: Promise<T>) =>
      work.catch((error: unknown) => Promise.reject(explain(agent, what, error)));
    const isResumable = () => this.resumable;
    const link: Link = {
      accepts: { image: promptCapabilities?.image, audio: promptCapabilities?.audio },
      get resumable() {
        return isResumable();
      },
      prompt: async (prompt) => this.prompt(prompt),
      answer: (id, answer) => this.around.openRequests.get(id)?.(answer),
      cancel: () => this.cancel(),
      close: () => this.close(),
      setOption: async (id, value) => {
        await doing('change that option', this.change(id, value));
        this.emit({ type: 'report', report: { options: updates.options.all } });
      },
      stopTool: async (id) => {
        if (!updates.subagents.has(id)) return void (await terminals.stop(id));
        agent.cancel(id);
        this.requests.cancelAll(id);
      },
    };
    if (record(agent.hello._meta?.steering).supported) link.steer = (prompt) => doing('be steered', this.steer(prompt));
    if (title) {
      link.rename = async (title) =>
        void (await doing('rename the session', agent.call('session/set_title', { sessionId, title })));
    }
    if (fork && (resume || loadSession)) {
      link.forksAtCursor = true;
      link.fork = async (cursorId) => {
        const copy = await doing('fork', agent.call('session/fork', { ...this.setup, sessionId, cursorId }));
        // It may never be used, as when an undo is redone, and an agent may run a process for each open session.
        agent.closeSession(copy.sessionId);
        return copy.sessionId;
      };
    }
    return link;
  }

  private async change(id: string, value: string | boolean): Promise<void> {
    const { agent, sessionId } = this;
    const { options } = this.updates;
    const option = options.all.find((each) => each.id === id);
    if (!option || !offers(option, value)) throw new Failure(`${agent.name} does not offer ${value} for ${id}.`);
    let answer: Offer = {};
    if (options.isConfig(id)) {
      answer = await agent.call('session/set_config_option', { sessionId, ...configValue(id, value) });
    } else if (id === 'mode') await agent.call('session/set_mode', { sessionId, modeId: String(value) });
    else await agent.call('session/set_model', { sessionId, modelId: value });
    options.set(id, value);
    options.offer({ configOptions: answer.configOptions });
  }

  private blocksOf(prompt: Prompt): acp.ContentBlock[] {
    return promptBlocks(prompt, this.agent.name, this.agent.capabilities.promptCapabilities);
  }

  private prompt(prompt: Prompt): void {
    const { agent, sessionId } = this;
    if (this.closed || agent.gone) throw new Failure(`${agent.name} has ended.`, { actions: [RETRY] });
    const blocks = this.blocksOf(prompt);
    const turn: Turn = (this.turn = {});
    const answered = agent.call(
      'session/prompt',
      { sessionId, prompt: blocks },
      { patient: true, asker: this.requests },
    );
    this.prompted = true;
    this.files.beginTurn();
    this.emit({ type: 'prompt', prompt, cursor: this.updates.beginTurn(blocks) });
    this.silence.start();
    answered.then(
      ({ stopReason }) => this.endTurn(turn, { reason: oneOf(STOP_REASONS, stopReason) ?? 'end_turn' }),
      (error: unknown) => {
        if (this.turn !== turn || agent.gone) return;
        if (turn.cancelTimer || (error instanceof RpcError && error.code === CODES.cancelled)) {
          return this.endTurn(turn, { reason: 'cancelled' });
        }
        const failure = explain(agent, 'finish the turn', error);
        if (error instanceof RpcError && error.code === CODES.quota) agent.askStatus({ again: true });
        if (failure instanceof SignInNeeded) this.end(failure.notice);
        else this.endTurn(turn, { reason: 'failed', notice: failure.notice });
      },
    );
  }

  private async steer(prompt: Prompt): Promise<boolean> {
    if (!this.turn || this.turn.cancelTimer) return false;
    // Without this an idle agent starts a turn whose end nothing marks.
    const _meta = { steering: { idleBehavior: 'promptRequired' } };
    const params = { sessionId: this.sessionId, prompt: this.blocksOf(prompt), _meta };
    const { outcome } = await this.agent.call<{ outcome?: string }>('_session/steering', params);
    if (outcome !== 'injected' && outcome !== 'startedNewTurn') return false;
    this.emit({ type: 'prompt', prompt, steered: true });
    return true;
  }

  private cancel(): void {
    const { agent, turn } = this;
    agent.cancel(this.sessionId);
    this.requests.cancelAll();
    if (!turn || turn.cancelTimer) return;
    this.requests.refusing = true;
    void this.terminals.stopAwaited();
    turn.cancelTimer = setTimeout(() => {
      const title = `${agent.name} did not confirm that it stopped.`;
      const notice: Notice = { severity: 'warning', title, detail: 'Your next prompt starts it again.' };
      agent.stale = true;
      this.end(notice);
      this.around.retire(agent);
    }, limitsOf(this.host).cancelMs);
  }

  private endTurn(turn: Turn, ending: TurnEnd): void {
    if (this.turn !== turn) return;
    this.forgetTurn();
    // A question of a subagent, or one that does not block, outlives a turn that ends of itself.
    if (ending.reason !== 'end_turn') this.requests.cancelAll();
    this.requests.refusing = false;
    this.emit({ type: 'turn-end', ...ending });
  }

  private forgetTurn(): void {
    clearTimeout(this.turn?.cancelTimer);
    this.turn = undefined;
    this.silence.stop();
    this.updates.endTurn();
  }

  /** The link is dead. `notice` says why. */
  private end(notice?: Notice, lost = false): void {
    if (this.closed) return;
    const { turn } = this;
    // Closing comes first: the end of a turn lets the next prompt go, which must not take this link.
    void this.close();
    const onLost = lost ? this.around.onLost : undefined;
    onLost?.();
    if (turn) this.context.emit({ type: 'turn-end', reason: turn.cancelTimer ? 'cancelled' : 'failed', notice });
    if (!onLost) this.context.emit({ type: 'closed', notice: turn ? undefined : notice });
  }
}
