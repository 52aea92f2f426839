// Review over real agents, which write straight to disk.
import assert from 'node:assert/strict';
import { windowOver } from '../support/acp-window';
import { prepareAgents } from '../support/real-agents';
import { tempFolder } from '../support/temp';
import { terminalWindow } from '../support/terminal-window';
import { until } from '../support/until';
import { commitAll, everything } from '../unit/review/project';
import { withReview } from '../unit/sessions/review/reviewed-window';
import { RulesObserver } from '../../src/sessions/review/rules-observer';
import { plainChoice } from '../../src/core/requests';
import { quietLog } from '../support/stored';

const SLOW_MS = 40_000;
const RULES = [
  { action: 'allow', kind: 'edit', path: 'hello.txt' },
  { action: 'allow', command: 'echo *' },
  { action: 'allow', command: 'cat *' },
];

for (const [name, way] of [
  ['claude', 'chat'],
  ['claude', 'terminal'],
  ['codex', 'chat'],
]) {
  describe(`review of ${name} as a ${way}`, function () {
    this.timeout(90_000);
    let rig, window;

    before(async () => {
      rig = await prepareAgents([name]);
      commitAll(rig.folder);
      window =
        way === 'chat'
          ? windowOver({ env: rig.env, agents: { [name]: { env: rig.envOf(name) } } }, rig.folder)
          : terminalWindow({ files: {}, env: rig.env }, rig.folder);
    });
    after(() => (window.dispose ?? window.close)().finally(rig.stop));

    it("lists the edit and the shell command's file, and undoes and redoes both byte for byte", async () => {
      const { sessions } = window;
      const review = withReview(sessions, tempFolder());
      sessions.observe(
        new RulesObserver({
          setting: () => RULES,
          memory: { get() {}, update() {} },
          providers: window.catalog,
          log: quietLog,
        }),
      );
      const start = everything(rig.folder);
      const session = await sessions.create({ providerId: name, way, cwd: rig.folder, lazy: true });
      session.send({ text: '[turn] please' });

      // A rule answers for the edit. The command redirects, so it is the one request that reaches the user.
      const request = await until('a request', () => session.state.requests[0], SLOW_MS);
      assert.equal(request.tool.command, 'echo ran > shell.txt && cat hello.txt');
      await session.answer(request.id, { kind: 'choice', choiceId: plainChoice(request, 'allow').id });
      const changes = await until('the changes', async () => (await review.changesOf(session))[0], SLOW_MS);
      assert.deepEqual(changes.files, [
        { path: 'hello.txt', change: 'modified', added: 1, removed: 1, reported: true },
        { path: 'shell.txt', change: 'added', added: 1, removed: 0, reported: false },
      ]);
      const rules = (await session.history()).flatMap(({ decision }) => decision?.rule ?? []);
      assert.deepEqual(rules, ['allow edit path hello.txt']);
      const [end, transcript] = [everything(rig.folder), await session.history()];
      assert.deepEqual([end['hello.txt'], end['shell.txt']], ['644 hello agent\n', '644 ran\n']);

      await review.undo(session);
      assert.deepEqual(everything(rig.folder), start);
      await review.redo(session);
      assert.deepEqual([everything(rig.folder), await session.history()], [end, transcript]);

      if (way === 'chat') {
        // After an undo the agent has either forgotten the turn or is told of it.
        session.send({ text: '[ping] to be forgotten' });
        await until(
          'the reply',
          async () => (await session.history(1))[0].text === 'Pong.' && !session.state.inTurn,
          SLOW_MS,
        );
      }
      await review.undo(session);
      const forgot = Boolean(session.state.rewound);
      let heard;
      rig.models[name].on('[again]', {
        response: ({ messages }) => ((heard ??= JSON.stringify(messages)), { content: 'Here.' }),
      });
      session.send({ text: '[again]' });
      await until('the model to be asked', () => heard, SLOW_MS);
      if (forgot) assert.deepEqual([heard.includes('[turn] please'), heard.includes('to be forgotten')], [true, false]);
      else assert.match(heard, /The user has undone your work/);
      assert.deepEqual([forgot, review.errors], [way === 'chat', []]);
    });
  });
}
