import { authVariables } from '../../catalog/environment';
import { settingsAction } from '../../catalog/resolver';
import { SHOW_LOG, type Action, type Notice } from '../../core/notice';
import type { Answer } from '../../core/requests';
import type { AgentSession, Link, Place, Runtime, SessionContext } from '../../core/runtime';
import { untilAborted } from './abort';
import type { Agent } from './agent';
import { Conversation } from './conversation';
import { isSignInError } from './errors';
import { limitsOf, type AcpHost, type AgentSpec } from './host';
import { list, number, text } from './loose';
import { reconnecting } from './reconnecting';
import { Requests, type OpenRequests } from './requests';
import { authenticate, CANCEL_SIGN_IN, explain, SIGN_IN, SIGN_OUT, signIn, signOut } from './sign-in';
import { Supervisor, type Lease } from './supervisor';

/** Thousands of sessions. It also ends a listing whose cursor never does. */
const MAX_LIST_PAGES = 100;

/** Reaches agents that speak the Agent Client Protocol, over stdio, TCP or WebSocket. */
export class AcpRuntime implements Runtime {
  private readonly supervisor: Supervisor;
  private readonly openRequests: OpenRequests = new Map();
  private readonly conversations = new Map<Conversation, Agent>();
  /** Those under way, by session. */
  private readonly signIns = new Map<string, AbortController>();

  constructor(private readonly host: AcpHost) {
    this.supervisor = new Supervisor(host);
  }

  async open(context: SessionContext): Promise<Link> {
    const spec = await this.resolve(context.providerId);
    if (!('url' in spec.launch)) return this.openOn(spec, context);
    const { reconnectMs } = limitsOf(this.host);
    return reconnecting(context, reconnectMs, (resumed, onLost) => this.openOn(spec, resumed, onLost));
  }

  answer(requestId: string, answer: Answer): void {
    this.openRequests.get(requestId)?.(answer);
  }

  async act({ name, arg }: Action, context: SessionContext): Promise<boolean> {
    if (name === SIGN_IN) return this.using(context, 'sign in', (agent) => this.signIn(agent, arg, context));
    if (name === SIGN_OUT.name) await this.using(context, 'sign out', (agent) => signOut(agent, this.host));
    else if (name === CANCEL_SIGN_IN.name) this.signIns.get(context.sessionId)?.abort();
    else throw new Error(`There is no action named ${name}.`);
    return true;
  }

  listSessions(place: Place): Promise<AgentSession[]> {
    return this.using(place, 'list its sessions', async (agent) => {
      const found = new Map<string, AgentSession>();
      let cursor: string | undefined;
      for (let page = 0; agent.sessionCapabilities.list && page < MAX_LIST_PAGES; page++) {
        const { sessions, nextCursor } = await agent.call('session/list', { cwd: place.cwd, cursor });
        for (const { sessionId, cwd, title, updatedAt } of list(sessions)) {
          const updated = number(Date.parse(updatedAt ?? ''));
          found.set(sessionId, {
            agentSessionId: sessionId,
            cwd: cwd ?? place.cwd,
            title: text(title),
            updatedAt: updated,
          });
        }
        if (!(cursor = text(nextCursor))) break;
      }
      return [...found.values()];
    });
  }

  deleteSession(place: Place, sessionId: string): Promise<boolean> {
    return this.using(place, 'delete its copy', async (agent) => {
      if (!agent.sessionCapabilities.delete) return false;
      await agent.whenClosed(sessionId);
      await agent.call('session/delete', { sessionId });
      return true;
    });
  }

  vacate(folder: string): Promise<void> {
    return this.supervisor.vacate(folder);
  }

  async dispose(): Promise<void> {
    const closing = [...this.conversations.keys()].map((conversation) => conversation.close());
    await Promise.all([...closing, this.supervisor.dispose()]);
  }

  private async resolve(providerId: string): Promise<AgentSpec> {
    const { catalog } = this.host;
    const [provider, launch] = await Promise.all([catalog.provider(providerId), catalog.launch(providerId, 'chat')]);
    const { id, name, manifest } = provider;
    const keyActions = authVariables(provider).length ? [settingsAction(provider)] : [];
    return { id, name, launch, keyActions, quirks: manifest };
  }

  private async openOn(spec: AgentSpec, context: SessionContext, onLost?: () => void) {
    context.signal.throwIfAborted();
    const lease = this.supervisor.lease(spec, context.cwd);
    const { agent } = lease;
    const stopWatching = this.watchStart(agent, context);
    const attempt = () => this.converse(this.supervisor.share(agent), context, onLost);
    try {
      await untilAborted(agent.ready, context.signal);
      return await attempt().catch(async (error: unknown) => {
        // Some agents keep a key only as long as they run.
        const key = !agent.gone && isSignInError(error) && (await this.host.keys.get(spec.id));
        if (!key) throw error;
        await authenticate(agent, key, { signal: context.signal });
        return attempt();
      });
    } catch (error) {
      throw explain(agent, 'open a session', error);
    } finally {
      stopWatching();
      lease.release();
    }
  }

  private async converse(lease: Lease, context: SessionContext, onLost?: () => void): Promise<Link> {
    const release = () => {
      this.conversations.delete(conversation);
      lease.release();
    };
    const conversation = new Conversation({ agent: lease.agent, release }, context, {
      host: this.host,
      openRequests: this.openRequests,
      retire: (agent) => this.supervisor.retire(agent),
      onLost,
    });
    this.conversations.set(conversation, lease.agent);
    try {
      const link = await conversation.open();
      context.signal.throwIfAborted();
      return link;
    } catch (error) {
      void conversation.close();
      throw error;
    }
  }

  /** Says so if a start is slow, or if the agent asks on stderr for a sign-in and waits. */
  private watchStart(agent: Agent, context: SessionContext): () => void {
    let shown = false;
    const show = (title: string, output?: string) => {
      shown = true;
      context.emit({
        type: 'banner',
        key: 'start',
        notice: { severity: 'warning', title, output, actions: [SHOW_LOG] },
      });
    };
    const slow = setTimeout(() => shown || show(`${agent.name} is slow to start.`), limitsOf(this.host).slowStartMs);
    const hints = agent.signInHinted.on((line) => show(`${agent.name} may need you to sign in.`, line));
    return () => {
      clearTimeout(slow);
      hints.dispose();
      if (shown) context.emit({ type: 'banner', key: 'start' });
    };
  }

  private async using<T>(place: Place, doing: string, work: (agent: Agent) => Promise<T>): Promise<T> {
    const spec = await this.resolve(place.providerId);
    const { agent, release } = this.supervisor.lease(spec, place.cwd, { evenStale: true });
    try {
      await agent.ready;
      return await work(agent);
    } catch (error) {
      throw explain(agent, doing, error);
    } finally {
      release();
    }
  }

  private async signIn(agent: Agent, methodId: string | undefined, context: SessionContext): Promise<boolean> {
    const { sessionId } = context;
    const attempt = new AbortController();
    this.signIns.get(sessionId)?.abort();
    this.signIns.set(sessionId, attempt);
    const signal = AbortSignal.any([context.signal, attempt.signal]);
    const asker = new Requests(agent, this.openRequests, (event) => context.emit(event));
    const notice: Notice = {
      severity: 'info',
      title: `Signing in to ${agent.name}…`,
      actions: [CANCEL_SIGN_IN, SHOW_LOG],
    };
    context.emit({ type: 'banner', key: 'sign-in', notice });
    try {
      const outcome = await untilAborted(signIn(agent, methodId, this.host, { asker, signal }), signal);
      if (outcome === 'restart') this.restart(context.providerId);
      return outcome !== 'gave-up';
    } catch (error) {
      if (signal.aborted) return false;
      throw error;
    } finally {
      asker.dispose();
      if (this.signIns.get(sessionId) === attempt) {
        this.signIns.delete(sessionId);
        context.emit({ type: 'banner', key: 'sign-in' });
      }
    }
  }

  private restart(providerId: string): void {
    for (const [conversation, agent] of this.conversations) {
      if (agent.spec.id === providerId) conversation.restartIfIdle();
    }
    for (const agent of this.supervisor.agentsOf(providerId)) this.supervisor.retire(agent);
  }
}
