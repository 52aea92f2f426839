import assert from 'node:assert/strict';
import { setImmediate as settled } from 'node:timers/promises';
import { Backup } from '../../../webview-ui/chat/model/backup';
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
  /** `stored` is the browser's storage, which outlives the page. A dead host answers nothing. */
  function page({ state = undefined, stored = new Map(), dead = false } = {}) {
    const saved = [];
    const answer = () => new Promise<void>((resolve) => dead || resolve());
    const save = ({ text }) => answer().then(() => void saved.push(text));
    const shelf = {
      getItem: (key) => stored.get(key),
      setItem: (key, value) => stored.set(key, value),
      removeItem: (key) => stored.delete(key),
    };
    const storage = { getState: () => state, setState: (next) => (state = next) };
    const draft = new Draft({ save, send: answer, refused: assert.fail }, storage, new Backup(() => shelf));
    return {
      draft,
      saved,
      stored,
      kept: () => state,
      async open(id, fields = {}, items = []) {
        draft.open({ state: { id, queue: [], ...fields }, items, total: items.length });
        draft.flush();
        await settled();
        return draft.prompt.value;
      },
      send(text, after = 0) {
        draft.type(text);
        draft.send(after);
      },
    };
  }

  it('gives the host its attachments once, and again if the host has lost them', async () => {
    const attachments = [{ kind: 'image', name: 'a.png', mimeType: 'image/png', data: 'AAAA' }];
    const calls = [];
    let hostHasThem = true;
    async function save({ text, attachments }, keep) {
      calls.push(`${text} ${attachments ? 'whole' : keep ? 'kept' : 'none'}`);
      if (keep && !hostHasThem) throw new Error('The saved draft has no attachments to keep.');
    }
    const draft = new Draft({ save, send: async () => {}, refused: assert.fail });
    const pause = (text) => (draft.type(text), draft.flush(), settled());
    draft.open({ state: { id: 'a', queue: [] }, items: [], total: 0 });
    draft.add({ text: 'a', attachments });
    await pause('before the answer');
    await pause('b');
    hostHasThem = false;
    await pause('c');
    draft.detach(attachments[0]);
    assert.deepEqual(calls, ['a whole', 'before the answer whole', 'b kept', 'c kept', 'c whole', 'c whole']);
  });

  it('prefers the page’s newer text, with the attachments that only the host kept', async () => {
    const attachments = [{ kind: 'image', name: 'big.png', mimeType: 'image/png', data: 'A'.repeat(200_000) }];
    const { open, saved, kept } = page({ state: { sessionId: 'a', draft: { text: 'newer' } } });
    assert.deepEqual(await open('a', { draft: { text: 'old', attachments } }), { text: 'newer', attachments });
    assert.deepEqual([saved, kept()], [['newer'], { sessionId: 'a', draft: { text: 'newer' } }]);
  });

  it('never gives one session’s text to another, and has it when the view comes back', async () => {
    const { draft, open, saved } = page();
    await open('a');
    draft.type('for a');
    assert.deepEqual([await open('b', { draft: { text: 'for b' } }), saved], [{ text: 'for b' }, []]);
    assert.deepEqual([await open('a'), saved], [{ text: 'for a' }, ['for a']]);
  });

  it('keeps a prompt that was sent before the first snapshot, should the page be destroyed', async () => {
    const first = page();
    first.send('sent early');
    first.draft.type('typed on');
    assert.deepEqual(await page({ state: first.kept() }).open('a'), { text: 'sent early\ntyped on' });
  });

  it('gives a new page what a dead host never got, and nothing that it did get', async () => {
    const first = page({ dead: true });
    await first.open('a');
    for (const [after, text] of ['arrived', 'queued', 'arrived', 'lost'].entries()) first.send(text, after);
    first.draft.type('typed on');
    const { open, stored } = page({ stored: first.stored });
    const state = { queue: [{ text: 'queued' }], draft: { text: 'los' } };
    const { text } = await open('a', state, [[0, { kind: 'user', text: 'arrived' }]]);
    assert.deepEqual([text, stored.size], ['arrived\nlost\ntyped on', 0]);
  });

  it('leaves nothing in the browser once the host has answered', async () => {
    const { open, send, stored } = page();
    await open('a');
    send('hello');
    await settled();
    assert.equal(stored.size, 0);
  });
});
