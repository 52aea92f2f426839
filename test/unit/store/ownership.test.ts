import assert from 'node:assert/strict';
import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { numbered, sessionRecord } from '../../support/stored';
import { until } from '../../support/until';
import { homeWithWindows, otherProcess } from './windows';

const claim = { tail: 9, claim: true };

describe('several windows on one store', () => {
  const place = homeWithWindows();

  it('lists in both what two store at the same moment, also when neither has made the file yet', async () => {
    const windows = [place.window(), place.window()];
    const saves = windows.flatMap((store) =>
      Array.from({ length: 10 }, () => store.save(sessionRecord(), numbered('hi'))),
    );
    assert.deepEqual(await Promise.all(saves), Array(20).fill(true));
    for (const store of windows) assert.equal((await store.list({})).length, 20);
  });

  it('lets only the owner write or delete, until it lets go', async () => {
    const [a, b, record] = [place.window(), place.window(), sessionRecord()];
    await a.save(record, numbered('from a'));
    assert.equal((await b.load(record.id, claim))?.foreign, true);
    assert.equal(await b.save(record, numbered('from b')), false);
    await assert.rejects(b.delete(record.id), /another window/);
    await a.release(record.id);
    assert.deepEqual(await b.load(record.id, claim), {
      record,
      total: 1,
      tail: [{ kind: 'agent', text: 'from a' }],
      foreign: false,
    });
    assert.equal(await b.save(record, numbered('from b')), true);
    await b.close();
    assert.equal(await a.save(record, numbered('stale')), false, 'a has not read what b wrote');
  });

  it('tells a window of the others’ writes, and not of its own', async () => {
    const [a, b] = [place.window(), place.window()];
    await a.list({});
    await b.list({});
    const seen = { a: 0, b: 0 };
    a.watch(() => seen.a++);
    b.watch(() => seen.b++);
    await a.save(sessionRecord(), numbered('x'));
    await until('b to notice', () => seen.b);
    await a.list({});
    assert.equal(seen.a, 0);
  });

  it('has its watchers read again when asked, since an owner that goes writes nothing', async () => {
    const [a, b, record] = [place.window(), place.window(), sessionRecord()];
    await a.save(record, numbered('x'));
    assert.equal((await b.load(record.id, claim))?.foreign, true);
    await a.close();
    const reread = new Promise((resolve) => b.watch(() => resolve(b.load(record.id, claim))));
    b.recheck();
    assert.equal((await reread).foreign, false);
  });

  it('hands a session over once the owner has saved the last of it', async () => {
    const [a, b, record] = [place.window(), place.window({ handOverMs: 60_000 }), sessionRecord()];
    await a.save(record, numbered('first'));
    const wanted: string[] = [];
    a.onWanted(async (id) => void (wanted.push(id), await a.save(record, numbered('first', 'last words'))));
    await b.takeOver(record.id);
    assert.deepEqual(wanted, [record.id]);
    assert.equal((await b.load(record.id, claim))?.total, 2);
    assert.equal((await a.load(record.id, claim))?.foreign, true);
  });

  it('takes a session from an owner that does not answer, and fences that owner', async () => {
    const [a, b, record] = [place.window(), place.window({ handOverMs: 50 }), sessionRecord()];
    await a.save(record, numbered('first'));
    a.onWanted(() => new Promise(() => {}));
    await b.takeOver(record.id);
    assert.equal(await a.save(record, numbered('too late')), false);
    assert.deepEqual(await b.items(record.id, 0, 9), [{ kind: 'agent', text: 'first' }]);
  });

  it('notices at once that an owner was killed, and has all that it saved', async () => {
    const store = place.window();
    await store.list({});
    const other = await otherProcess('stream', place.home);
    try {
      assert.equal((await store.load('theirs', claim))?.foreign, true);
    } finally {
      await other.kill();
    }
    const { foreign, total } = (await store.load('theirs', claim))!;
    assert.equal(foreign, false);
    assert.ok(total >= other.message.saved);
    (await store.items('theirs', 0, total)).forEach((item, at) =>
      assert.deepEqual(item, { kind: 'agent', text: `${at} `.repeat(2000) }),
    );
    using db = new DatabaseSync(place.file);
    assert.equal(db.prepare('PRAGMA integrity_check').get()?.integrity_check, 'ok');

    const locks = join(place.home, 'locks');
    for (const name of readdirSync(locks)) utimesSync(join(locks, name), 0, 0);
    await place.window().list({});
    assert.equal(readdirSync(locks).length, 2, 'a new window clears away the dead one’s lock, and no other');
  });
});
