import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { Database } from '../../../src/store/database';
import { explain } from '../../../src/store/failures';
import { MIGRATIONS } from '../../../src/store/schema';
import { builtEntry } from '../../support/built';
import { numbered, sessionRecord } from '../../support/stored';
import { tempFolder, writeFiles } from '../../support/temp';
import { homeWithWindows, otherProcess } from './windows';

const PAGE_BYTES = 4096;

describe('the store when things go wrong', () => {
  const place = homeWithWindows();
  const setAside = () => readdirSync(place.home).filter((name) => /^sessions\.damaged-.*\.db$/.test(name));

  it('sets aside a file that is no database, once, and says where', async () => {
    const garbage = 'not a database '.repeat(500);
    writeFiles(place.home, { 'sessions.db': garbage });
    const notices = [];
    const windows = [1, 2, 3].map(() => place.window({ notify: (notice) => notices.push(notice) }));
    await Promise.all(windows.map((store) => store.save(sessionRecord(), numbered('anew'))));
    assert.equal(setAside().length, 1);
    assert.equal(readFileSync(join(place.home, setAside()[0]), 'utf8'), garbage);
    assert.equal(notices.length, 1);
    assert.ok(notices[0].detail.includes(setAside()[0]));
    for (const store of windows) assert.equal((await store.list({})).length, 3);
  });

  it('rescues all but a bad page that it meets later, and the other window follows', async () => {
    const record = sessionRecord();
    const texts = Array.from({ length: 100 }, (_, at) => `<${at}> ${'x'.repeat(900)}`);
    const first = place.window();
    await first.save(record, numbered(...texts));
    await first.close();
    const bytes = readFileSync(place.file);
    const page = Math.floor(bytes.indexOf('<50>') / PAGE_BYTES) * PAGE_BYTES;
    writeFileSync(place.file, bytes.fill(0xff, page, page + PAGE_BYTES));

    const notices = [];
    const [a, b] = [place.window({ notify: (notice) => notices.push(notice) }), place.window()];
    await b.load(record.id, { tail: 1, claim: true });
    const before = readFileSync(place.file);
    const items = await a.items(record.id, 0, 100);

    const lost = items.flatMap((item, at) => (item.kind === 'agent' && item.text === texts[at] ? [] : [at]));
    assert.ok(items.length === 100 && lost.includes(50) && lost.length <= 4, `lost ${lost}`);
    assert.match(items[50].title, /was lost/);
    assert.match(notices[0].detail, /recovered from it: 1\./);
    assert.equal(await b.save(record, [[100, { kind: 'agent', text: 'goes on' }]]), true);
    assert.equal((await a.search('goes on')).length, 1);
    assert.ok(readFileSync(join(place.home, setAside()[0])).equals(before));
  });

  it('keeps the transcript of a session whose draft was damaged', async () => {
    const [first, record] = [place.window(), sessionRecord()];
    await first.save({ ...record, draft: { text: 'x' } }, numbered('kept'));
    await first.close();
    const bytes = readFileSync(place.file);
    writeFileSync(place.file, bytes.fill(1, bytes.indexOf('"draft"'), bytes.indexOf('"draft"') + 4));
    const loaded = await place.window().load(record.id, { tail: 1, claim: true });
    assert.deepEqual(loaded, { record, total: 1, tail: [{ kind: 'agent', text: 'kept' }], foreign: false });
  });

  /** Three sessions of 100 items, in a file that `damage` then changes. Gives what is left of each, by title. */
  async function leftAfter(damage: (bytes: Buffer) => Buffer) {
    const first = place.window();
    for (const name of ['first', 'second', 'third']) {
      const texts = Array.from({ length: 100 }, (_, at) => `<${name} ${at}> ${'x'.repeat(900)}`);
      await first.save(sessionRecord({ name }), numbered(...texts));
    }
    await first.close();
    writeFileSync(place.file, damage(readFileSync(place.file)));
    const store = place.window();
    await store.search('x');
    const left = {};
    for (const { id, name } of await store.list({})) {
      const { tail } = (await store.load(id, { tail: 100, claim: true }))!;
      left[name] = tail.filter(({ kind }) => kind === 'agent').length;
    }
    return left;
  }
  const pageOf = (bytes: Buffer, text: string) => Math.floor(bytes.indexOf(text) / PAGE_BYTES) * PAGE_BYTES;
  const wipe = (bytes: Buffer, text: string) => bytes.fill(0, pageOf(bytes, text), pageOf(bytes, text) + PAGE_BYTES);

  it('rescues what is left of a file that has lost its end', async () => {
    const left = await leftAfter((bytes) => bytes.subarray(0, pageOf(bytes, '<third 49>')));
    assert.deepEqual(left, { first: 100, second: 100, third: 48 });
  });

  it('rescues what lies between two bad pages', async () => {
    const left = await leftAfter((bytes) => wipe(wipe(bytes, '<second 10>'), '<second 90>'));
    assert.deepEqual(left, { first: 100, second: 92, third: 100 });
  });

  it('rescues transcripts whose rows in the list of sessions are lost', async () => {
    const left = await leftAfter((bytes) => wipe(bytes, '"name":"second"'));
    assert.deepEqual(left, { 'Recovered session 1': 100, 'Recovered session 2': 100, 'Recovered session 3': 100 });
  });

  it('indexes past a row that is valid JSON and no item', async () => {
    const store = place.window();
    await store.save(sessionRecord(), numbered({ kind: 'agemt', text: 'odd' }, { kind: 'tool' }, 'needle'));
    assert.equal((await store.search('needle'))[0]?.index, 2);
  });

  it('goes on when its folder is removed', async () => {
    const [store, record] = [place.window(), sessionRecord()];
    await store.save(record, numbered('gone'));
    rmSync(place.home, { recursive: true });
    assert.equal(await store.save(record, [[1, { kind: 'agent', text: 'kept' }]]), true);
    const { tail, foreign } = (await place.window().load(record.id, { tail: 9, claim: true }))!;
    assert.deepEqual([tail.map(({ kind }) => kind), foreign], [['notice', 'agent'], true]);
  });

  it('refuses a newer schema and leaves it alone, also one that arrives while it is open', async () => {
    const [running, record] = [place.window(), sessionRecord({ name: 'Kept' })];
    await running.save(record, numbered('x'));
    const newer = [...MIGRATIONS, 'ALTER TABLE sessions ADD COLUMN colour TEXT'];
    const db = new Database(place.file);
    db.prepare(newer);
    assert.deepEqual({ ...db.get('SELECT title, colour FROM sessions') }, { title: 'kept', colour: null });
    db.close();
    const before = readFileSync(place.file);
    await assert.rejects(running.save(record, numbered('y')), /newer version of Muster.*Update Muster/);
    await assert.rejects(place.window().list({}), /newer version of Muster/);
    assert.ok(readFileSync(place.file).equals(before));
    assert.deepEqual(setAside(), []);
  });

  it('takes back a migration that fails', async () => {
    await place.window().save(sessionRecord(), []);
    const db = new Database(place.file);
    assert.throws(() => db.prepare([...MIGRATIONS, 'DELETE FROM sessions; NONSENSE']), /syntax error/);
    db.close();
    using sqlite = new DatabaseSync(place.file);
    assert.equal(sqlite.prepare('PRAGMA user_version').get()?.user_version, MIGRATIONS.length);
    assert.equal((await place.window().list({})).length, 1);
  });

  it('rejects a save for which there is no room, still reads, and catches up', async function () {
    if (!existsSync('/usr/bin/prlimit')) this.skip();
    const { message, kill } = await otherProcess('fill', place.home);
    await kill();
    const { refusal, ...rest } = message;
    assert.match(refusal, /could not be read or written/);
    assert.deepEqual(rest, {
      meanwhile: { items: [{ kind: 'agent', text: 'before' }], hits: 1 },
      retried: true,
      hits: 1,
    });
    assert.deepEqual(setAside(), []);
  });

  it('names a full disk as the cause', () => {
    const db = new Database(place.file);
    db.prepare();
    db.get('PRAGMA max_page_count = 1');
    const isFullDisk = (error) => explain(error).title === 'The disk that holds the history is full.';
    assert.throws(() => db.write(() => db.run('INSERT INTO items VALUES (1, zeroblob(99999))')), isFullDisk);
    assert.equal(
      db.read(() => db.number('SELECT count(*) FROM items')),
      0,
    );
    db.close();
  });

  it('replaces a worker that dies, and keeps its sessions and its calls', async () => {
    const folder = tempFolder({ armed: '' });
    const dying = `
      const { existsSync, rmSync } = require('node:fs');
      require('node:worker_threads').parentPort.on('message', ({ method }) => {
        if (method === 'find' && existsSync(__dirname + '/armed')) rmSync(__dirname + '/armed'), process.exit(1);
      });
      require(${JSON.stringify(builtEntry('store-worker'))});`;
    writeFiles(folder, { 'worker.js': dying });
    const [store, record] = [place.window({ workerPath: join(folder, 'worker.js') }), sessionRecord()];
    await store.save(record, numbered('one'));
    const answers = await Promise.all([store.find(record.id, 'one'), store.save(record, numbered('one', 'two'))]);
    assert.deepEqual(answers, [[[0, 1]], true]);
    const { total, foreign } = (await place.window().load(record.id, { tail: 0, claim: true }))!;
    assert.deepEqual({ total, foreign }, { total: 2, foreign: true });
  });

  it('says why when no worker can run', async () => {
    await assert.rejects(
      place.window({ workerPath: join(place.home, 'missing.js') }).list({}),
      /stopped working.*missing\.js/,
    );
  });
});
