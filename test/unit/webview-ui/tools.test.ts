import assert from 'node:assert/strict';
import { undisguised } from '../../../src/core/undisguised';
import { styledRuns } from '../../../webview-ui/chat/tools/ansi';
import { diffLines, withContext } from '../../../webview-ui/chat/tools/diff';

const changes = (...args) =>
  diffLines(...args)
    .filter(({ kind }) => kind !== 'same')
    .map(({ kind, number, text }) => `${kind} ${number} ${text}`);
const numbers = (count) => Array.from({ length: count }, (_, at) => `line ${at + 1}`);

describe('diffs in the chat', () => {
  it('shows one changed line when only the line endings or the byte-order mark differ besides', () => {
    assert.deepEqual(changes('\uFEFFa\r\nb\r\nc\r\n', 'a\nB\nc\n'), ['removed 2 b', 'added 2 B']);
  });

  it('does not count the last line as changed when one is added after it', () => {
    assert.deepEqual(changes('a\nb', 'a\nb\nc'), ['added 3 c']);
  });

  it('numbers a fragment from its line, and shows a new file as added', () => {
    assert.deepEqual(changes('x', 'y', 40), ['removed 40 x', 'added 40 y']);
    assert.deepEqual(changes('', 'a\n\n'), ['added 1 a', 'added 2 ']);
  });

  it('marks what changed within a line, never half a character', () => {
    const [removed, added] = diffLines('say 😀 now', 'say 😁 now');
    assert.equal(removed.text.slice(...removed.changed), '😀');
    assert.equal(added.text.slice(...added.changed), '😁');
  });

  it('leaves out lines far from a change, unless they are sought', () => {
    const before = numbers(40);
    const lines = diffLines(before.join('\n'), before.with(4, 'x').with(34, 'y').join('\n'));
    const gaps = (sought) => withContext(lines, sought).filter((row) => typeof row === 'number');
    assert.deepEqual(gaps(), [23]);
    assert.deepEqual(gaps('LINE 20'), [8, 8]);
  });

  it('keeps every line of a rewrite that is too large to compare', () => {
    const before = numbers(5000);
    assert.equal(changes(before.join('\n'), before.map((line) => `${line}!`).join('\n')).length, 10_000);
  });
});

describe('a command to approve', () => {
  it('hides nothing behind control characters', () => {
    assert.equal(undisguised('rm a\rls \u202etxt.sh\r\n\té'), 'rm a\\u{d}ls \\u{202e}txt.sh\n\té');
  });
});

describe('command output', () => {
  const text = (output) =>
    styledRuns(output)
      .map((run) => run.text)
      .join('');

  it('takes the theme’s colours, the palette and true colour', () => {
    const runs = styledRuns('\x1b[91ma\x1b[38;5;196mb\x1b[38;2;1;2;3mc\x1b[0md');
    assert.deepEqual(
      runs.map(({ color }) => color),
      ['var(--vscode-terminal-ansiBrightRed)', 'rgb(255, 0, 0)', 'rgb(1, 2, 3)', undefined],
    );
  });

  it('shows what a progress bar ended on, and no control codes', () => {
    assert.equal(text('10%\r50%\r100%\r\ndone\r\n'), '100%\ndone\n');
    assert.equal(text('\x1b]0;title\x07\x1b[2K\x1b[?25la\x1b]8;;http://x\x1b\\b\x1b]8;;\x1b\\\x1b(B\x1b[3'), 'ab');
  });
});
