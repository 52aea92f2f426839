import { isInside } from '../../system/paths';
import { Agent } from './agent';
import { limitsOf, type AcpHost, type AgentSpec } from './host';

export interface Lease {
  agent: Agent;
  release(): void;
}

interface Entry {
  key: string;
  users: number;
  linger?: NodeJS.Timeout;
}

/** Starts agents on first use, shares them, and ends them a while after their last. */
export class Supervisor {
  private readonly entries = new Map<Agent, Entry>();
  private readonly stopping = new Set<Promise<void>>();

  constructor(private readonly host: AcpHost) {}

  /** The agent may still be starting: see `Agent.ready`. `evenStale` is for signing in to the one that asked for it. */
  lease(spec: AgentSpec, cwd: string, { evenStale = false } = {}): Lease {
    const key = JSON.stringify([spec.id, cwd, spec.launch]);
    const fits = ([agent, entry]: [Agent, Entry]) => entry.key === key && !agent.gone && (evenStale || !agent.stale);
    return this.share([...this.entries].findLast(fits)?.[0] ?? this.start(spec, cwd, key));
  }

  share(agent: Agent): Lease {
    const entry = this.entries.get(agent) ?? { key: '', users: 0 };
    clearTimeout(entry.linger);
    entry.users++;
    let released = false;
    const release = () => {
      if (released) return;
      released = true;
      if (--entry.users || !this.entries.has(agent)) return;
      entry.linger = setTimeout(() => this.stop(agent), limitsOf(this.host).lingerMs).unref();
    };
    return { agent, release };
  }

  agentsOf(providerId: string): Agent[] {
    return [...this.entries.keys()].filter((agent) => agent.spec.id === providerId);
  }

  /** Gives an agent no more sessions, and ends it now if it has none. */
  retire(agent: Agent): void {
    agent.stale = true;
    if (!this.entries.get(agent)?.users) this.stop(agent);
  }

  async vacate(folder: string): Promise<void> {
    for (const agent of this.entries.keys()) if (isInside(folder, agent.cwd)) this.retire(agent);
    await Promise.all(this.stopping);
  }

  async dispose(): Promise<void> {
    for (const agent of this.entries.keys()) this.stop(agent);
    await Promise.all(this.stopping);
  }

  private start(spec: AgentSpec, cwd: string, key: string): Agent {
    for (const other of this.agentsOf(spec.id)) if (other.cwd === cwd) this.retire(other);
    const agent = new Agent(spec, cwd, this.host);
    this.entries.set(agent, { key, users: 0 });
    agent.ended.on(() => this.stop(agent));
    agent.ready.catch(() => this.stop(agent));
    return agent;
  }

  private stop(agent: Agent): void {
    clearTimeout(this.entries.get(agent)?.linger);
    if (!this.entries.delete(agent)) return;
    const stopping: Promise<void> = agent.stop().finally(() => this.stopping.delete(stopping));
    this.stopping.add(stopping);
  }
}
