import assert from 'node:assert/strict';
import { setImmediate as settled } from 'node:timers/promises';
import { Draft } from '../../../webview-ui/chat/model/draft';
import { ItemCache } from '../../../webview-ui/chat/model/item-cache';
import { Rows } from '../../../webview-ui/chat/model/rows';

const said = (text, parent?) => ({ kind: 'agent', text, parent });
const subagent = (id, parent?) => ({ kind: 'subagent', id, parent });

describe('the order of rows', () => {
  function rowsOf(items, rewound?) {
    const rows = new Rows();
    items.forEach((item, index) => item && rows.learn(index, item));
    rows.resize(items.length, rewound);
    return rows;
  }

  it('gathers what subagents say at the same time under each, and folds it', () => {
    const rows = rowsOf([
      subagent('a'),
      subagent('b'),
      said('', 'a'),
      said('', 'b'),
      subagent('c', 'a'),
      said('', 'c'),
    ]);
    assert.deepEqual(rows.list(), [0, 2, 4, 5, 1, 3]);
    assert.equal(rows.depth(5), 2);
    rows.toggle(0);
    assert.deepEqual(rows.list(), [0, 1, 3]);
    rows.unfoldTo(5);
    assert.deepEqual(rows.list(), [0, 2, 4, 5, 1, 3]);
  });

  it('shows a child in its own place until its parent has been paged', () => {
    const rows = rowsOf([undefined, said(''), said('', 'a')]);
    assert.deepEqual(rows.list(), [0, 1, 2]);
    rows.learn(0, subagent('a'));
    assert.deepEqual(rows.list(), [0, 2, 1]);
  });

  it('copes with an id that is used again, and with an item that is its own parent', () => {
    assert.deepEqual(rowsOf([subagent('a', 'a'), subagent('a'), said(''), said('', 'a')]).list(), [0, 1, 3, 2]);
  });

  it('leaves out what was rewound, until it is redone', () => {
    const rows = rowsOf(Array(5).fill(said('')), [[1, 4]]);
    assert.deepEqual(rows.list(), [0, 4]);
    rows.resize(6, undefined);
    assert.deepEqual(rows.list(), [0, 1, 2, 3, 4, 5]);
  });
});

describe('the items that a view holds', () => {
  function cacheOf(total) {
    const pages = [];
    const cache = new ItemCache((from, to) => new Promise((answer) => pages.push({ from, to, answer })));
    cache.takeSnapshot({ state: {}, total, items: [] }, true);
    return { cache, pages, patch: (fields) => cache.takePatch({}, { total, ...fields }) };
  }

  it('pages again what changed while its page was on the way', async () => {
    const { cache, pages, patch } = cacheOf(1);
    cache.need([0], 0);
    patch({ appends: [[0, 3, ' new']] });
    pages[0].answer([[0, said('old')]]);
    await settled();
    cache.need([0], 0);
    pages[1].answer([[0, said('old new')]]);
    await settled();
    cache.need([0], 0);
    assert.deepEqual([cache.at(0).text, pages.length], ['old new', 2]);
  });

  it('does not let a slow page undo a patch', async () => {
    const { cache, pages, patch } = cacheOf(1);
    cache.need([0], 0);
    patch({ items: [[0, said('new')]] });
    pages[0].answer([[0, said('old')]]);
    await settled();
    assert.equal(cache.at(0).text, 'new');
  });

  it('asks once for a page that fails', async () => {
    const { cache, pages } = cacheOf(3);
    cache.need([0, 1, 2], 0);
    pages[0].answer(undefined);
    await settled();
    cache.need([0, 1, 2], 0);
    assert.equal(pages.length, 1);
  });

  it('forgets what is far from the reader and from the end', () => {
    const { cache, patch } = cacheOf(5000);
    patch({ items: Array.from({ length: 5000 }, (_, index) => [index, said('')]) });
    cache.need([2000], 0);
    assert.deepEqual(
      [0, 2000, 3000, 4999].map((index) => Boolean(cache.at(index))),
      [false, true, false, true],
    );
  });
});

describe('the draft', () => {
  function page(state?) {
    const saved = [];
    const storage = { getState: () => state, setState: (next) => (state = next) };
    return { draft: new Draft((prompt) => saved.push(prompt.text), storage), saved, kept: () => state };
  }

  it('prefers the page’s newer text, with the attachments that only the host kept', () => {
    const attachments = [{ kind: 'image', name: 'big.png', mimeType: 'image/png', data: 'A'.repeat(200_000) }];
    const { draft, saved, kept } = page({ sessionId: 'a', draft: { text: 'newer' } });
    draft.open('a', { text: 'old', attachments });
    draft.flush();
    assert.deepEqual(draft.prompt.value, { text: 'newer', attachments });
    assert.deepEqual([saved, kept()], [['newer'], { sessionId: 'a', draft: { text: 'newer' } }]);
  });

  it('never gives one session’s text to another, and has it when the view comes back', () => {
    const { draft, saved } = page();
    draft.open('a');
    draft.type('for a');
    draft.open('b', { text: 'for b' });
    draft.flush();
    assert.deepEqual([draft.prompt.value.text, saved], ['for b', []]);
    draft.open('a');
    draft.flush();
    assert.deepEqual(saved, ['for a']);
  });

  it('keeps a prompt that was sent before the first snapshot, should the page be destroyed', () => {
    const first = page();
    first.draft.type('sent early');
    first.draft.hold();
    first.draft.type('typed on');
    const { draft } = page(first.kept());
    draft.open('a');
    draft.flush();
    assert.equal(draft.prompt.value.text, 'sent early\ntyped on');
  });
});
