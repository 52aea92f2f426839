import assert from 'node:assert/strict';
import { until } from '../../../support/until';
import { bannerOf, choose, finish, reaches, requestOf, windows } from './window';

describe('Requests of an ACP agent', () => {
  const { open, inTurn } = windows();

  it('merge with their tool call, both ways', async () => {
    const { session, turn } = await inTurn();
    turn.tool('t', { title: 'Edit a', content: [{ type: 'diff', path: '/a', newText: 'new' }] });
    const outcome = turn.ask('t', { kind: 'edit' });
    const { title, tool } = await choose(session, 'Always Allow');
    assert.deepEqual([title, tool.toolKind, tool.content[0].newText], ['Edit a', 'edit', 'new']);
    assert.equal(await outcome, 'always');
  });

  it('keep an option of an unknown kind, never as a plain Allow', async () => {
    const { session, turn } = await inTurn();
    void turn.ask('t', {}, [{ optionId: 'week', name: 'For a week', kind: 'allow_for_a_while' }]);
    assert.deepEqual((await requestOf(session)).choices, [{ id: 'week', name: 'For a week', kind: 'allow_always' }]);
  });

  it('are all cancelled by Stop; a late click sends nothing, and the next prompt works', async () => {
    const { w, session, turn } = await inTurn();
    const outcomes = ['a', 'b', 'c'].map((id) => turn.ask(id));
    const [{ id }] = await until('three', () => session.state.requests.length === 3 && session.state.requests);
    await session.stop();
    await turn.cancelled;
    assert.deepEqual(await Promise.all([...outcomes, turn.ask('late')]), Array(4).fill('cancelled'));
    assert.deepEqual(session.state.requests, []);
    assert.equal(await session.answer(id, { kind: 'choice', choiceId: 'allow' }), false);
    turn.end('cancelled');
    await reaches(session, 'idle');
    const next = (await w.turn(session)).ask('d');
    await choose(session, 'Allow');
    assert.equal(await next, 'allow');
    assert.equal(w.agent.messages.filter(({ result }) => result).length, 5);
  });

  it('go when the agent withdraws them, and are still answered', async () => {
    const { session, turn } = await inTurn();
    const answer = turn.request('elicitation/create', { mode: 'form', message: '?', requestedSchema: {} }, 'q');
    await requestOf(session);
    turn.peer.notify('$/cancel_request', { requestId: 'q' });
    assert.deepEqual(await answer, { action: 'cancel' });
    assert.deepEqual(session.state.requests, []);
  });

  it('can be answered while the session is still opening', async () => {
    const w = await open();
    w.agent.on['session/new'] = async (_, peer) => {
      const options = [{ optionId: 'trusted', name: 'Trust', kind: 'allow_once' }];
      const toolCall = { toolCallId: 't', title: 'Trust this folder?' };
      const { outcome } = await peer.request('session/request_permission', { sessionId: 'soon', toolCall, options });
      return { sessionId: outcome.optionId };
    };
    const session = await w.start();
    await choose(session, 'Trust');
    await until('the session', () => session.state.agentSessionId === 'trusted');
  });

  it('show a form with every kind of field, also after the turn', async () => {
    const { session, turn } = await inTurn();
    const properties = {
      name: { type: 'string', title: 'Name', description: 'Yours', maxLength: 9 },
      share: { type: 'number', minimum: 0, maximum: 1 },
      count: { type: 'integer', default: 3 },
      sure: { type: 'boolean' },
      size: { type: 'string', enum: ['s'] },
      colour: { type: 'string', oneOf: [{ const: 'r', title: 'Red', description: 'Warm' }] },
      extras: { type: 'array', minItems: 1, items: { anyOf: [{ const: 'x', title: 'X' }] } },
      future: { type: 'colour-wheel' },
    };
    const answer = turn.request('elicitation/create', {
      mode: 'form',
      message: 'Which?',
      requestedSchema: { properties, required: ['name'] },
    });
    turn.end();
    await until('the end of the turn', () => !session.state.inTurn);
    const { id, title, fields } = await requestOf(session);
    assert.equal(title, 'Which?');
    assert.deepEqual(
      JSON.parse(
        JSON.stringify(fields.map(({ required, name, ...rest }) => ({ ...rest, required: required || undefined }))),
      ),
      [
        { type: 'string', title: 'Name', description: 'Yours', max: 9, required: true },
        { type: 'number', title: 'share', min: 0, max: 1 },
        { type: 'integer', title: 'count', default: 3 },
        { type: 'boolean', title: 'sure' },
        { type: 'select', title: 'size', choices: [{ value: 's', name: 's' }] },
        { type: 'select', title: 'colour', choices: [{ value: 'r', name: 'Red', description: 'Warm' }] },
        { type: 'multi-select', title: 'extras', min: 1, choices: [{ value: 'x', name: 'X' }] },
      ],
    );
    await session.answer(id, { kind: 'accept', values: { name: 'Al', extras: ['x'] } });
    assert.deepEqual(await answer, { action: 'accept', content: { name: 'Al', extras: ['x'] } });
  });

  it('ask to open only a web page, and keep its message in sight until it is complete', async () => {
    const { session, turn } = await inTurn();
    const visit = (url: string) =>
      turn.request('elicitation/create', { mode: 'url', elicitationId: 'e', message: 'Enter AB-12', url });
    await assert.rejects(visit('command:workbench.action.quit'), { code: -32602 });
    for (const kind of ['decline', 'accept'] as const) {
      const answer = visit(`https://example.invalid/${kind}`);
      await session.answer((await requestOf(session)).id, { kind });
      assert.deepEqual(await answer, { action: kind });
    }
    assert.equal((await bannerOf(session, 'page:e')).detail, 'Enter AB-12');
    turn.peer.notify('elicitation/complete', { elicitationId: 'e' });
    await finish(session, turn);
    assert.deepEqual(session.state.banners, {});
  });
});
