import fc from 'fast-check';
import assert from 'node:assert/strict';
import { Transcript } from '../../../../src/core/transcript';
import { choicesOf, Mirror } from '../../../../src/runtimes/cdp/mirror';

/** "U:text" is a prompt, "T:text" a tool call and anything else a reply. A number in front is its position. */
function message(written) {
  const [, position, mark, text] = /^(?:(\d+) )?(?:([UT]):)?(.*)$/s.exec(written);
  return { role: { U: 'user', T: 'tool' }[mark] ?? 'agent', text, ...(position && { position: Number(position) }) };
}

function follow() {
  const transcript = new Transcript();
  const events = [];
  const emit = (event) => (events.push(event), transcript.apply(event, 0));
  const open = () => new Mirror({ name: 'IDE', emit, offer: (choices) => choices }, transcript.items());
  const followed = {
    events,
    mirror: open(),
    restart: () => (followed.mirror = open()),
    read(messages, fields = {}) {
      followed.mirror.apply({ id: 'active', status: 'idle', draft: '', messages: messages.map(message), ...fields });
      followed.mirror.dispose();
    },
    shown: () =>
      transcript
        .items()
        .map(
          (item) =>
            ({ user: `U:${item.text}`, agent: item.text, tool: `T:${item.title}` })[item.kind] ?? `(${item.title})`,
        ),
  };
  return followed;
}

const ANOTHER = '(IDE now shows another chat.)';
const UNRELATED = '(IDE now shows another chat, or a distant part of this one.)';

describe('Merging reads of a chat', () => {
  const cases = {
    'a reply grows': [
      [
        ['U:hi', 'He'],
        ['U:hi', 'Hello **wor'],
        ['U:hi', 'Hello **world**'],
      ],
      ['U:hi', 'Hello **world**'],
    ],
    'the window slides': [
      [
        ['U:a', 'one'],
        ['one', 'U:b', 'two'],
        ['two', 'U:c'],
      ],
      ['U:a', 'one', 'U:b', 'two', 'U:c'],
    ],
    'an exchange is repeated': [
      [
        ['U:yes', 'ok'],
        ['U:yes', 'ok', 'U:yes'],
        ['ok', 'U:yes', 'ok'],
      ],
      ['U:yes', 'ok', 'U:yes', 'ok'],
    ],
    'a script cuts a long message short': [
      [
        ['U:a', 'a long reply'],
        ['U:a', 'a long…'],
      ],
      ['U:a', 'a long reply'],
    ],
    'the user scrolls up and down': [
      [
        ['U:b', 'two'],
        ['U:a', 'one', 'U:b'],
        ['U:b', 'two'],
      ],
      ['U:b', 'two'],
    ],
    'a placeholder gives way to the answer': [
      [
        ['U:a', 'Thinking'],
        ['U:a', 'Done'],
      ],
      ['U:a', 'Done'],
    ],
    'a part appears between two others': [
      [
        ['U:a', 'one', 'two'],
        ['U:a', 'one', 'T:ls', 'two'],
        ['U:a', 'one', 'T:ls', 'two'],
      ],
      ['U:a', 'one', 'two', 'T:ls'],
    ],
    'a new prompt gets a familiar reply': [
      [
        ['U:a', 'ok', 'U:b', 'no'],
        ['no', 'U:c', 'ok'],
      ],
      ['U:a', 'ok', 'U:b', 'no', 'U:c', 'ok'],
    ],
    'the window empties during a reload': [
      [['U:a', 'one'], [], ['U:a', 'one']],
      ['U:a', 'one'],
    ],
    'chats with one id are switched': [
      [
        ['U:a', 'one'],
        ['U:b', 'two'],
        ['U:a', 'one', 'U:c'],
      ],
      ['U:a', 'one', UNRELATED, 'U:b', 'two', UNRELATED, 'U:c'],
    ],
    'only one exchange is ever in view': [
      [
        ['0 U:yes', '1 ok'],
        ['2 U:yes', '3 ok'],
        ['0 U:yes', '1 ok'],
      ],
      ['U:yes', 'ok', 'U:yes', 'ok'],
    ],
    'only the end of a reply is in view': [
      [
        ['0 U:a', '1 one'],
        ['1 one', '1 T:ls', '1 two'],
      ],
      ['U:a', 'one', 'T:ls', 'two'],
    ],
    'rows were never in view': [
      [['0 U:a', '1 one'], ['4 U:c'], ['2 U:b', '3 two']],
      ['U:a', 'one', '(Some messages before this were out of view in IDE.)', 'U:c'],
    ],
    'a prompt is edited': [
      [
        ['0 U:a', '1 one', '2 U:b', '3 two'],
        ['2 U:c', '3 three'],
        ['1 one', '2 U:c', '3 three'],
      ],
      ['U:a', 'one', 'U:b', 'two', '(The chat was taken back to an earlier prompt in IDE.)', 'U:c', 'three'],
    ],
  };
  for (const [name, [reads, expected]] of Object.entries(cases)) {
    it(name, () => {
      const chat = follow();
      for (const read of reads) chat.read(read);
      assert.deepEqual(chat.shown(), expected);
      chat.restart();
      chat.read(reads.at(-1));
      assert.deepEqual(chat.shown(), expected, 'after a restart');
    });
  }

  it('tells a renamed chat from another that opens with the same words', () => {
    const chat = follow();
    chat.read(['0 U:hi', '1 Hello'], { id: 'hi' });
    chat.read(['0 U:hi', '1 Hello'], { id: 'A greeting' });
    chat.read(['0 U:hi', '1 Welcome'], { id: 'Older' });
    assert.deepEqual(chat.shown(), ['U:hi', 'Hello', ANOTHER, 'U:hi', 'Welcome']);
  });

  it("shows Muster's prompt once and as it was written, also in a new chat that repeats an old one", () => {
    const chat = follow();
    chat.read(['U:hi', 'Hello']);
    chat.read([]);
    chat.mirror.expect({ text: '**hi**' });
    chat.read(['U:hi', 'Hello']);
    assert.deepEqual(chat.shown(), ['U:hi', 'Hello', ANOTHER, 'U:**hi**', 'Hello']);
  });

  it('shows a prompt once when the chat is at work before it shows it', () => {
    const chat = follow();
    chat.read(['0 U:a', '1 one']);
    chat.mirror.expect({ text: 'b' });
    chat.read(['0 U:a', '1 one'], { status: 'busy' });
    chat.read(['2 U:b', '3 two']);
    chat.restart();
    chat.read(['2 U:b', '3 two']);
    assert.deepEqual(chat.shown(), ['U:a', 'one', 'U:b', 'two']);
  });

  it('gives the whole chat once, through any window and any restarts', () => {
    const turn = fc.tuple(fc.constantFrom('yes', 'no', 'go on'), fc.constantFrom('ok then', 'all done', 'it failed'));
    const property = fc.property(
      fc.array(turn, { minLength: 1, maxLength: 12 }),
      fc.integer({ min: 1, max: 6 }),
      fc.infiniteStream(fc.boolean()),
      fc.boolean(),
      (turns, size, restarts, positioned) => {
        // Without positions, a window must overlap the last one, and a repeat that fills it cannot be seen.
        const all = turns.flatMap(([prompt, reply], index) => [`U:${prompt}${positioned ? '' : index}`, reply]);
        const chat = follow();
        all.forEach((text, at) => {
          for (const now of text.startsWith('U:') ? [text] : [text.slice(0, 4), text]) {
            const rows = [...all.slice(0, at), now].map((row, position) => (positioned ? `${position} ${row}` : row));
            chat.read(rows.slice(positioned ? -size : -size - 2), { status: 'busy' });
            if (restarts.next().value) chat.restart();
          }
        });
        assert.deepEqual(chat.shown(), all);
      },
    );
    fc.assert(property, { seed: 5, numRuns: 300 });
  });
});

describe("A question's buttons", () => {
  it('lose their shortcuts, and a standing permission is never a plain Allow', () => {
    const buttons = [
      'Run⌥⏎',
      'RunAlt+⏎',
      'SkipEsc',
      'Allow in this Session',
      'Always Allow',
      '2 No, tell it why',
      'Note it',
      'Never Allow',
      'Block',
      'Run Everything',
      'Add to allowlist',
    ];
    assert.deepEqual(
      choicesOf({ message: '', buttons }).map(({ name, kind }) => `${name}: ${kind}`),
      [
        'Run: allow_once',
        'Run: allow_once',
        'Skip: reject_once',
        'Allow in this Session: allow_always',
        'Always Allow: allow_always',
        '2 No, tell it why: reject_once',
        'Note it: allow_once',
        'Never Allow: reject_always',
        'Block: reject_once',
        'Run Everything: allow_always',
        'Add to allowlist: allow_always',
      ],
    );
  });
});
