import assert from 'node:assert/strict';
import { setImmediate as settle } from 'node:timers/promises';
import { chatCalls } from '../../../src/sessions/calls';
import { openStore } from '../../support/stored';
import { until } from '../../support/until';
import { closeWindows, END, say, steppedWindow, textsOf } from './stepped-window';

const CANCELLED = { type: 'turn-end', reason: 'cancelled' };
const queued = ({ queue }) => queue.map(({ text }) => text);
const stored = (store, { id }) => store.load(id, { tail: 10, claim: false });
const lazily = ({ sessions, folder }) => sessions.create({ providerId: 'agent', cwd: folder, lazy: true });

/** A window whose agent holds each prompt until the test lets it `arrive`, and then until it is `confirmed`. */
async function slowDelivery() {
  const [given, arrive, confirmed] = [Promise.withResolvers(), Promise.withResolvers(), Promise.withResolvers()];
  async function prompt(prompt) {
    given.resolve();
    await arrive.promise;
    window.emit({ type: 'prompt', prompt });
    await confirmed.promise;
  }
  const window = steppedWindow({ link: { prompt } });
  const session = await lazily(window);
  session.send({ text: 'slow' });
  await given.promise;
  return { ...window, session, arrive, confirmed };
}

describe('races', () => {
  afterEach(closeWindows);

  describe('with Stop', () => {
    it('sends a prompt that came between Stop and the end of the turn', async () => {
      const { working, emit, prompted, sent } = steppedWindow();
      const session = await working();
      session.send({ text: 'old' });
      await session.stop();
      session.send({ text: 'new' });
      emit(CANCELLED);
      await prompted(2);
      assert.deepEqual([sent(), queued(session.state)], [['go', 'new'], ['old']]);
    });

    it('pauses the queue when the turn is stopped in the agent itself', async () => {
      const { working, emit } = steppedWindow();
      const session = await working();
      session.send({ text: 'next' });
      emit(CANCELLED);
      assert.equal(session.state.queuePaused, true);
    });

    it('stops a turn whose prompt was still on its way', async () => {
      const { session, agent, arrive, confirmed } = await slowDelivery();
      await session.stop();
      const before = agent.cancels;
      arrive.resolve();
      confirmed.resolve();
      await settle();
      assert.equal(agent.cancels, before + 1);
    });
  });

  describe('of a prompt', () => {
    it('never stores it in both the queue and the transcript', async () => {
      const { session, store, arrive } = await slowDelivery();
      arrive.resolve();
      await settle();
      await session.journal.save();
      const { record, tail } = await stored(store, session);
      assert.deepEqual([queued(record), tail.map(({ text }) => text)], [[], ['slow']]);
    });

    it('marks the one that a crash caught on its way, and not those behind it', async () => {
      const { session, store, home, folder } = await slowDelivery();
      await chatCalls(session, store).send({ text: 'behind' });
      await store.close();
      const { queue, queuePaused } = (await steppedWindow({ home, folder }).sessions.open(session.id)).state;
      const marks = queue.map(({ text, maybeSent }) => `${text} ${maybeSent}`);
      assert.deepEqual([marks, queuePaused], [['slow true', 'behind undefined'], true]);
    });

    for (const way of ['prompt', 'steer', 'paste']) {
      it(`stores that it is leaving before the agent gets it by \`${way}\``, async () => {
        const seen = Promise.withResolvers();
        const look = () => seen.resolve(stored(window.store, session));
        const window = steppedWindow({ link: { [way]: async () => look() } });
        const session = way === 'prompt' ? await lazily(window) : await window.working();
        session.send({ text: 'next' });
        const [{ id }] = session.state.queue;
        if (way !== 'prompt') await session.outbox[way](id);
        assert.equal((await seen.promise).record.leavingId, id);
      });
    }

    it('hands over one that leaves at once without waiting for the disk, and never stores it unmarked', async () => {
      const window = steppedWindow();
      const session = await lazily(window);
      await session.connect();
      await session.journal.save();
      const [records, disk, { save }] = [[], Promise.withResolvers(), window.store];
      window.store.save = (...args) => (records.push(args[0]), disk.promise.then(() => save(...args)));
      window.sessions.observe({ beforeTurn: () => void session.journal.save() });
      session.send({ text: 'go' });
      await settle();
      const sent = window.sent();
      disk.resolve();
      assert.deepEqual(sent, ['go']);
      assert.equal(records[0].leavingId, records[0].queue[0].id);
    });

    it('does not mark one that Stop held back', async () => {
      const window = steppedWindow();
      const session = await lazily(window);
      const stopped = Promise.withResolvers();
      window.sessions.observe({ beforeTurn: () => session.stop().then(stopped.resolve) });
      session.send({ text: 'held' });
      await stopped.promise;
      await until('the outbox to rest', () => !session.outbox.busy);
      assert.deepEqual([window.sent(), session.state.leavingId], [[], undefined]);
    });

    it('sends it though the store does not answer', async () => {
      const window = steppedWindow();
      const unlocked = Promise.withResolvers();
      const session = await lazily(window);
      session.journal.save = () => unlocked.promise;
      session.send({ text: 'go' });
      await window.prompted(1).finally(unlocked.resolve);
    });

    it('keeps it, with no error, when the link is let go first', async () => {
      const { session, arrive } = await slowDelivery();
      await session.disconnect();
      arrive.reject(new Error('This operation was aborted'));
      await settle();
      assert.deepEqual([queued(session.state), session.state.banners], [['slow'], {}]);
    });

    it('sends one that came while an abandoned start was still under way', async () => {
      const window = steppedWindow();
      const [entered, started] = [Promise.withResolvers(), Promise.withResolvers()];
      window.agent.beforeOpen = () => (entered.resolve(), started.promise);
      const session = await lazily(window);
      session.send({ text: 'old' });
      await entered.promise;
      await session.disconnect();
      session.send({ text: 'new' });
      started.resolve();
      await window.prompted(1);
      assert.deepEqual([window.sent(), queued(session.state)], [['new'], ['old']]);
    });

    it('keeps one that was taken for a launch which then failed', async () => {
      const window = steppedWindow();
      const open = async ({ takePrompt }) => Promise.reject(new Error(`Could not launch with ${takePrompt().text}.`));
      window.sessions.addRuntime('acp', async () => ({ open, dispose() {} }));
      const session = await lazily(window);
      session.send({ text: 'first' });
      await until('the failure', () => session.state.banners.problem?.title === 'Could not launch with first.');
      assert.deepEqual(queued(session.state), ['first']);
    });

    it('keeps a draft’s attachments when only its text comes, unless it was sent meanwhile', async () => {
      const { working, store } = steppedWindow();
      const session = await working();
      const calls = chatCalls(session, store);
      const attachments = [{ kind: 'link', name: 'a', uri: 'file:///a' }];
      await calls.saveDraft({ text: 'a', attachments });
      await calls.saveDraft({ text: 'ab' }, true);
      assert.deepEqual((await stored(store, session)).record.draft, { text: 'ab', attachments });
      await calls.send(session.state.draft);
      await assert.rejects(calls.saveDraft({ text: 'abc' }, true), /no attachments to keep/);
    });

    it('confirms a prompt or a draft to its view only once the store has it', async () => {
      const { working, store } = steppedWindow();
      const session = await working();
      const calls = chatCalls(session, store);
      await calls.saveDraft({ text: 'draft' });
      assert.equal((await stored(store, session)).record.draft.text, 'draft');
      await calls.send({ text: 'next' });
      assert.deepEqual(queued((await stored(store, session)).record), ['next']);
    });
  });

  describe('with work that outlives its turn', () => {
    const BACKGROUND = [
      { type: 'tool', id: 'server', call: { status: 'completed', stoppable: true } },
      { type: 'subagent', id: 'helper', subagent: { stoppable: true } },
      { type: 'tool', id: 'search', call: { status: 'in_progress' }, parent: 'helper' },
      END,
    ];
    const ENDED = ['completed false', 'idle false', 'cancelled false'];
    const work = async (session) =>
      (await session.history(3)).map(({ status, state, stoppable }) => `${status ?? state} ${stoppable}`);

    it('shows it as ended once the agent has died', async () => {
      const { working, emit } = steppedWindow();
      const session = await working();
      emit(...BACKGROUND, { type: 'closed' });
      assert.deepEqual(await work(session), ENDED);
    });

    it('shows it as ended after a crash', async () => {
      const { working, emit, store, home, folder } = steppedWindow();
      const session = await working();
      emit(...BACKGROUND);
      await session.journal.save();
      await store.close();
      assert.deepEqual(await work(await steppedWindow({ home, folder }).sessions.open(session.id)), ENDED);
    });
  });

  describe('with the store', () => {
    async function afterRestart({ closed = false, notify = undefined } = {}) {
      const before = steppedWindow();
      const session = await before.working();
      if (closed) await before.sessions.close(session);
      await before.sessions.dispose();
      return { ...steppedWindow({ home: before.home, folder: before.folder, notify }), id: session.id };
    }

    for (const operation of ['list', 'load']) {
      it(`says so once when \`${operation}\` failed, and restores on a later call`, async () => {
        const notices = [];
        const { sessions, store, id } = await afterRestart({ notify: (notice) => notices.push(notice) });
        const works = store[operation];
        store[operation] = () => Promise.reject(new Error('The history is locked.'));
        await sessions.restore();
        await sessions.restore();
        await until('the second try', () => sessions.restoreFailed);
        assert.deepEqual([sessions.list(), notices.length], [[], 1]);
        assert.match(notices[0].detail, /^The history is locked\./);
        store[operation] = works;
        await sessions.restore();
        await until('the session', () => sessions.get(id));
      });
    }

    it('keeps a session that was opened while it was being used, and lets two use one at once', async () => {
      const { sessions, id } = await afterRestart({ closed: true });
      const renamed = sessions.rename(id, 'Mine');
      await sessions.use(id, async (session) => (await renamed, session.amend({ pinned: true })));
      assert.equal(sessions.get(id), undefined);
      await sessions.use(id, () => sessions.open(id));
      const { name, pinned } = sessions.list()[0].state;
      assert.deepEqual([name, pinned], ['Mine', true]);
    });
  });

  describe('between windows', () => {
    async function twoWindows() {
      const owner = steppedWindow();
      const original = await owner.working();
      await original.journal.save();
      const other = steppedWindow({ home: owner.home, folder: owner.folder });
      await other.sessions.restore();
      return { owner, original, other, mirror: other.sessions.list()[0] };
    }

    it('takes over a turn that ended meanwhile as ended, and as read', async () => {
      const { owner, other, mirror } = await twoWindows();
      mirror.view();
      owner.emit(say('done'), END);
      await other.sessions.takeOver(mirror);
      const { inTurn, status, unread } = mirror.state;
      assert.deepEqual([await textsOf(mirror), inTurn, status, unread], [['go', 'done'], false, 'idle', false]);
    });

    it('does not hold on to a session that its owner has closed', async () => {
      const { owner, original, other } = await twoWindows();
      await owner.sessions.close(original);
      await until('the other window to let go', () => !other.sessions.get(original.id));
      await until('it to be free', async () => !(await stored(owner.store, original)).foreign);
    });

    it('shows what was stored as soon as it finds that the session was taken by force', async () => {
      const { working, emit, home, store } = steppedWindow();
      store.onWanted = () => ({ dispose() {} });
      store.release = async () => {};
      store.watch = () => ({ dispose() {} });
      const session = await working();
      await session.journal.save();
      const thief = openStore(home, { handOverMs: 1 });
      await thief.takeOver(session.id);
      emit(say('never stored'));
      await until('the stored transcript', async () => session.state.foreign && session.journal.total === 1);
      assert.deepEqual([await textsOf(session), session.state.status], [['go'], 'unknown']);
      await thief.close();
    });
  });
});
