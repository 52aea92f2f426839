import assert from 'node:assert/strict';
import { setImmediate as settle } from 'node:timers/promises';
import fc from 'fast-check';
import { outline } from '../../../src/core/outline';
import { applyPatch } from '../../../src/core/protocol';
import { chatCalls } from '../../../src/sessions/calls';
import { Feed } from '../../../src/sessions/feed';
import { until } from '../../support/until';
import { closeWindows, END, permission, say, steppedWindow } from './stepped-window';

const overTheWire = (value) => JSON.parse(JSON.stringify(value));

function watch(session) {
  const view = { messages: [], items: new Map(), state: undefined, total: 0 };
  view.feed = new Feed(session, (sent) => {
    const message = overTheWire(sent);
    assert.equal(message.seq, view.messages.push(message));
    if (message.type === 'snapshot') Object.assign(view, { state: message.state, items: new Map(message.items) });
    else view.state = applyPatch(view.state, view.items, message);
    view.total = message.total;
  });
  view.feed.sync();
  view.catchUp = () => (view.feed.resume(), settle());
  return view;
}

const id = fc.constantFrom('a', 'b', 'c');
const step = fc.oneof(
  fc.constantFrom('word ', 'long '.repeat(250), '\n\nNext').map((text) => [say(text)]),
  fc
    .tuple(id, fc.constantFrom('in_progress', 'completed'))
    .map(([id, status]) => [{ type: 'tool', id, call: { status } }]),
  id.map((id) => [{ type: 'tool-output', id, text: 'out\n'.repeat(900) }]),
  fc.tuple(id, fc.constantFrom('x', 'xy', 'z')).map(([id, text]) => [{ type: 'message', id, role: 'agent', text }]),
  fc.option(fc.nat(), { nil: undefined }).map((used) => [{ type: 'report', report: { usage: used && { used } } }]),
  fc.constant(Array.from({ length: 40 }, (_, i) => ({ ...say('burst'), messageId: `${i}` }))),
  fc.constantFrom([END], 'flush', 'flush', 'pause'),
);

describe('the feed', () => {
  afterEach(closeWindows);

  it("rebuilds the host's state and items from its patches", async () => {
    const { working, emit, store } = steppedWindow();
    const rebuilds = fc.asyncProperty(fc.array(step, { maxLength: 40, size: 'max' }), async (steps) => {
      const session = await working();
      const view = watch(session);
      for (const next of [...steps, 'flush']) {
        if (next === 'flush') await view.catchUp();
        else if (next === 'pause') view.feed.pause();
        else emit(...next);
      }
      await view.catchUp();
      view.feed.dispose();
      assert.deepEqual(view.state, overTheWire(session.state));
      assert.equal(view.total, session.journal.total);
      for (const [index, item] of view.items) assert.deepEqual(item, overTheWire(outline(await session.item(index))));
      const [last] = await chatCalls(session, store).page(view.total - 1, view.total);
      assert.deepEqual(view.items.get(last[0]) ?? overTheWire(last[1]), overTheWire(last[1]));
    });
    await fc.assert(rebuilds, { seed: 3, numRuns: 25 });
  });

  it('costs as much per chunk, and holds as much, with 5,000 messages as with 500', async () => {
    const { working, emit } = steppedWindow();
    const costs = [];
    for (const count of [500, 5000]) {
      const session = await working();
      for (let i = 0; i < count; i++) emit({ ...say('message'), messageId: `${i}` });
      emit(permission('1'));
      await session.journal.save();
      const view = watch(session);
      emit(say(' more'));
      await view.catchUp();
      view.feed.dispose();
      const [snapshot, { appends, ...rest }] = view.messages;
      assert.equal(snapshot.state.requests.length, 1);
      assert.equal(session.journal.recent(count - 150), undefined);
      assert.equal((await session.item(count - 150)).text, 'message');
      costs.push([snapshot.items.length, appends.map(([, at, text]) => [at, text]), Object.keys(rest)]);
    }
    assert.deepEqual(costs[1], costs[0]);
    assert.deepEqual(costs[0][1], [[7, ' more']]);
  });

  it('sends a hidden view nothing, and one patch when it shows again', async () => {
    const { working, emit, store } = steppedWindow();
    const session = await working();
    const view = watch(session);
    view.feed.pause();
    emit(say('unseen'), END);
    await until('the store to have it', async () => (await store.items(session.id, 0, 9)).length === 2);
    assert.equal(view.messages.length, 1);
    await view.catchUp();
    view.feed.dispose();
    assert.deepEqual([view.messages.length, view.items.get(1).text, view.state.status], [2, 'unseen', 'idle']);
  });

  it('leaves big attachments out of the queue, and gives them with a prompt that is taken back', async () => {
    const { working, store } = steppedWindow();
    const session = await working();
    const attachments = [{ kind: 'image', name: 'big.png', mimeType: 'image/png', data: 'A'.repeat(100_000) }];
    session.send({ text: 'first', attachments });
    const view = watch(session);
    session.send({ text: 'second', attachments });
    await view.catchUp();
    assert.deepEqual(view.state.queue[1].attachments, [{ ...attachments[0], data: '' }]);
    assert.ok(JSON.stringify(view.messages).length < 10_000);
    assert.deepEqual((await chatCalls(session, store).removeQueued(view.state.queue[0].id)).attachments, attachments);
  });

  it('gives the whole of a long message from any of its parts', async () => {
    const { working, emit, store } = steppedWindow();
    const session = await working();
    const text = `${'Word '.repeat(250)}\n\n`.repeat(500);
    emit(say(text), { ...say('Another.'), role: 'thought' });
    await session.journal.save();
    for (const index of [1, 250, 500]) assert.equal(await chatCalls(session, store).messageText(index), text);
  });
});
