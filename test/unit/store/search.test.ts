import fc from 'fast-check';
import assert from 'node:assert/strict';
import { numbered, sessionRecord } from '../../support/stored';
import { homeWithWindows } from './windows';

const tool = (fields) => ({
  kind: 'tool',
  id: 't',
  title: 'Tool',
  toolKind: 'other',
  status: 'completed',
  content: [],
  locations: [],
  ...fields,
});

describe('search', () => {
  const place = homeWithWindows();
  const indexes = async (store, text: string) => (await store.search(text)).map(({ index }) => index).sort();

  it('finds any run of characters, in any script and letter case, in every kind of item', async () => {
    const store = place.window();
    const items = numbered(
      { kind: 'user', text: 'Rename getUserName, please', at: 1 },
      '数据库连接失败了。データベース 한국어',
      tool({ command: 'npm run build:prod', output: '\x1b[31mECONN\x1b[0mREFUSED' }),
      tool({ content: [{ kind: 'diff', path: 'src/snake_case.py', newText: 'a->b != "c"' }] }),
      'ΟΔΟΣ İstanbul cafe\u0301 🎉',
    );
    await store.save(sessionRecord({ name: '-' }), items);
    const cases = [
      ['serna', 'GETUSER', 'please rename'],
      ['库', '连接', '据库连', '了', 'ベ', '국어'],
      ['build:p', 'econnrefused'],
      ['e_c', '->b', '!=', '"c"', '.py'],
      ['οδος', 'istanbul', 'café', '🎉', 'é'],
    ];
    for (const [index, queries] of cases.entries()) {
      for (const query of queries) assert.deepEqual(await indexes(store, query), [index], query);
    }
    for (const query of ['', ' \n', '31m', '库据', 'rename 库', 'getuse*', 'a OR b', 'NEAR(a b)', '"', '%', '\0']) {
      assert.deepEqual(await indexes(store, query), query === '"' ? [3] : [], query);
    }
  });

  it('agrees with a plain scan, whatever the text and the query', async () => {
    const store = place.window();
    const unit = fc.constantFrom(...'abAB "*-_(^:\'\\%数据＂😀\n\0', '\ud83d');
    const texts = fc.sample(fc.string({ unit, maxLength: 30 }), { seed: 1, numRuns: 40 });
    await Promise.all(texts.map((text, at) => store.save(sessionRecord({ id: `${at}`, name: 'x' }), numbered(text))));
    const agrees = async (query: string) => {
      const words = query
        .toLowerCase()
        .split(/[\s\0]+/)
        .filter(Boolean);
      const expected = texts.flatMap((text, at) =>
        words.length && words.every((word) => text.toLowerCase().includes(word)) ? [at] : [],
      );
      const found = (await store.search(query)).map(({ session }) => Number(session.id)).reverse();
      // Half of a surrogate pair must be safe, and need not be found.
      if (query.isWellFormed()) assert.deepEqual(found, expected);
    };
    await fc.assert(fc.asyncProperty(fc.string({ unit, maxLength: 5 }), agrees), { seed: 2, numRuns: 400 });
    assert.deepEqual(await store.search('word '.repeat(50_000) + 'x'.repeat(100_000)), []);
  });

  it('follows an item as it changes, and skips what was rewound', async () => {
    const [store, record] = [place.window(), sessionRecord()];
    await store.save(record, numbered('draft one', 'needle', 'needle needle'));
    assert.deepEqual(await indexes(store, 'draft'), [0]);
    await store.save({ ...record, rewound: [[1, 2]] }, numbered('final one'));
    assert.deepEqual([await indexes(store, 'draft'), await indexes(store, 'final')], [[], [0]]);
    assert.deepEqual(await indexes(store, 'needle'), [2]);
    assert.deepEqual(await store.find(record.id, 'NEEDLE'), [[2, 2]]);
  });

  it('puts titles first, keeps to the folders asked for, and lets no session fill the list', async () => {
    const store = place.window();
    await store.save(sessionRecord({ id: 'titled', name: 'The Parser' }), numbered('nothing'));
    await store.save(sessionRecord({ id: 'short' }), numbered('a parser'));
    await store.save(sessionRecord({ id: 'long', folder: '/other' }), numbered(...Array(500).fill('parser')));
    const ids = async (query?) => (await store.search('parser', query)).map(({ session }) => session.id);
    assert.deepEqual(await ids(), ['titled', 'long', 'long', 'long', 'short']);
    assert.deepEqual(await ids({ folders: ['/project'] }), ['titled', 'short']);
    assert.deepEqual(await ids({ offset: 3, limit: 1 }), ['long']);
  });

  it('gives one line around the words, with no half character', async () => {
    const store = place.window();
    await store.save(
      sessionRecord(),
      numbered(`red herring ${'😀'.repeat(99)}\nthe Red\tfox ${'😀'.repeat(99)} red fox!`),
    );
    const [{ excerpt }] = await store.search('the red');
    assert.match(excerpt, /^…😀+ the Red fox 😀+…$/u);
  });

  it('counts a word that is only in a tool result, at message 3 of 2,000', async () => {
    const [store, record] = [place.window(), sessionRecord()];
    const items = Array(2000)
      .fill('filler')
      .with(2, tool({ content: [{ kind: 'text', text: 'a Quokka, a quokka' }] }));
    await store.save(record, numbered(...items));
    assert.deepEqual(await store.find(record.id, 'quokka'), [[2, 2]]);
    assert.deepEqual(await indexes(store, 'quokka'), [2]);
  });
});
