import assert from 'node:assert/strict';
import { until } from '../../../support/until';
import { bannerOf, reaches, shown, windows } from './window';

for (const protocol of ['tcp', 'ws'] as const) {
  describe(`An ACP agent over ${protocol}`, () => {
    const { open } = windows();

    async function remote(entry: object = {}) {
      const authMethods = [{ id: 'tty', name: 'Log in', type: 'terminal' }];
      const script = { capabilities: { sessionCapabilities: { resume: {} } }, hello: { authMethods } };
      const w = await open(script, { limits: { reconnectMs: 5 } });
      const url = await w.agent.listen(protocol);
      w.agents.scripted = { name: 'Far', url, ...entry };
      return { w, host: new URL(url).host };
    }

    it('reconnects and resumes by itself, and a prompt sent meanwhile goes then', async () => {
      const { w, host } = await remote();
      const session = await w.chat();
      const turn = await w.turn(session);
      let resume!: (answer: object) => void;
      w.agent.on['session/resume'] = () => new Promise((resolve) => (resume = resolve));
      turn.say('Half');
      turn.peer.exit();
      assert.equal((await w.agent.waitFor('session/resume')).sessionId, turn.sessionId);
      assert.match(session.state.banners.connection!.title, /Reconnecting/);
      const sending = w.turn(session, 'Again');
      resume({});
      const next = await sending;
      next.end();
      await reaches(session, 'idle');
      const lost = `notice: The connection to Far at ${host} was lost.`;
      assert.deepEqual(await shown(session), ['user: Go', 'agent: Half', lost, 'user: Again']);
      assert.deepEqual([next.peer, session.state.banners], [w.agent.peers[1], {}]);
    });

    it('says where it cannot be reached once it stays away', async () => {
      const { w, host } = await remote();
      const session = await w.chat();
      w.agent.stop();
      assert.equal((await bannerOf(session)).title, `Far cannot be reached at ${host}.`);
    });

    it('gets no files, terminals or terminal sign-in from this machine', async () => {
      const { w } = await remote();
      const session = await w.chat();
      const turn = await w.turn(session);
      const { fs, terminal } = w.agent.received('initialize')[0].clientCapabilities;
      assert.deepEqual(
        [fs, terminal, session.state.actions],
        [{ readTextFile: false, writeTextFile: false }, false, []],
      );
      await assert.rejects(turn.request('terminal/create', { command: 'true' }), { code: -32601 });
      await assert.rejects(turn.request('fs/read_text_file', { path: w.folder }), { code: -32601 });
    });

    if (protocol !== 'ws') return;
    it('is disconnected for a message past the limit, which the chat says, and takes the next prompt', async () => {
      const { w } = await remote();
      const session = await w.chat();
      (await w.turn(session)).say('x'.repeat(2 ** 26));
      const { detail } = await until('the notice', async () =>
        (await session.history()).find(({ kind }) => kind === 'notice'),
      );
      assert.equal(detail, 'It sent a message of more than 67,108,864 bytes.');
      const next = await w.turn(session, 'Again');
      assert.deepEqual([next.text, next.peer], ['Again', w.agent.peers[1]]);
    });

    it('gets the headers of its entry', async () => {
      const { w } = await remote({ headers: { Authorization: 'Bearer fake' } });
      await w.chat();
      assert.equal((await until('the connection', () => w.agent.peers[0])).env.authorization, 'Bearer fake');
    });
  });
}
