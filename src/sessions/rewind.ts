import { Failure } from '../core/notice';
import type { Session } from './session';

/** How a conversation was taken back. Plain data, so that Redo survives a reload. */
export interface Rewind {
  /** Present when the agent forked, and so has really forgotten. */
  branch?: { range: [from: number, to: number]; leftAgentSessionId?: string; leftTurn?: number };
  /** What the agent was to be told instead. */
  told?: string;
}

/** Adds to what the agent is told with the next prompt. */
export function tellAgent(session: Session, words: string): void {
  session.amend({ preamble: [session.state.preamble, words].filter(Boolean).join('\n\n') });
}

/** Takes the conversation back to just before the prompt at `index`. An agent that cannot fork there is told `preamble`. */
export async function rewind(session: Session, index: number, preamble: string): Promise<Rewind> {
  if (session.state.inTurn) throw new Failure('Stop the turn before you rewind.');
  const prompt = await session.item(index);
  const cursor = prompt?.kind === 'user' && session.state.way === 'chat' ? prompt.cursor : undefined;
  const forkId = cursor && (await forkAt(session, cursor).catch(() => undefined));
  if (!forkId || session.state.inTurn) {
    tellAgent(session, preamble);
    return { told: preamble };
  }
  const { agentSessionId, turn, rewound = [] } = session.state;
  const range: [number, number] = [index, session.journal.total];
  const closed = session.disconnect();
  session.amend({ agentSessionId: forkId, rewound: [...rewound, range] });
  await closed;
  return { branch: { range, leftAgentSessionId: agentSessionId, leftTurn: turn } };
}

/** Reverses a rewind. If the conversation has gone on since, it stays on its course and the agent is told `preamble`. */
export async function unrewind(session: Session, { branch, told }: Rewind, preamble: string): Promise<void> {
  if (session.state.inTurn) throw new Failure('Stop the turn before you redo.');
  const { rewound = [], turn, preamble: unsent } = session.state;
  if (told && unsent?.includes(told)) return session.amend({ preamble: unsent.replace(told, '').trim() || undefined });
  if (!branch) return tellAgent(session, preamble);
  const others = rewound.filter(([from, to]) => from !== branch.range[0] || to !== branch.range[1]);
  session.amend({ rewound: others.length > 0 ? others : undefined });
  if (turn !== branch.leftTurn) return tellAgent(session, preamble);
  const closed = session.disconnect();
  session.amend({ agentSessionId: branch.leftAgentSessionId });
  await closed;
}

/** The agent's id for a copy of the conversation, whole or up to a cursor. */
export async function forkAt(session: Session, cursor?: string): Promise<string> {
  const link = await session.connect();
  if (!link.fork || (cursor && !link.forksAtCursor))
    throw new Failure(`${session.state.providerName} cannot fork here.`);
  return link.fork(cursor);
}
