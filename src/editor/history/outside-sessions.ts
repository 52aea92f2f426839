import { Emitter } from '../../core/lifecycle';
import type { ProviderInfo } from '../../core/providers';
import type { SessionSummary } from '../../core/state';
import type { SessionStore } from '../../core/storage';
import type { Session } from '../../sessions/session';
import type { Sessions } from '../../sessions/sessions';

/** A conversation that only its agent has, dressed as a row of the history. */
export interface OutsideSession extends SessionSummary {
  outside: true;
  agentSessionId: string;
}

const keyOf = ({ providerId, agentSessionId }: Pick<SessionSummary, 'providerId' | 'agentSessionId'>): string =>
  JSON.stringify([providerId, agentSessionId]);

/** Sessions begun outside Muster. An agent is asked for them only when the user says so, since asking starts it. */
export class OutsideSessions {
  private readonly found = new Map<string, OutsideSession>();
  private readonly changed = new Emitter();
  readonly onChange = this.changed.on;

  constructor(
    private readonly sessions: Sessions,
    private readonly store: SessionStore,
  ) {}

  /** Gives how many of the agent's sessions in these folders Muster does not have. */
  async ask({ id: providerId, name: providerName }: ProviderInfo, folders: string[]): Promise<number> {
    const lists = await Promise.all(folders.map((cwd) => this.sessions.agentSessions({ providerId, cwd })));
    for (const [key, entry] of this.found) if (entry.providerId === providerId) this.found.delete(key);
    for (const { agentSessionId, cwd, title, updatedAt = Date.now() } of lists.flat()) {
      const id = keyOf({ providerId, agentSessionId });
      const agentTitle = title?.trim() || `${providerName} session`;
      const fields = { id, providerId, providerName, agentSessionId, agentTitle, cwd, folder: cwd, updatedAt };
      this.found.set(id, { ...fields, outside: true, way: 'chat', number: 0, createdAt: updatedAt, open: false });
    }
    const unknown = await this.list();
    this.changed.fire();
    return unknown.filter((entry) => entry.providerId === providerId).length;
  }

  /** One that Muster has by now is forgotten, so that it does not come back when that copy is deleted. */
  async list(): Promise<OutsideSession[]> {
    if (this.found.size) for (const known of await this.known()) this.found.delete(keyOf(known));
    return [...this.found.values()];
  }

  /** Starts the agent, which replays the conversation into a session of Muster's own. */
  async open({ id, providerId, cwd, agentSessionId, agentTitle }: OutsideSession): Promise<Session> {
    const known = (await this.known()).find((session) => keyOf(session) === id);
    return known ? this.sessions.open(known.id) : this.sessions.create({ providerId, cwd, agentSessionId, agentTitle });
  }

  private async known(): Promise<SessionSummary[]> {
    return [...(await this.store.list({})), ...this.sessions.list().map(({ state }) => state)];
  }
}
