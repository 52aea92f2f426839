import assert from 'node:assert/strict';
import { setImmediate as settle } from 'node:timers/promises';
import { Failure } from '../../../src/core/notice';
import { MAX_PROMPT_CHARS } from '../../../src/core/prompt';
import { rewind, unrewind } from '../../../src/sessions/rewind';
import { until } from '../../support/until';
import { closeWindows, END, permission, say, steppedWindow, textsOf } from './stepped-window';

describe('a session', () => {
  afterEach(closeWindows);

  describe('and its prompts', () => {
    it('sends a prompt that was typed while the agent started, once it is ready', async () => {
      const { sessions, agent, folder, prompted, sent } = steppedWindow();
      const ready = Promise.withResolvers();
      agent.beforeOpen = () => ready.promise;
      const session = await sessions.create({ providerId: 'agent', cwd: folder });
      session.send({ text: 'early' });
      assert.equal(session.state.status, 'starting');
      ready.resolve();
      await prompted(1);
      assert.deepEqual([sent(), session.state.queue, session.state.status], [['early'], [], 'working']);
    });

    it('keeps the prompt when the agent cannot start, and sends it after the offered step', async () => {
      const { sessions, agent, folder, prompted, sent } = steppedWindow();
      const install = { label: 'Install', name: 'install', retries: true };
      agent.beforeOpen = () => Promise.reject(new Failure('Not installed.', { actions: [install] }));
      sessions.addAction('install', () => void (agent.beforeOpen = async () => {}));
      const session = await sessions.create({ providerId: 'agent', cwd: folder, lazy: true });
      session.send({ text: 'kept' });
      await until('the failure', () => session.state.status === 'failed');
      assert.deepEqual(session.state.banners.problem.actions, [install]);
      await session.runAction(install);
      await prompted(1);
      assert.deepEqual([sent(), session.state.banners], [['kept'], {}]);
    });

    it('queues prompts during a turn, and sends them in order as edited', async () => {
      const { working, emit, agent, prompted, sent } = steppedWindow();
      const session = await working();
      for (const text of ['a', 'b', 'c', 'd']) session.send({ text });
      const [a, b, , d] = session.state.queue;
      session.outbox.edit(a.id, 'A');
      session.outbox.remove(b.id);
      session.outbox.move(d.id, 1);
      for (const count of [2, 3, 4]) {
        emit(END);
        await prompted(count);
      }
      assert.deepEqual([sent(), agent.cancels], [['go', 'A', 'd', 'c'], 0]);
    });

    it('does not fire the queue after Stop, though a new prompt goes', async () => {
      const { working, emit, prompted, sent } = steppedWindow();
      const session = await working();
      session.send({ text: 'queued' });
      await session.stop();
      emit(END);
      session.send({ text: 'new' });
      await prompted(2);
      emit(END);
      await settle();
      assert.deepEqual([sent(), session.state.queuePaused], [['go', 'new'], true]);
      session.outbox.resume();
      await prompted(3);
      assert.equal(sent()[2], 'queued');
    });

    it('sends a steered prompt next if the turn was over', async () => {
      const { working, emit, prompted, sent } = steppedWindow({ link: { steer: async () => (emit(END), false) } });
      const session = await working();
      for (const text of ['a', 'b']) session.send({ text });
      await session.outbox.steer(session.state.queue[1].id);
      await prompted(2);
      assert.deepEqual(sent(), ['go', 'b']);
    });

    it('sends the prompt that hit the sign-in wall again', async () => {
      const { working, emit, sessions, prompted, sent } = steppedWindow();
      sessions.addAction('sign-in', () => true);
      const session = await working();
      emit(
        { type: 'turn-end', reason: 'failed', notice: { severity: 'error', title: 'Sign in.' } },
        { type: 'closed' },
      );
      await session.runAction({ label: 'Sign In', name: 'sign-in', retries: true });
      await prompted(2);
      assert.deepEqual(sent(), ['go', 'go']);
    });

    it('refuses a blank prompt and one past the limit', async () => {
      const session = await steppedWindow().working();
      assert.throws(() => session.send({ text: ' \n' }), /empty/);
      assert.throws(() => session.send({ text: 'x'.repeat(MAX_PROMPT_CHARS + 1) }), /too large.*24,000,000/);
    });
  });

  describe('and its requests', () => {
    it('takes the first answer only, and refuses an option that was not offered', async () => {
      const { working, emit, agent } = steppedWindow();
      const session = await working();
      emit({ type: 'tool', id: 't', call: { command: 'ls' } }, permission('1', { toolId: 't' }));
      await until('the request', () => session.state.status === 'waiting');
      assert.equal(session.state.requests[0].tool.command, 'ls');
      await assert.rejects(session.answer('1', { kind: 'choice', choiceId: 'maybe' }), /not one of the options/);
      const answers = ['no', 'yes'].map((choiceId) => session.answer('1', { kind: 'choice', choiceId }));
      assert.deepEqual(await Promise.all(answers), [true, false]);
      assert.deepEqual(agent.answers, [['1', { kind: 'choice', choiceId: 'no' }]]);
      assert.deepEqual(
        [session.state.status, session.journal.tool('t').decision],
        ['working', { choice: 'No', allowed: false }],
      );
    });

    it('cancels all on Stop, also one that a rule is still looking at', async () => {
      const { working, emit, agent, sessions } = steppedWindow();
      const decided = Promise.withResolvers();
      sessions.observe({ decide: (_, request) => (request.id === '3' ? decided.promise : undefined) });
      const session = await working();
      emit(permission('1'), permission('2'), permission('3'));
      await until('two requests', () => session.state.requests.length === 2);
      await session.stop();
      decided.resolve({ choice: { id: 'yes' }, rule: 'late' });
      await settle();
      assert.deepEqual(
        agent.answers,
        ['1', '2', '3'].map((id) => [id, { kind: 'cancel' }]),
      );
      assert.deepEqual([agent.cancels, sessions.requests()], [1, []]);
    });

    it('shows a request again if its answer could not be delivered', async () => {
      const { working, emit } = steppedWindow({ link: { answer: () => Promise.reject(new Error('No button.')) } });
      const session = await working();
      emit(permission('1'));
      await until('the request', () => session.state.requests.length);
      await assert.rejects(session.answer('1', { kind: 'choice', choiceId: 'yes' }), /No button/);
      assert.equal(session.state.status, 'waiting');
    });
  });

  describe('and its link', () => {
    it('ends the turn when the agent dies, and opens the same conversation for the next prompt', async () => {
      const { working, emit, agent, prompted } = steppedWindow();
      const session = await working();
      emit(
        say('half'),
        permission('1'),
        { type: 'closed', notice: { severity: 'error', title: 'It exited.' } },
        say('ghost'),
      );
      await settle();
      assert.deepEqual([session.state.status, session.state.requests], ['failed', []]);
      session.send({ text: 'again' });
      await prompted(2);
      assert.deepEqual(await textsOf(session), ['go', 'half', 'It exited.', 'again']);
      assert.equal(agent.contexts[1].agentSessionId, 'first');
    });

    it('stores what comes after the turn, and marks the session unread until it is seen', async () => {
      const { working, emit, store } = steppedWindow();
      const session = await working();
      const view = session.view();
      emit(END);
      view.dispose();
      assert.equal(session.state.unread, false);
      emit({ type: 'tool', id: 't', call: { title: 'Late' } }, say('late'));
      assert.equal(session.state.unread, true);
      await until('the store to have it', async () => (await store.items(session.id, 0, 9)).length === 3);
      session.view();
      assert.equal(session.state.unread, false);
    });

    it('lets go of an idle agent only if it can be resumed', async () => {
      const [kept, released] = [false, true].map((resumable) =>
        steppedWindow({ idleReleaseMs: 1, link: { resumable } }),
      );
      await kept.working();
      const session = await released.working();
      for (const { emit } of [kept, released]) emit(END);
      await until('the release', () => released.agent.closes === 1);
      assert.deepEqual([kept.agent.closes, session.state.status, await textsOf(session)], [0, 'idle', ['go']]);
    });

    it('goes on while the disk is full, says so, and catches up', async () => {
      const { working, emit, store } = steppedWindow();
      const session = await working();
      const { save } = store;
      store.save = () => Promise.reject(new Error('The disk is full.'));
      for (let i = 0; i < 300; i++) emit({ ...say(`${i}`), messageId: `${i}` });
      await until('the warning', () => /disk is full/.test(session.state.banners['not-saved']?.detail));
      assert.equal((await session.history()).length, 301);
      store.save = save;
      await until('the warning to go', () => !session.state.banners['not-saved']);
      assert.equal((await store.items(session.id, 0, 999)).length, 301);
    });
  });

  describe('that is rewound', () => {
    async function twoTurns(link) {
      const window = steppedWindow({ link });
      const session = await window.working('one');
      window.emit(say('1'), END);
      session.send({ text: 'two' });
      await window.prompted(2);
      window.emit(say('2'), END);
      return { ...window, session };
    }

    it('goes back in a fork of the conversation, and forward again', async () => {
      const { session } = await twoTurns({ forksAtCursor: true, fork: async (cursor) => `fork ${cursor}` });
      const done = await rewind(session, 2, 'Undone.');
      assert.deepEqual([await textsOf(session), session.state.agentSessionId], [['one', '1'], 'fork before two']);
      await unrewind(session, done, 'Redone.');
      assert.deepEqual([await textsOf(session), session.state.agentSessionId], [['one', '1', 'two', '2'], 'first']);
    });

    it('tells an agent that cannot fork, once', async () => {
      const { session, agent, prompted } = await twoTurns();
      await rewind(session, 2, 'Undone.');
      session.send({ text: 'three' });
      await prompted(3);
      assert.deepEqual([agent.prompts[2], session.state.preamble], [{ text: 'three', preamble: 'Undone.' }, undefined]);
    });
  });
});
