// The routes under /api/agents.
import { Hono, type Context } from 'hono';
import type { Disposable } from '../core/lifecycle';
import { messageOf } from '../core/notice';
import type { Answer, Request } from '../core/requests';
import { modeOf } from '../core/state';
import type { Session } from '../sessions/session';
import { bodyOf, type Env } from './body';
import { Recent } from './recent';
import { checked, quoted, Refusal } from './refusal';
import { bodies, itemIndex, tabQuery } from './schemas';
import { isBusy, tabJson, tabSummary } from './tab-json';
import { createTab, definitions, tabOf } from './tabs';
import type { ServedWindow } from './window';

/** An agent that takes longer to start, as on its first download, is reported as still starting. */
const START_WAIT_MS = 30_000;
/** How many past requests are told apart from ids that never were. */
const REMEMBERED_REQUESTS = 5000;

const listed = (ids: string[]): string => ids.map(quoted).join(', ');

/** Resolves when the session needs someone, has finished or has gone; when the time is up; or when the caller leaves. */
function settled({ sessions }: ServedWindow, session: Session, ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const finish = () => {
      clearTimeout(timer);
      signal.removeEventListener('abort', finish);
      for (const subscription of subscriptions) subscription.dispose();
      resolve();
    };
    // Not from inside a change: a failure or a turn's end takes several.
    const check = () => setImmediate(() => isBusy(session) || finish());
    const timer = setTimeout(finish, ms);
    const subscriptions = [session.onChange(check), sessions.onRemoved((removed) => removed === session && finish())];
    signal.addEventListener('abort', finish);
    check();
  });
}

const fromAgent = (error: unknown): never => {
  throw new Refusal(502, messageOf(error));
};

async function setMode(session: Session, modeId: string): Promise<void> {
  await session.connect().catch(fromAgent);
  const mode = modeOf(session.state);
  const offered = mode?.choices?.map(({ value }) => value) ?? [];
  if (!mode || !offered.includes(modeId)) {
    throw new Refusal(400, `modeId: ${session.state.providerName} offers ${listed(offered) || 'no modes'}.`);
  }
  await session.setOption(mode.id, modeId).catch(fromAgent);
}

export function agentRoutes(window: ServedWindow, owned: Disposable[]): Hono<Env> {
  const { sessions } = window;
  const asked = new Recent<true>(REMEMBERED_REQUESTS);
  const remember = ({ id, state }: Session) => state.requests.forEach((one) => asked.set(`${id} ${one.id}`, true));
  sessions.list().forEach(remember);
  owned.push(sessions.onChange(({ session, keys }) => keys.includes('requests') && remember(session)));

  const tab = (c: Context<Env>) => tabOf(window, c.req.param('id') ?? '');

  async function ownTab(c: Context<Env>): Promise<Session> {
    const session = await tab(c);
    if (session.state.foreign)
      throw new Refusal(409, 'id: This tab is open in another window. Use that window’s port.');
    return session;
  }

  /** `field` is the route's parameter that holds the request's id. */
  async function answer(c: Context<Env>, session: Session, field: string, answerTo: (request: Request) => Answer) {
    const id = c.req.param(field) ?? '';
    const request = session.state.requests.find((open) => open.id === id);
    if (!request && !asked.get(`${session.id} ${id}`)) {
      throw new Refusal(404, `${field}: This tab has no request ${quoted(id)}.`);
    }
    if (!request || !(await session.answer(id, answerTo(request)).catch(fromAgent))) {
      throw new Refusal(409, `${field}: This request has already been answered or withdrawn.`);
    }
    return c.json(tabSummary(session));
  }

  return new Hono<Env>()
    .get('/', async (c) => {
      const [all] = await Promise.all([definitions(window), sessions.restore()]);
      return c.json({ definitions: all, tabs: sessions.list().map(tabSummary) });
    })
    .post('/tabs', async (c) => {
      const { modeId, ...wanted } = await bodyOf(c, bodies.newTab);
      const session = await createTab(window, wanted);
      try {
        if (modeId) await setMode(session, modeId);
        else if (session.state.way !== 'terminal') {
          const starting = session.connect().catch(fromAgent);
          await Promise.race([starting, settled(window, session, START_WAIT_MS, c.req.raw.signal)]);
        }
      } catch (error) {
        // The caller gets no id, so nobody would close it.
        await sessions.close(session);
        throw error;
      }
      return c.json(await tabJson(session), 201);
    })
    .get('/tabs/:id', async (c) => {
      const { wait, ...page } = checked(tabQuery, c.req.query(), 'query');
      if (wait) await settled(window, await tab(c), wait * 1000, c.req.raw.signal);
      return c.json(await tabJson(await tab(c), page));
    })
    .get('/tabs/:id/items/:index', async (c) => {
      const index = checked(itemIndex, c.req.param('index'), 'index');
      const item = await (await tab(c)).item(index);
      if (!item) throw new Refusal(404, `index: The transcript has no item ${index}.`);
      return c.json({ index, ...item });
    })
    .post('/tabs/:id/prompt', async (c) => {
      const session = await ownTab(c);
      // Not the view's `send`, which would clear what the user is typing in the editor.
      session.send(await bodyOf(c, bodies.prompt));
      return c.json(tabSummary(session), 202);
    })
    .post('/tabs/:id/cancel', async (c) => {
      const session = await ownTab(c);
      if (session.state.inTurn && session.link && !session.link.cancel) {
        throw new Refusal(409, `id: ${session.state.providerName} cannot be stopped from here.`);
      }
      await session.stop().catch(fromAgent);
      return c.json(tabSummary(session), 202);
    })
    .post('/tabs/:id/mode', async (c) => {
      const session = await ownTab(c);
      await setMode(session, (await bodyOf(c, bodies.mode)).modeId);
      return c.json(await tabJson(session));
    })
    .post('/tabs/:id/permissions/:permissionId', async (c) => {
      const session = await ownTab(c);
      const { optionId } = await bodyOf(c, bodies.permission);
      return answer(c, session, 'permissionId', (request) => {
        const offered = request.kind === 'permission' ? request.choices.map(({ id }) => id) : [];
        if (offered.includes(optionId)) return { kind: 'choice', choiceId: optionId };
        throw new Refusal(400, `optionId: This request offers ${listed(offered) || 'no options'}.`);
      });
    })
    .post('/tabs/:id/questions/:questionId', async (c) => {
      const session = await ownTab(c);
      const reply = await bodyOf(c, bodies.question);
      return answer(c, session, 'questionId', (request) => {
        if (request.kind !== 'permission') return reply;
        throw new Refusal(400, 'questionId: This request is a permission. Answer it under /permissions.');
      });
    })
    .delete('/tabs/:id', async (c) => {
      await sessions.close(await tab(c));
      return c.body(null, 204);
    });
}
