import assert from 'node:assert/strict';
import { terminalCommand } from '../../../../src/runtimes/acp/sign-in';
import { until } from '../../../support/until';
import { bannerOf, labelsOf, lastItem, reaches, requestOf, shown, windows } from './window';

const WALL = { code: -32000, message: 'Authentication required' };

describe('Signing in to an ACP agent', () => {
  const { open, inTurn } = windows();

  /** A session whose prompt waits because `session/new` wants a sign-in until `signedIn` says otherwise. */
  async function walled(method: object, signedIn: (peer: any) => unknown, host: object = {}) {
    const w = await open({ hello: { authMethods: [{ id: 'm', name: 'Log in', ...method }] } }, host);
    w.agent.on['session/new'] = (_, peer) => (signedIn(peer) ? { sessionId: 's' } : Promise.reject(WALL));
    const session = await w.start();
    session.send({ text: 'Hello' });
    const notice = await bannerOf(session);
    assert.deepEqual([notice.title, labelsOf(notice)], ['Scripted needs you to sign in.', ['Log in', 'Try Again']]);
    const signIn = () => session.runAction(notice.actions![0]!);
    const promptGoes = async () => assert.equal((await w.agent.nextTurn()).text, 'Hello');
    return { w, session, notice, signIn, promptGoes };
  }

  it('by the agent itself, through a page that it names before there is a session', async () => {
    const { w, session, signIn, promptGoes } = await walled({}, (peer) => peer.signedIn);
    w.agent.on.authenticate = async (_, peer: any, requestId) => {
      const page = {
        mode: 'url',
        requestId,
        elicitationId: 'e',
        message: 'Code 1234',
        url: 'https://example.invalid/device',
      };
      peer.signedIn = (await peer.request('elicitation/create', page)).action === 'accept';
    };
    const signing = signIn();
    await session.answer((await requestOf(session)).id, { kind: 'accept' });
    await signing;
    await promptGoes();
    assert.deepEqual([w.agent.peers.length, session.state.banners], [1, {}]);
  });

  it('by the agent itself, until the user cancels', async () => {
    const { w, session, signIn } = await walled({}, () => false);
    w.agent.on.authenticate = () => new Promise(() => {});
    const signing = signIn();
    await w.agent.waitFor('authenticate');
    await session.runAction(session.state.banners['sign-in']!.actions![0]!);
    await Promise.all([signing, w.agent.waitFor('$/cancel_request')]);
    assert.deepEqual([Object.keys(session.state.banners), session.state.queue.length], [['problem'], 1]);
  });

  it('in a terminal, after which a new process gets the prompt', async () => {
    const ran: any[] = [];
    const runInTerminal = async (_title, program) => (ran.push(program) === 1 ? undefined : 0);
    const method = { type: 'terminal', args: ['login'], env: { WAY: 'tty' } };
    const { w, session, signIn, promptGoes } = await walled(method, () => ran.length === 2, { runInTerminal });
    await signIn();
    assert.equal(session.state.status, 'failed', 'closing the terminal gives up');
    await signIn();
    await promptGoes();
    assert.deepEqual([ran[1].args, ran[1].env.WAY], [[...w.agent.entry.args, 'login'], 'tty']);
    assert.deepEqual([w.agent.received('authenticate'), w.agent.peers.length], [[], 2]);
  });

  it('in a terminal, as older agents describe it', () => {
    const program = { command: 'node', args: ['agent.js', '--acp'], env: {} };
    const described = (_meta) => terminalCommand({ id: 'm', name: 'm', _meta }, program);
    assert.deepEqual(described({ 'terminal-auth': { command: 'agent', args: ['login'] } }), {
      command: 'agent',
      args: ['login'],
      env: {},
    });
    assert.deepEqual(described({ type: 'terminal', args: ['--auth'] })!.args, ['agent.js', '--auth']);
    assert.equal(described({}), undefined);
  });

  it('with a key, which is kept for the next process and reaches no log', async () => {
    const apiKey = 'sk-typed-by-the-user';
    const host = { askSecret: async () => ` ${apiKey}\n`, tracing: () => true };
    const { w, session, signIn, promptGoes } = await walled(
      { _meta: { 'api-key': {} } },
      (peer) => peer.key === apiKey,
      host,
    );
    w.agent.on.authenticate = ({ _meta }, peer: any) => void (peer.key = _meta['api-key'].apiKey);
    await signIn();
    await promptGoes();
    assert.deepEqual(w.keys.get('scripted'), { methodId: 'm', apiKey });
    await (await w.restart(session)).connect();
    assert.equal(w.agent.received('authenticate').length, 2);
    assert.ok(!w.logged.join().includes(apiKey));
  });

  it('with a key that the agent refuses, which is not kept, and can be tried again', async () => {
    const { w, signIn } = await walled({ _meta: { 'api-key': {} } }, () => false, { askSecret: async () => 'wrong' });
    w.agent.on.authenticate = () => Promise.reject({ code: -32603, message: 'No such account' });
    await assert.rejects(
      signIn(),
      (error: any) => error.notice.output === 'No such account' && labelsOf(error.notice)![0] === 'Log in',
    );
    assert.equal(w.keys.size, 0);
  });

  it('with a variable, which a new process gets', async () => {
    const method = { type: 'env_var', vars: [{ name: 'SERVICE_KEY' }] };
    const { signIn, promptGoes } = await walled(method, (peer) => peer.env.SERVICE_KEY === 'typed', {
      askSecret: async () => 'typed',
    });
    await signIn();
    await promptGoes();
  });

  it('elsewhere, after which Try Again starts a new process', async () => {
    let first: unknown;
    const { w, session, notice, promptGoes } = await walled({}, (peer) => peer !== (first ??= peer));
    await session.runAction(notice.actions![1]!);
    await promptGoes();
    await until('the first to end', () => !w.agent.peers[0]!.alive);
  });

  it('after a prompt has hit the wall, which is then sent again', async () => {
    const { w, session, turn } = await inTurn({ hello: { authMethods: [{ id: 'm', name: 'Browser' }] } });
    turn.fail(WALL.code, WALL.message);
    await reaches(session, 'failed');
    const notice = await lastItem(session);
    assert.deepEqual(labelsOf(notice), ['Sign In: Browser', 'Try Again']);
    await session.runAction(notice.actions[0]);
    assert.equal((await w.agent.nextTurn()).text, 'Go');
    assert.deepEqual(await shown(session), ['user: Go', 'notice: Scripted needs you to sign in.', 'user: Go']);
  });

  it('shows the account, and signs out', async () => {
    const accounts = [{ label: 'Old' }, { label: 'Team', email: 'dev@example.invalid', active: true }];
    const w = await open({
      capabilities: { auth: { status: {}, logout: {} } },
      hello: { authMethods: [{ id: 'm', name: 'Log in' }] },
      on: { 'auth/status': () => ({ state: 'authenticated', accounts }) },
    });
    const session = await w.chat();
    w.keys.set('scripted', { methodId: 'm', apiKey: 'key' });
    assert.deepEqual(await until('the account', () => session.state.account), {
      signedIn: true,
      label: 'Team · dev@example.invalid',
    });
    assert.deepEqual(labelsOf(session.state), ['Sign Out']);
    await session.runAction(session.state.actions![0]!);
    assert.deepEqual([w.agent.received('logout').length, w.keys.get('scripted')], [1, undefined]);
    assert.deepEqual(
      [session.state.account, labelsOf(session.state.banners.account!)],
      [{ signedIn: false }, ['Log in']],
    );
    w.agent.peers[0]!.notify('auth/status_update', { state: 'authenticated' });
    await until('the banner to go', () => !session.state.banners.account);
  });
});
