import type { Notice } from '../../../../src/core/notice';
import type { Session } from '../../../../src/sessions/session';
import { acpWindow, reaches, type AcpWindow, type HostOptions } from '../../../support/acp-window';
import type { Script, Turn } from '../../../support/scripted-agent';
import { until } from '../../../support/until';

export { reaches, shown } from '../../../support/acp-window';

/** Gives the tests of one `describe` windows that are closed after each. */
export function windows() {
  const opened: AcpWindow[] = [];
  afterEach(() => Promise.all(opened.splice(0).map((window) => window.close())));
  const open = async (script?: Script, options?: HostOptions) => {
    opened.push(await acpWindow(script, options));
    return opened.at(-1)!;
  };
  /** A window with a session whose first turn has begun. */
  const inTurn = async (script?: Script, options?: HostOptions) => {
    const w = await open(script, options);
    const session = await w.chat();
    return { w, session, turn: await w.turn(session) };
  };
  return { open, inTurn };
}

export function finish(session: Session, turn: Turn) {
  turn.end();
  return reaches(session, 'idle');
}

export const requestOf = (session: Session): Promise<any> => until('a request', () => session.state.requests[0]);

export async function choose(session: Session, name: string) {
  const request = await requestOf(session);
  await session.answer(request.id, { kind: 'choice', choiceId: request.choices.find((c) => c.name === name).id });
  return request;
}

export const bannerOf = (session: Session, key = 'problem') =>
  until(`the ${key} banner`, () => session.state.banners[key]);

export const lastItem = async (session: Session): Promise<any> => (await session.history(1))[0];

export const labelsOf = ({ actions }: Pick<Notice, 'actions'>) => actions?.map(({ label }) => label);

export const textBlock = (text: string) => ({ type: 'text', text });
export const userChunk = (text: string) => ({ sessionUpdate: 'user_message_chunk', content: textBlock(text) });
export const agentChunk = (text: string) => ({ sessionUpdate: 'agent_message_chunk', content: textBlock(text) });
