import type { Item } from '../core/items';
import { Failure, messageOf } from '../core/notice';
import { outline } from '../core/outline';
import type { Calls, ChatCalls, HostMessage, ViewMessage } from '../core/protocol';
import { isRewound } from '../core/state';
import type { SessionStore } from '../core/storage';
import type { Session } from './session';

/** Many screenfuls, and still a small message. */
const MAX_PAGE_ITEMS = 200;

/** The commands of one session, as a view calls them. */
export function chatCalls(session: Session, store: SessionStore): ChatCalls {
  return {
    async send(prompt) {
      session.send(prompt);
      session.amend({ draft: undefined });
      await session.journal.save();
    },
    async saveDraft(draft, keepAttachments) {
      const attachments = session.state.draft?.attachments;
      if (keepAttachments && !attachments) throw new Failure('The saved draft has no attachments to keep.');
      session.saveDraft(keepAttachments ? { text: draft.text, attachments } : draft);
      await session.journal.save();
    },
    stop: () => session.stop(),
    answer: (requestId, answer) => session.answer(requestId, answer),
    setOption: (id, value) => session.setOption(id, value),
    runAction: (action) => session.runAction(action),
    stopTool: async (id) => session.link?.stopTool?.(id),
    editQueued: async (id, text) => session.outbox.edit(id, text),
    moveQueued: async (id, position) => session.outbox.move(id, position),
    removeQueued: async (id) => session.outbox.remove(id),
    steerQueued: (id) => session.outbox.steer(id),
    pasteQueued: (id) => session.outbox.paste(id),
    resumeQueue: async () => session.outbox.resume(),
    async page(from, to) {
      const items = await session.journal.read(from, Math.min(to, from + MAX_PAGE_ITEMS));
      return items.map(([index, item]) => [index, outline(item)]);
    },
    item: (index) => session.item(index),
    messageText: (index) => messageText(session, index),
    async find(text) {
      await session.journal.save();
      return (await store.find(session.id, text)).filter(([index]) => !isRewound(session.state, index));
    },
    screenshot: async () => session.link?.screenshot?.(),
  };
}

/** Runs a view's call. Gives the answer to post, if the view waits for one. */
export async function answerCall(
  session: Session,
  calls: Partial<Calls>,
  { id, method, args }: Extract<ViewMessage, { type: 'call' }>,
): Promise<HostMessage | undefined> {
  try {
    const call = Object.hasOwn(calls, method) ? (calls[method] as (...args: unknown[]) => Promise<unknown>) : undefined;
    if (!call) throw new Error(`"${method}" is not available here.`);
    // JSON has turned a missing argument into null.
    const value = await call(...args.map((arg) => arg ?? undefined));
    return id === undefined ? undefined : { type: 'result', id, value };
  } catch (error) {
    if (id !== undefined) return { type: 'result', id, error: messageOf(error) };
    session.showError(error);
    return undefined;
  }
}

const continues = (item: Item): boolean => 'continues' in item && item.continues === true;

async function messageText(session: Session, index: number): Promise<string> {
  const part = await session.item(index);
  if (!part || !('text' in part)) return '';
  const before = continues(part) ? await collect(session, index, -1, part) : [];
  const after = await collect(session, index, 1, part);
  const parts = [...before.reverse(), part, ...after.filter(continues)];
  return parts.map((item) => ('text' in item ? item.text : '')).join('');
}

/** The items of the same speaker from `index` outwards, up to and including the first that starts a message. */
async function collect(session: Session, index: number, step: 1 | -1, { parent }: Item): Promise<Item[]> {
  const found: Item[] = [];
  for (let from = step > 0 ? index + 1 : index - MAX_PAGE_ITEMS; ; from += step * MAX_PAGE_ITEMS) {
    const page = await session.journal.read(from, from + MAX_PAGE_ITEMS);
    if (page.length === 0) return found;
    for (const [, item] of step > 0 ? page : page.reverse()) {
      if (item.parent !== parent) continue;
      found.push(item);
      if (!continues(item)) return found;
    }
  }
}
