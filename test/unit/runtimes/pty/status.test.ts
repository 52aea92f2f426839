import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { keyOf } from '../../../../src/runtimes/pty/keys';
import { AgentStatus } from '../../../../src/runtimes/pty/status';

/** Plays steps such as "prompt", "title:idle", "key:enter" and "wait", and gives the status and the turns that ended. */
async function play(steps, reportsStart = true) {
  const open = new Set();
  const ends = [];
  let activity;
  let sentPrompts = 0;
  const emit = (event) => {
    if (event.type === 'status') activity = event.status;
    if (event.type === 'request') open.add(event.request.id);
    if (event.type === 'request-gone') open.delete(event.id);
    if (event.type === 'notice') ends.push(event.notice.severity);
    if (event.type === 'prompt' && event.prompt.text === 'sent' && sentPrompts++) ends.push('again');
    if (event.type === 'turn-end') ends.push(event.reason);
  };
  const status = new AgentStatus({ name: 'Agent', reportsStart, emit });
  const moves = {
    prompt: (text = 'typed') => status.prompted(text, async () => {}),
    stop: () => status.stopped(),
    send: (text = 'sent') => status.sent({ text }, text),
    launch: () => status.sent({ text: 'first' }, 'first', { atLaunch: true }),
    ask: (steps) => status.asks({ title: 'Go?', toolId: 'tool', hasSteps: Boolean(steps) }),
    toolEnd: () => status.toolEnded('tool'),
    idle: () => status.finished('end_turn'),
    error: () => status.finished('failed'),
    title: (meaning) => status.titled(meaning),
    key: (key) => status.pressed(key),
    wait: () => mock.timers.tick(60_000),
  };
  for (const [move, argument] of steps.split(' ').map((step) => step.split(':'))) await moves[move](argument);
  const result = [open.size ? 'waiting' : activity, status.obstacle ? 'closed' : 'ready', ...ends].join(' ');
  status.dispose();
  return result;
}

describe('The status of a terminal agent', () => {
  beforeEach(() => mock.timers.enable({ apis: ['setTimeout'] }));
  afterEach(() => mock.timers.reset());

  const CASES = [
    ['is unknown until a report', 'key:text key:enter wait', 'unknown closed'],
    ['is not idle by a title that also shows behind a trust screen', 'title:turnOver wait', 'unknown closed'],
    ['is idle by a title that means it', 'title:idle', 'idle ready'],
    ['is not idle before the prompt in its arguments', 'launch title:idle wait', 'unknown closed'],
    ['is unknown after Esc in a turn', 'prompt key:interrupt wait', 'unknown closed'],
    ['is unknown after Esc in a dialog', 'prompt ask key:interrupt', 'unknown closed'],
    ['is unknown after Esc at rest, which may open a menu', 'idle key:interrupt wait', 'unknown closed'],
    ['stays unknown when the interrupted tool ends', 'prompt key:interrupt toolEnd', 'unknown closed'],
    ['works on if the title outlasts Esc', 'prompt title:working key:interrupt wait', 'working closed'],
    [
      'ends the turn if the title stops after Esc',
      'prompt title:working key:interrupt title:notWorking wait',
      'unknown closed cancelled',
    ],
    ['is idle if the title says so after Esc', 'prompt key:interrupt title:turnOver wait', 'idle ready cancelled'],
    ['ends an interrupted turn at the next prompt', 'prompt key:interrupt prompt', 'working closed cancelled'],
    ['keeps a request that a late title does not concern', 'prompt ask title:working wait', 'waiting closed'],
    [
      'works again once the user has allowed',
      'prompt title:notWorking ask key:enter title:working wait',
      'working closed',
    ],
    [
      'is unknown after an unreported refusal',
      'prompt title:notWorking ask key:digit wait',
      'unknown closed cancelled',
    ],
    ['waits through a dialog of several steps', 'prompt ask:steps key:enter wait', 'waiting closed'],
    ['waits by a title alone', 'prompt title:needsApproval wait', 'waiting closed'],
    ['takes no prompt from the moment of that title', 'idle title:needsApproval', 'idle closed'],
    ['ends a turn once, by hook and title', 'prompt title:working idle title:idle wait', 'idle ready end_turn'],
    ['stays failed when an idle event follows the error', 'prompt error idle', 'failed ready failed'],
    ['takes no prompt over a draft typed during the turn', 'prompt key:text idle', 'idle closed end_turn'],
    ['is unknown after a slash command, which may open a dialog', 'idle key:slash key:enter wait', 'unknown closed'],
    ['does not work for ever on a slash command from Muster', 'idle send:/clear wait', 'unknown closed end_turn'],
    ['says so when a prompt is never confirmed', 'idle send wait', 'unknown closed warning'],
    ['goes on with a prompt that is confirmed late', 'idle send wait prompt:sent idle', 'idle ready warning end_turn'],
    ['gives up an unconfirmed prompt at the next', 'idle send wait prompt', 'working closed warning cancelled'],
    ['shows a prompt once when Stop overtakes its hook', 'idle send stop prompt:sent', 'working closed cancelled'],
    [
      'takes a stopped prompt that the user submits for a new turn',
      'idle send stop key:enter prompt:sent',
      'working closed cancelled again',
    ],
    ['stays idle when Stop comes after the turn', 'prompt idle stop wait', 'idle ready end_turn'],
    [
      'ends on Stop the turn that an unreported Esc left open',
      'prompt key:interrupt wait stop',
      'unknown closed cancelled',
    ],
  ];
  for (const [name, steps, expected] of CASES) it(name, async () => assert.equal(await play(steps), expected));

  it('is never working for an agent that reports only the end', async () => {
    assert.equal(await play('idle key:text key:enter', false), 'unknown closed');
    assert.equal(await play('idle key:text key:enter idle', false), 'idle ready end_turn');
    assert.equal(await play('idle send', false), 'unknown closed');
  });
});

describe('Terminal input', () => {
  it('is told apart in every keyboard protocol', () => {
    const KEYS = {
      interrupt: ['\x1b', '\x03', '\x1b[27u', '\x1b[27;1:1u', '\x1b[99;5u', '\x1b[27;5;99~'],
      enter: ['\r', 'text\r', '\x1b[13u'],
      text: ['a', '\x1b[A', '\x1b\r', '\x1b[13;2u', '\x1b[200~a\r\x1b[201~'],
      undefined: [
        '\x1b[I',
        '\x1b[?1;2c',
        '\x1b[3;7R',
        '\x1b[<64;1;1M',
        '\x1b]11;rgb:0/0/0\x1b\\',
        '\x1b[?0u',
        '\x1b[27;1:3u',
        '\x1b[?2026;2$y',
      ],
    };
    for (const [key, inputs] of Object.entries(KEYS)) {
      for (const input of inputs) assert.equal(String(keyOf(input)), key, JSON.stringify(input));
    }
  });
});
