import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describeRule, judge } from '../../../../src/core/rules';
import { suggestRules } from '../../../../src/core/rules-suggest';
import { subjectOf } from '../../../../src/sessions/review/apply-rules';
import { RulesObserver } from '../../../../src/sessions/review/rules-observer';
import { acpWindow } from '../../../support/acp-window';
import { quietLog } from '../../../support/stored';
import { tempFolder, writeFiles } from '../../../support/temp';
import { until } from '../../../support/until';

const running = (command, title = 'Run') => ({ kind: 'execute', title, rawInput: { command } });
const editing = (path) => ({ kind: 'edit', title: 'Edit', locations: [{ path }] });
const MODES = { currentModeId: 'default', availableModes: ['default', 'auto', 'yolo'].map((id) => ({ id, name: id })) };

describe('rules in sessions', () => {
  let window, rules;
  let calls = 0;

  before(async () => {
    window = await acpWindow({ session: { modes: MODES } });
    window.agents.second = window.agent.entry;
    const memory = new Map();
    const ports = { setting: () => rules, memory: { get: (key) => memory.get(key), update: memory.set.bind(memory) } };
    window.sessions.observe(new RulesObserver({ ...ports, providers: window.catalog, log: quietLog }));
  });
  after(() => window.close());

  /** Gives a way to learn what becomes of a call: the option that a rule chose, or `asks`. */
  async function asking(providerId = 'scripted') {
    const session = await window.chat({ providerId });
    const turn = await window.turn(session);
    const outcomeOf = async (call) => {
      let answer;
      void turn.ask(`call ${calls++}`, call).then((chosen) => (answer = chosen));
      await until('an answer or a card', () => answer ?? session.state.requests[0]);
      if (answer) return answer;
      await session.answer(session.state.requests[0].id, { kind: 'cancel' });
      return 'asks';
    };
    return { session, outcomeOf };
  }

  it('allows `git status` for two different agents and logs it, and asks about `git status && touch x`', async () => {
    rules = [{ action: 'allow', command: 'git status' }];
    for (const providerId of ['scripted', 'second']) {
      const { session, outcomeOf } = await asking(providerId);
      assert.equal(await outcomeOf(running('git status')), 'allow');
      assert.equal(await outcomeOf(running('git status && touch x')), 'asks');
      assert.equal(await outcomeOf(running('touch x', 'git status')), 'asks');
      const decisions = (await session.history()).flatMap(({ decision }) => decision ?? []);
      assert.deepEqual(decisions, [{ choice: 'Allow', allowed: true, rule: 'allow "git status"' }]);
    }
  });

  it('goes by where a path really leads', async () => {
    rules = [
      { action: 'allow', kind: 'edit', path: './src' },
      { action: 'allow', command: 'cat *' },
      { action: 'deny', path: '.env' },
    ];
    const [{ folder }, outside] = [window, tempFolder({ 'deep/a': '' })];
    writeFiles(folder, { 'src/a.ts': '', '.env': '' });
    symlinkSync(join(outside, 'deep'), join(folder, 'src/out'));
    symlinkSync(join(outside, 'not-yet'), join(folder, 'src/dangling'));
    symlinkSync('../.env', join(folder, 'src/harmless'));
    const { outcomeOf } = await asking();
    const expected = {
      'src/new/b.ts': 'allow',
      'src/../b.ts': 'asks',
      'src/out/a': 'asks',
      'src/dangling': 'asks',
      'src/harmless': 'reject',
      'src/out/../b.ts': 'asks',
    };
    for (const [path, outcome] of Object.entries(expected))
      assert.equal(await outcomeOf(editing(`${folder}/${path}`)), outcome, path);
    assert.equal(await outcomeOf(running('cat src/a.ts')), 'allow');
    assert.equal(await outcomeOf(running('cat src/harmless')), 'reject');
  });

  it('holds only for its provider and folder, and allows nothing beside a rule that it cannot read', async () => {
    const { session, outcomeOf } = await asking();
    const scopes = [
      { provider: 'scripted' },
      { provider: 'second' },
      { folder: `${window.folder}/` },
      { folder: tempFolder() },
    ];
    const outcomes = [];
    for (const scope of scopes) {
      rules = [{ action: 'allow', command: 'ls', ...scope }];
      outcomes.push(await outcomeOf(running('ls')));
    }
    assert.deepEqual(outcomes, ['allow', 'asks', 'allow', 'asks']);
    rules = [
      { action: 'allow', command: 'ls' },
      { action: 'deny', comand: 'ls' },
    ];
    assert.equal(await outcomeOf(running('ls')), 'asks');
    assert.match(session.state.banners.rules.detail, /Rule 2 has the unknown field "comand"/);
  });

  it('says when a mode puts deny rules out of force, and remembers any mode but one that bypasses all checks', async () => {
    rules = [{ action: 'deny', command: 'rm' }];
    const session = await window.chat();
    const { id } = session.state.options[0];
    const warned = (title) => until(`"${title}"`, () => session.state.banners.rules?.title === title);
    await session.setOption(id, 'auto');
    await warned('Your deny rules may not be in force.');
    await session.setOption(id, 'yolo');
    await warned('Your deny rules are not in force.');
    const modeOfNew = async (providerId) => (await window.chat({ providerId })).state.options[0].value;
    assert.deepEqual([await modeOfNew('scripted'), await modeOfNew('second')], ['auto', 'default']);
    await session.setOption(id, 'default');
    await warned(undefined);
  });

  it('knows a provider by its alias, and goes by what it says of its modes, not by their words', async () => {
    rules = [{ action: 'deny', command: 'rm', provider: 'Franky' }];
    const { command, args } = window.agent.entry;
    const modes = { default: 'may-act', auto: 'bypasses', yolo: 'asks' };
    const manifest = {
      type: 'frank',
      name: 'Frank',
      aliases: ['franky'],
      category: 'acp',
      spawn: { command, args },
      modes,
    };
    writeFiles(window.catalog.options.home, { 'providers/acp/frank/provider.json': manifest });
    await window.catalog.reload();
    const session = await window.chat({ providerId: 'frank' });
    const warned = (title) => until(`"${title}"`, () => session.state.banners.rules?.title === title);
    await warned('Your deny rules may not be in force.');
    await session.setOption('mode', 'yolo');
    await warned(undefined);
    await session.setOption('mode', 'auto');
    await warned('Your deny rules are not in force.');
    assert.equal((await window.chat({ providerId: 'frank' })).state.options[0].value, 'yolo');
    assert.equal(await (await asking('frank')).outcomeOf(running('rm x')), 'reject');
  });

  it('follows a `cd` to the files that a command names', async () => {
    const rules = [
      { action: 'allow', kind: 'execute' },
      { action: 'deny', path: './app/keys' },
    ];
    const verdict = async (command) =>
      judge(rules, await subjectOf({ toolKind: 'execute', command, locations: [], content: [] }, tempFolder())).action;
    const commands = ['cd app && cat keys/a', 'cd app/src; cd ..; cat keys/a', 'cd lib && cat keys/a'];
    assert.deepEqual(await Promise.all(commands.map(verdict)), ['deny', 'deny', 'allow']);
  });

  it('suggests only rules that would answer the request', () => {
    const suggested = (subject) =>
      suggestRules({ kind: 'execute', paths: [], suspects: [], folder: '/a', home: '/h', ...subject }).map((set) =>
        set.map(describeRule).join(' + '),
      );
    assert.deepEqual(suggested({ command: 'npm test -- "a b" && ls' }).slice(0, 2), [
      `allow "npm test -- 'a b'" + allow "ls"`,
      'allow "npm test *" + allow "ls *"',
    ]);
    assert.deepEqual(
      suggested({ command: 'ls > x' }).filter((text) => text.startsWith('allow')),
      [],
    );
    assert.deepEqual(suggested({ kind: 'edit', paths: ['/a/app/[id]/x.ts'] }).slice(0, 3), [
      'allow edit path ./app/[[]id[]]/x.ts',
      'allow edit path ./app/[[]id[]]/**',
      'allow edit path ./**',
    ]);
  });
});
