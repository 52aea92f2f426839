import assert from 'node:assert/strict';
import { join } from 'node:path';
import { tempFolder } from '../../../support/temp';
import { until } from '../../../support/until';
import { bannerOf, choose, finish, labelsOf, lastItem, reaches, shown, windows } from './window';

const never = () => new Promise(() => {});

describe('An ACP agent that fails', () => {
  const { open, inTurn } = windows();

  const failureOf = async (script: string) => {
    const command = join(tempFolder({ agent: script }), 'agent');
    const w = await open({}, { agents: { scripted: { name: 'Shaky', command } } });
    return bannerOf(await w.start());
  };

  it('exits at once: the code and the last lines of stderr', async () => {
    const notice = await failureOf('#!/bin/sh\nseq 1 50 >&2\nprintf "bad flag" >&2\nexit 3\n');
    assert.equal(notice.title, 'Shaky exited with code 3.');
    assert.match(notice.output!, /^32\n.*\n50\nbad flag$/s);
    assert.deepEqual(labelsOf(notice), ['Try Again', 'Show Log']);
  });

  it('exits while a child holds its output open', async () => {
    assert.equal((await failureOf('#!/bin/sh\nsleep 600 &\nexit 4\n')).title, 'Shaky exited with code 4.');
  });

  it('asks for a sign-in on stderr and exits', async () => {
    const notice = await failureOf('#!/bin/sh\necho "Error: not logged in" >&2\nexit 1\n');
    assert.equal(notice.title, 'Shaky needs you to sign in.');
    assert.match(notice.output!, /not logged in.*code 1/s);
  });

  it('asks for a sign-in on stderr and waits', async () => {
    const w = await open({ on: { initialize: (_, peer) => (peer.stderr('Please log in at the page\n'), never()) } });
    const notice = await bannerOf(await w.start(), 'start');
    assert.deepEqual([notice.title, notice.output], ['Scripted may need you to sign in.', 'Please log in at the page']);
  });

  it('lacks the interpreter of its first line, which is named', async () => {
    const { title, detail } = await failureOf('#!/usr/bin/env node\n');
    assert.match(`${title} ${detail}`, /\bnode\b/);
  });

  it('has lost its folder', async () => {
    const session = await (await open()).start({ cwd: join(tempFolder(), 'gone') });
    assert.match((await bannerOf(session)).title, /its folder is gone/);
  });

  it('does not answer initialize: it is ended, and Try Again sends the waiting prompt', async () => {
    const w = await open({ on: { initialize: never } }, { limits: { slowStartMs: 1, initializeMs: 300 } });
    const session = await w.start();
    session.send({ text: 'Hello' });
    const meanwhile = new Set();
    session.onChange(() => meanwhile.add(session.state.banners.start?.title));
    const notice = await bannerOf(session);
    assert.ok(meanwhile.has('Scripted is slow to start.'));
    assert.equal(notice.title, 'Scripted did not answer initialize within 0.3 s.');
    await until('its end', () => w.agent.peers.every((peer) => !peer.alive));
    delete w.agent.on.initialize;
    w.host.limits = {};
    await session.runAction(notice.actions![0]!);
    assert.equal((await w.agent.nextTurn()).text, 'Hello');
  });

  it('speaks another version', async () => {
    const session = await (await open({ hello: { protocolVersion: 2 } })).start();
    assert.equal((await bannerOf(session)).title, 'Scripted speaks ACP version 2.');
  });

  it('dies mid-turn: the turn shows why, and the next prompt and a new chat get a fresh process', async () => {
    const { w, session, turn } = await inTurn({ capabilities: { sessionCapabilities: { resume: {} } } });
    turn.say('Half');
    void turn.ask('edit');
    await reaches(session, 'waiting');
    turn.peer.stderr('boom\n');
    turn.peer.exit(1);
    await reaches(session, 'failed');
    const died = 'notice: Scripted exited with code 1.';
    assert.deepEqual(await shown(session), ['user: Go', 'agent: Half', 'tool: Tool call (cancelled)', died]);
    assert.equal((await lastItem(session)).output, 'boom');
    assert.deepEqual(session.state.requests, []);
    const next = await w.turn(session);
    assert.equal(next.sessionId, turn.sessionId);
    assert.notEqual(next.peer.pid, turn.peer.pid);
    assert.equal((await w.turn(await w.chat())).peer, next.peer);
  });

  it('refuses a prompt: the cause, and the next step for each kind of error', async () => {
    const w = await open();
    const session = await w.chat();
    for (const [code, title, labels] of [
      [-32603, 'Scripted could not finish the turn.', ['Try Again', 'Show Log']],
      [-32003, 'Scripted’s quota is spent.', ['Continue With…', 'Try Again']],
      [-32004, 'Scripted’s service is overloaded.', ['Try Again', 'Continue With…']],
    ] as const) {
      (await w.turn(session)).fail(code, 'Error', { details: 'the cause' });
      await reaches(session, 'failed');
      const notice = await lastItem(session);
      assert.deepEqual([notice.title, notice.output, labelsOf(notice)], [title, 'Error: the cause', labels]);
    }
    assert.equal(w.agent.peers.length, 1);
  });

  it('is silent for long: a banner, but not while it waits for the user', async () => {
    const { session, turn } = await inTurn({}, { limits: { silenceMs: 150 } });
    assert.deepEqual(labelsOf(await bannerOf(session, 'silence')), ['Stop the Turn', 'Show Log']);
    void turn.ask('edit');
    await reaches(session, 'waiting');
    await assert.rejects(until('a banner', () => session.state.banners.silence, 300));
    await choose(session, 'Allow');
    await bannerOf(session, 'silence');
    await finish(session, turn);
    assert.deepEqual(session.state.banners, {});
  });

  it('asks for a sign-in on stderr and stalls mid-turn', async () => {
    const { session, turn } = await inTurn(
      { hello: { authMethods: [{ id: 'm', name: 'Log in' }] } },
      { limits: { silenceMs: 50 } },
    );
    turn.peer.stderr('401 Unauthorized, retrying\n');
    const notice = await until('the line', () => {
      const { silence } = session.state.banners;
      if (silence && !silence.output) turn.say('.');
      return silence?.output && silence;
    });
    assert.deepEqual(
      [notice.output, labelsOf(notice)],
      ['401 Unauthorized, retrying', ['Stop the Turn', 'Log in', 'Show Log']],
    );
  });

  it('ignores Stop: the turn ends, and so does the process', async () => {
    const { w, session, turn } = await inTurn({}, { limits: { cancelMs: 50 } });
    await session.stop();
    await reaches(session, 'idle');
    assert.equal((await lastItem(session)).title, 'Scripted did not confirm that it stopped.');
    await until('its end', () => !turn.peer.alive);
    assert.notEqual((await w.turn(session)).peer, turn.peer);
  });
});
