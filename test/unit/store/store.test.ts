import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { numbered, sessionRecord } from '../../support/stored';
import { homeWithWindows } from './windows';

describe('the store', () => {
  const place = homeWithWindows();

  it('touches nothing until it is used', async () => {
    const store = place.window();
    store.watch(() => {});
    store.onWanted(async () => {});
    await store.close();
    assert.equal(existsSync(place.home), false);
    await assert.rejects(store.list({}), /closed/);
  });

  it('gives back what was saved, in call order, after a restart', async () => {
    const record = sessionRecord({
      draft: { text: 'half a thought' },
      queue: [{ id: 'q', text: 'next' }],
      name: 'Ünï',
    });
    const items = numbered('one', 'nul \0, lone \ud83d, \r\n', 'three');
    const first = place.window();
    void first.save(record, numbered('on'));
    void first.save(record, items);
    await first.close();

    const store = place.window();
    const tail = items.slice(1).map(([, item]) => item);
    assert.deepEqual(await store.load(record.id, { tail: 2, claim: true }), { record, total: 3, tail, foreign: false });
    assert.deepEqual(await store.items(record.id, 1, 99), tail);
    assert.deepEqual(await store.items(record.id, 5, 9), []);
    assert.equal(await store.load('nobody', { tail: 2, claim: true }), undefined);
  });

  it('writes saves that come together in one transaction, and answers each for itself', async () => {
    const [store, other] = [place.window(), place.window()];
    const [mine, theirs, fresh] = [sessionRecord({ name: 'Mine' }), sessionRecord(), sessionRecord()];
    await Promise.all([store.save(mine, []), other.save(theirs, [])]);
    const commits = () => readFileSync(place.file).readUInt32BE(24); // SQLite's file change counter.
    const before = commits();
    const saves = [mine.id, theirs, theirs.id, fresh, 'nobody'].map((record) => store.save(record, numbered('x')));
    assert.deepEqual(await Promise.all(saves), [true, false, false, true, false]);
    assert.equal(commits(), before + 1);
    const { record, total } = await store.load(mine.id, { tail: 1, claim: false });
    assert.deepEqual([record, total], [mine, 1]);
  });

  it('writes the saves that come together with one that cannot be written', async () => {
    const store = place.window();
    const records = [sessionRecord(), sessionRecord({ number: 1n }), sessionRecord()];
    const saves = records.map((record) => store.save(record, numbered('x')).catch(({ notice }) => notice.title));
    assert.deepEqual(await Promise.all(saves), [true, 'The history could not be read or written.', true]);
    assert.deepEqual((await store.list({})).map(({ id }) => id).sort(), [records[0].id, records[2].id].sort());
  });

  it('lists the pinned first, then the latest, by folder and in pages', async () => {
    const store = place.window();
    await store.save(sessionRecord({ id: 'old', updatedAt: 1, open: true }), []);
    await store.save(sessionRecord({ id: 'new', updatedAt: 3 }), []);
    await store.save(sessionRecord({ id: 'pinned', updatedAt: 0, pinned: true }), []);
    await store.save(sessionRecord({ id: 'elsewhere', updatedAt: 2, folder: '/it\'s "other"' }), []);
    const ids = async (query) => (await store.list(query)).map(({ id }) => id);
    assert.deepEqual(await ids({}), ['pinned', 'new', 'elsewhere', 'old']);
    assert.deepEqual(await ids({ offset: 1, limit: 2 }), ['new', 'elsewhere']);
    assert.deepEqual(await ids({ folders: ['/it\'s "other"'] }), ['elsewhere']);
    assert.deepEqual(await ids({ folders: [] }), []);
    assert.deepEqual(await ids({ open: true }), ['old']);
  });

  it('says when the list changes, and not for each chunk', async () => {
    const store = place.window();
    const record = sessionRecord();
    let changes = 0;
    store.onListChange(() => changes++);
    await store.save(record, []);
    await store.save({ ...record, draft: { text: 'x' } }, numbered('a chunk'));
    assert.equal(changes, 1);
    await store.save({ ...record, name: 'Named' }, []);
    await store.delete(record.id);
    assert.equal(changes, 3);
  });

  it('copies the start of a session, and the copy outlives it', async () => {
    const store = place.window();
    const [source, copy] = [sessionRecord(), sessionRecord()];
    await store.save(source, numbered('alpha', 'beta', 'gamma'));
    await store.copy(source.id, copy, 2);
    await store.delete(source.id);
    assert.deepEqual(
      await store.items(copy.id, 0, 9),
      numbered('alpha', 'beta').map(([, item]) => item),
    );
    assert.deepEqual(
      (await store.search('beta')).map(({ session }) => session.id),
      [copy.id],
    );
    await assert.rejects(store.copy(source.id, sessionRecord(), 1), /no longer/);
  });

  it('keeps its files private, and uses no shared memory, which NFS lacks', async function () {
    if (process.platform === 'win32') this.skip();
    await place.window().save(sessionRecord(), numbered('x'));
    const names = readdirSync(place.home, { recursive: true, encoding: 'utf8' });
    assert.deepEqual(names.filter((name) => name.startsWith('sessions')).sort(), [
      'sessions.db',
      'sessions.db-journal',
    ]);
    for (const name of ['.', ...names]) assert.equal(statSync(join(place.home, name)).mode & 0o077, 0, name);
  });

  it('leaves nothing of a deleted session in the file, the index or the journal', async () => {
    const store = place.window();
    // Ordinary text has none of these letters, so any one that is left came from the deleted session.
    const [title, draft, early, late] = ['ᚠᚢᚦ', 'ᚨᚱᚲ', 'ᚷᚹᚺ', 'ᚾᛁᛃ'];
    const [doomed, kept] = [sessionRecord({ name: title, draft: { text: draft } }), sessionRecord()];
    // Much else, or FTS5 would rewrite the index of its own accord.
    const filler = Array.from({ length: 300 }, (_, at) => `item${at * 7919} `.repeat(20));
    await store.save(doomed, numbered(early, early.repeat(5000)));
    await store.save(kept, numbered(...filler, 'survivor'));
    assert.equal((await store.search(early)).length, 2);
    await store.save(doomed, numbered(late));
    assert.equal((await store.search(late)).length, 1);
    const runes = () =>
      ['', '-journal'].flatMap((end) => readFileSync(place.file + end, 'utf8').match(/[ᚠ-ᛃ]{2}/g) ?? []);
    assert.notDeepEqual(runes(), []);

    await store.delete(doomed.id);

    assert.deepEqual(runes(), []);
    assert.equal((await store.search('survivor')).length, 1);
    assert.equal(await store.save(doomed, numbered(late)), false, 'a late save does not bring it back');
    using db = new DatabaseSync(place.file);
    db.exec("INSERT INTO search_index (search_index) VALUES ('integrity-check')");
  });
});
