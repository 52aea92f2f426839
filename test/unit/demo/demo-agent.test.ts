import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import type { Session } from '../../../src/sessions/session';
import { reaches, shown, windowOver } from '../../support/acp-window';
import { builtEntry } from '../../support/built';
import { until } from '../../support/until';
import { choose, requestOf } from '../runtimes/acp/window';

describe('The Demo agent', () => {
  let w: ReturnType<typeof windowOver>;
  let session: Session;
  const ended = () => until('the end of the turn', () => session.state.turn !== undefined && !session.state.inTurn);
  const tools = async () => (await shown(session)).filter((line) => line.startsWith('tool'));

  before(() => {
    builtEntry('demo-agent');
    w = windowOver({});
  });
  beforeEach(async () => {
    session = await w.chat({ providerId: 'demo' });
    await session.setOption('pace', 'instant');
  });
  after(() => w.dispose());

  it('shows thinking, a plan, a diff, two approvals and output, says that it is scripted, and touches no file', async () => {
    session.send({ text: 'Hello' });
    assert.equal((await choose(session, 'Allow')).tool.content[0].kind, 'diff');
    assert.equal((await choose(session, 'Allow')).tool.command, 'npm test');
    await ended();
    const items: any[] = await session.history();
    assert.deepEqual([items[1].kind, /scripted/.test(items[2].text)], ['thought', true]);
    assert.match(items.find((item) => item.output).output, /\x1b\[32m3 passing/);
    assert.deepEqual(
      session.state.plans[0]!.entries!.map(({ status }) => status),
      Array(3).fill('completed'),
    );
    assert.deepEqual(readdirSync(w.folder), []);
  });

  it('stops at a rejection', async () => {
    session.send({ text: '/fix' });
    await choose(session, 'Reject');
    await ended();
    assert.equal((await tools()).at(-1), 'tool: Edit src/cart.ts (failed)');
  });

  it('stops on Stop', async () => {
    session.send({ text: '/fix' });
    await reaches(session, 'waiting');
    await session.stop();
    await ended();
    assert.equal((await shown(session)).at(-1), 'notice: Stopped.');
  });

  for (const [mode, last] of [
    ['auto', 'npm test'],
    ['plan', 'Read src/cart.ts'],
  ]) {
    it(`asks nothing in the mode ${mode}`, async () => {
      await session.setOption('mode', mode!);
      session.send({ text: 'Hello' });
      await ended();
      assert.equal((await tools()).at(-1), `tool: ${last} (completed)`);
    });
  }

  it('has a scene for each slash command', async () => {
    assert.deepEqual(
      session.state.commands.map(({ name }) => name),
      ['fix', 'plan', 'markdown', 'question', 'subagents'],
    );
    for (const text of ['/markdown', '/question', '/subagents']) session.send({ text });
    await session.answer((await requestOf(session)).id, { kind: 'accept', values: { rounding: 'half even' } });
    await until('the last scene', async () => /found \*\*two/.test((await shown(session)).at(-1)!));
    assert.match(
      (await shown(session)).join('\n'),
      /```python.*\*\*half even\*\*.*subagent: Check the input.*\n {2}agent: /s,
    );
  });
});
