import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Transcript } from '../../../src/core/transcript';

function fold(events) {
  const transcript = new Transcript();
  for (const event of events) transcript.apply(event, 1);
  return transcript.items();
}
const say = (text, rest = {}) => ({ type: 'text', role: 'agent', text, ...rest });
const ask = (text) => ({ type: 'prompt', prompt: { text } });
const tool = (id, call, rest = {}) => ({ type: 'tool', id, call, ...rest });
const texts = (items) => items.map((item) => item.text ?? item.title);

function cutAt(text, cuts) {
  const points = [0, ...cuts.map((cut) => cut % (text.length + 1)).sort((a, b) => a - b), text.length];
  return points.slice(1).map((end, i) => text.slice(points[i], end));
}

const line = fc.constantFrom(
  '\n',
  '\r\n',
  '```ts\n',
  '```\n',
  '~~~\n',
  '- item\n',
  '  more\n',
  '| a |\n|---|\n',
  '😀',
  'word '.repeat(90),
  'x'.repeat(9000),
);
const markdown = fc.array(line, { maxLength: 60, size: 'max' }).map((lines) => lines.join(''));
const cuts = fc.array(fc.nat(), { maxLength: 30, size: 'max' });

describe('the transcript', () => {
  it('is the same however the stream is cut, and its parts join to what was said', () => {
    const same = fc.property(markdown, cuts, (text, points) => {
      const whole = fold([say(text)]);
      assert.deepEqual(fold(cutAt(text, points).map((chunk) => say(chunk))), whole);
      assert.equal(texts(whole).join(''), text);
    });
    fc.assert(same, { seed: 1, numRuns: 150 });
  });

  it('keeps the same excerpt of output however it is cut', () => {
    const output = (chunks) => fold(chunks.map((text) => ({ type: 'tool-output', id: 'a', text })));
    const same = fc.property(markdown, cuts, (text, points) =>
      assert.deepEqual(output(cutAt(text, points)), output([text])),
    );
    fc.assert(same, { seed: 2, numRuns: 100 });
  });

  it('appends chunks that overlap exactly as they came', () => {
    assert.deepEqual(texts(fold([say('100'), say('00')])), ['10000']);
  });

  it('starts a message at a new id, a new role or a tool call', () => {
    const items = fold([
      say('a', { messageId: '1' }),
      say('b'),
      say('c', { messageId: '2' }),
      say('d', { role: 'thought' }),
      say('e'),
      tool('t', { title: 'T' }),
      say('f'),
    ]);
    assert.deepEqual(texts(items), ['ab', 'c', 'd', 'e', 'T', 'f']);
  });

  it('keeps apart subagents that speak at once', () => {
    const items = fold([say('a', { parent: 'x' }), say('b', { parent: 'y' }), say('c', { parent: 'x' })]);
    assert.deepEqual(texts(items), ['ac', 'b']);
  });

  it('cuts a long message between blocks, and not inside a code block or a list', () => {
    const paragraph = `${'word '.repeat(250)}\n\n`;
    const code = `\`\`\`ts\n${'let a;\n\nlet b;\n'.repeat(100)}\`\`\`\n\n`;
    const list = '1. one\n\n   more\n\n'.repeat(100);
    assert.deepEqual(texts(fold([say(`${paragraph}${code}Steps:\n\n${list}End`)])), [
      paragraph,
      code,
      `Steps:\n\n${list}`,
      'End',
    ]);
  });

  it('gives each part of a huge code block or table its opening lines', () => {
    for (const [lead, row] of [
      ['```ts\n', 'let a;\n'],
      ['| a |\n|---|\n', '| 123 |\n'],
    ]) {
      const [first, ...others] = fold([say(lead + row.repeat(5500))]);
      assert.equal(first.lead, undefined);
      assert.deepEqual(
        others.map((part) => [part.lead, part.continues, part.text.startsWith(row)]),
        [
          [lead, true, true],
          [lead, true, true],
        ],
      );
    }
  });

  it('cuts a huge line, but no character in two', () => {
    const parts = texts(fold([say(`a${'😀'.repeat(70_000)}`)]));
    assert.deepEqual(
      parts.map((text) => text.isWellFormed()),
      [true, true, true],
    );
  });

  it('keeps both ends of a huge output and counts what it cut', () => {
    const [{ output }] = fold([{ type: 'tool-output', id: 'a', text: `first\n${'x'.repeat(20_000_000)}\nlast` }]);
    assert.match(output, /^first\nx+\n… 19936011 characters cut …\nx+\nlast$/);
  });

  it('merges the pieces of a tool call, and takes an id that a later turn uses again as a new call', () => {
    const items = fold([
      ask('one'),
      tool('1', { title: 'Edit' }, { announces: true }),
      tool('1', { title: undefined, status: 'completed' }),
      ask('two'),
      tool('1', { title: 'Read' }, { announces: true }),
    ]);
    assert.deepEqual(
      items.map((item) => item.status ?? item.text),
      ['one', 'completed', 'two', 'pending'],
    );
    assert.deepEqual(texts(items), ['one', 'Edit', 'two', 'Read']);
  });

  it('closes open tool calls when the turn ends, and offers Continue after an interruption', () => {
    const end = (reason) => fold([tool('1', { status: 'in_progress' }), { type: 'turn-end', reason }]);
    assert.deepEqual(
      end('end_turn').map((item) => item.status),
      ['unfinished'],
    );
    const [call, notice] = end('interrupted');
    assert.equal(call.status, 'cancelled');
    assert.deepEqual(notice.actions, [{ label: 'Continue', name: 'continue' }]);
  });

  it('forgets old items, but not a call that still runs', () => {
    const transcript = new Transcript();
    for (const event of [say('a'), tool('open', {}), tool('done', { status: 'completed' }), say('b')])
      transcript.apply(event, 1);
    transcript.forgetBefore(2);
    transcript.apply(tool('open', { title: 'Late' }), 1);
    assert.equal(transcript.at(1).title, 'Late');
    assert.equal(transcript.total, 4);
  });
});
