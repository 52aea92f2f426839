import fc from 'fast-check';
import assert from 'node:assert/strict';
import { applyHunks, hunksBetween } from '../../../src/core/line-diff';
import { merge } from '../../../src/review/merge';

const file = (text) => ({ bytes: Buffer.from(text, 'latin1'), mode: 0o644 });
const merged = (current, from, to) =>
  merge(file(current), file(from), file(to), { label: 'Old' }).content.bytes.toString('latin1');

describe('three-way merge', () => {
  const cases = {
    'neighbouring lines': ['A\nuser\n', 'A\nb\n', 'a\nb\n', 'a\nuser\n'],
    "a line right below the agent's": ['a\nA\nuser\n', 'a\nA\n', 'a\n', 'a\nuser\n'],
    'a hunk that is already undone': ['a\nb\nC\n', 'A\nb\nC\n', 'a\nb\nc\n', 'a\nb\nc\n'],
    'bytes that are not UTF-8': ['\xe9A\nb\n\xfc\n', '\xe9A\nb\nc\n', '\xe9\nb\nc\n', '\xe9\nb\n\xfc\n'],
    'a file that has become CRLF': ['A\r\nb\r\nuser\r\n', 'A\nb\nc\n', 'a\nb\nc\n', 'a\r\nb\r\nuser\r\n'],
    'lone carriage returns': ['A\rb\ruser\r', 'A\rb\rc\r', 'a\rb\rc\r', 'a\rb\ruser\r'],
    'mixed endings': ['A\r\nb\nuser\r\n', 'A\r\nb\nc\r\n', 'a\r\nb\nc\r\n', 'a\r\nb\nuser\r\n'],
    'two insertions in one place': [
      'a\nuser\n',
      'a\n',
      'a\nold\n',
      'a\n<<<<<<< Yours\nuser\n=======\nold\n>>>>>>> Old\n',
    ],
    'lines that would be joined': ['A\nuser\n', 'A\n', 'a', '<<<<<<< Yours\nA\nuser\n=======\na\n>>>>>>> Old\n'],
    'a conflict after a byte-order mark': [
      '\xef\xbb\xbfuser\r\n',
      '\xef\xbb\xbfA\r\n',
      '\xef\xbb\xbfa\r\n',
      '\xef\xbb\xbf<<<<<<< Yours\r\nuser\r\n=======\r\na\r\n>>>>>>> Old\r\n',
    ],
  };
  for (const [name, [current, from, to, expected]] of Object.entries(cases)) {
    it(`handles ${name}`, () => assert.equal(merged(current, from, to), expected));
  }

  const lines = fc.array(fc.constantFrom('a\n', 'b\n', '\n', '}\n'), { maxLength: 12 });

  it('finds hunks that turn one text into the other', () => {
    const rebuilds = (older, newer) => assert.deepEqual(applyHunks(older, hunksBetween(older, newer)), newer);
    fc.assert(fc.property(lines, lines, rebuilds), { seed: 7, numRuns: 500 });
    const many = (mark) => Array.from({ length: 2000 }, (_, index) => `${mark}${index}\n`);
    rebuilds(many('a'), many('b'));
  });

  it('keeps each line that the user put among repetitive ones exactly once', () => {
    const property = fc.property(
      lines,
      lines,
      fc.array(fc.tuple(fc.nat(12), fc.nat(2)), { maxLength: 4 }),
      (from, to, edits) => {
        const current = edits.reduce((text, [at, gone], index) => text.toSpliced(at, gone, `user ${index}\n`), from);
        const own = (text) => text.match(/^user \d$/gm);
        assert.deepEqual(own(merged(current.join(''), from.join(''), to.join(''))), own(current.join('')));
      },
    );
    fc.assert(property, { seed: 7, numRuns: 3000 });
  });
});
