import fc from 'fast-check';
import assert from 'node:assert/strict';
import { Transcript } from '../../../src/core/transcript';
import { BlockParser, lex } from '../../../webview-ui/chat/markdown/blocks';
import { highlighterFor } from '../../../webview-ui/chat/markdown/highlight';
import { isFileTarget, isPath, pathsIn, relativePath, shortTitle } from '../../../webview-ui/chat/markdown/targets';

/** What is drawn of tokens: not their source text, nor the blank lines between them. */
const drawn = (tokens) =>
  JSON.parse(
    JSON.stringify(tokens, function (key, value) {
      if (key === 'raw' || (key === 'text' && this.tokens)) return undefined;
      return Array.isArray(value) ? value.filter((token) => token?.type !== 'space') : value;
    }),
  );

const LINES = [
  ...['', '', '', '', ' ', 'plain words', 'more **bold', 'text** and `code`', '*a* [link](http://x.y)', '1', '#x', '-'],
  ...['# Title', '===', '---', '- item', '  - inner', '  carried on', '1. one', '2. two', '- [x] done', '> quote', '>'],
  ...['```ts', '```', '~~~', '    indented', '\ttabbed', '| a | b |', '|---|---|', '<div>', '<!--', '-->', '日本語 😀'],
  'a long line '.repeat(40),
];
const document = (lines) =>
  fc
    .tuple(fc.array(fc.constantFrom(...lines), { maxLength: 80, size: 'max' }), fc.constantFrom('\n', '\n', '\r\n'))
    .map(([chosen, end]) => chosen.join(end));
const sizes = fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 1, maxLength: 12 });
const RUNS = { seed: 1, numRuns: Number(process.env.TEST_RUNS ?? 300) };

function* chunksOf(text, lengths) {
  for (let at = 0, turn = 0; at < text.length; turn++) yield text.slice(at, (at += lengths[turn % lengths.length]));
}

describe('streamed Markdown', () => {
  it('ends equal to Markdown parsed whole, however it is cut', () => {
    const property = fc.property(document([...LINES, '[ref]', '[ref]: http://x.y']), sizes, (text, lengths) => {
      const parser = new BlockParser();
      let sofar = '';
      for (const chunk of chunksOf(text, lengths)) parser.parse((sofar += chunk), true);
      assert.deepEqual(drawn(parser.parse(text)), drawn(lex(text)));
    });
    fc.assert(property, RUNS);
  });

  it('ends equal across the parts that a long message is cut into', () => {
    let cutMessages = 0;
    const blocks = [
      'Plain **words** and `code`. '.repeat(12),
      '# Title',
      '- one\n- two\n  - inner',
      '1. one\n\n2. two\n\n   carried on',
      '1. step\n   ```sh\n   a\n\n   b\n   ```',
      '```ts\nconst a = 1;\n\nconst b = 2;\n```',
      '````md\n```\n\ninner\n```\n````',
      '> quote\n>\n> more',
      '| a | b |\n|---|---|\n| 1 | 2 |',
      '    indented\n\n    code',
      '<details>',
      '<!--',
      '---',
    ].map((block) => `${block}\n`);
    const property = fc.property(document(blocks), sizes, (text, lengths) => {
      const parsers = [];
      const parse = ({ lead = '', text }, index, streaming) =>
        (parsers[index] ??= new BlockParser()).parse(lead + text, streaming);
      const transcript = new Transcript((index, item) => parse(item, index, true));
      for (const chunk of chunksOf(text, lengths)) transcript.apply({ type: 'text', role: 'agent', text: chunk }, 0);
      if (transcript.total > 1) cutMessages++;
      assert.deepEqual(drawn(transcript.items().flatMap((item, index) => parse(item, index, false))), drawn(lex(text)));
    });
    fc.assert(property, { ...RUNS, numRuns: RUNS.numRuns / 3 });
    assert.ok(cutMessages > 20);
  });

  it('parses only the open block again', () => {
    const parser = new BlockParser();
    const text = '# Title\n\nFirst.\n\n- a\n- b';
    const before = parser.parse(text);
    const after = parser.parse(`${text}c`);
    assert.equal(after[0], before[0]);
    assert.equal(
      after.find(({ type }) => type === 'paragraph'),
      before.find(({ type }) => type === 'paragraph'),
    );
    assert.equal(after.at(-1).items[1].text, 'bc');
  });

  it('starts over when a message is revised', () => {
    const parser = new BlockParser();
    parser.parse('One.\n\nTwo.\n\nThree.\n');
    assert.deepEqual(drawn(parser.parse('Uno.\n\nTwo.')), drawn(lex('Uno.\n\nTwo.')));
  });

  for (const [open, shown] of [
    ['a **bol', 'a **bol**'],
    ['a **bold ', 'a **bold**'],
    ['a **bold*', 'a **bold**'],
    ['a **', 'a'],
    ['a `cod', 'a `cod`'],
    ['a `x ** y` b', 'a `x ** y` b'],
    ['see [the guide](https://exa', 'see the guide'],
    ['```\na **b', '```\na **b'],
  ]) {
    it(`shows ${JSON.stringify(open)} without its open mark`, () => {
      assert.deepEqual(drawn(new BlockParser().parse(open, true)), drawn(lex(shown)));
    });
  }

  it('keeps text that is nested too deeply to parse', () => {
    for (const text of [`${'>'.repeat(500)} a`, `${'- '.repeat(20_000)}a`, `${'**'.repeat(500)}a${'**'.repeat(500)}`]) {
      assert.deepEqual(drawn(lex(text)), [{ type: 'paragraph', tokens: [{ type: 'text', text }] }]);
    }
  });
});

describe('highlighting', () => {
  it('colours code and changes none of its characters', async () => {
    const code = `const a = "<span class='x'>&amp;</span>"; // it's`;
    const runs = (await highlighterFor('ts'))(code);
    assert.equal(runs.map(({ text }) => text).join(''), code);
    assert.deepEqual(runs[0], { text: 'const', colour: 'code-keyword' });
    assert.equal(await highlighterFor('constructor'), undefined);
  });
});

describe('link targets', () => {
  it('tells paths from other code', () => {
    const paths = ['src/a.ts', 'a.ts:12', 'README.md', '/tmp/x.log', 'C:\\a\\b.cs:3:4', 'src/é.py#L2', './.env'];
    assert.deepEqual(paths.filter(isPath), paths);
    assert.deepEqual(['console.log', 'a.b()', '1.2', 'and/or', 'http://a.b/c.js', 'npm test'].filter(isPath), []);
  });

  it('finds paths in a sentence', () => {
    const found = pathsIn('See src/a.ts:3, (lib/b.py) and c.go:7. Not Node.js, and/or 1/2.5 or e.g.: this.');
    assert.deepEqual(
      found.map(({ path }) => path),
      ['src/a.ts:3', 'lib/b.py', 'c.go:7'],
    );
  });

  it('takes no other scheme or machine for a file', () => {
    const files = ['a.ts', 'a b/c.ts:3', 'C:\\a.ts', 'file:///a.ts', '/a.ts#L3'];
    assert.deepEqual(files.filter(isFileTarget), files);
    const others = [
      'javascript:alert(1)',
      'command:x',
      'vscode://x',
      '//host/a',
      '\\\\host\\a',
      'file://host/a',
      '#a',
      '',
    ];
    assert.deepEqual(others.filter(isFileTarget), []);
  });

  it('shortens only paths inside the folder', () => {
    assert.equal(relativePath('/p/src/a.ts', '/p/'), 'src/a.ts');
    assert.equal(relativePath('/p2/a.ts', '/p'), '/p2/a.ts');
    assert.equal(relativePath('C:\\p\\a.ts', 'C:\\p'), 'a.ts');
    assert.equal(relativePath('c:/My (P)/a.ts', 'C:\\my (p)'), 'a.ts');
    assert.equal(relativePath('/P/a.ts', '/p'), '/P/a.ts');
    assert.equal(shortTitle('cp /p/a "/p/b" /backup/p/c', '/p'), 'cp a "b" /backup/p/c');
  });
});
