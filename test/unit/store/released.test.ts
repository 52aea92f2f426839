import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import sessions from '../../fixtures/sessions-1.json';
import { numbered } from '../../support/stored';
import { writeFiles } from '../../support/temp';
import { homeWithWindows } from './windows';

// Users have files like this one, so it is never written again. A new schema adds a fixture of its own.
describe('a history written by release 0.1.0', () => {
  const place = homeWithWindows();

  it('opens whole, can be searched, and takes more', async () => {
    writeFiles(place.home, { 'sessions.db': readFileSync(join(__dirname, '../../fixtures/sessions-1.db')) });
    const store = place.window({ notify: ({ title }) => assert.fail(title) });
    assert.deepEqual(
      (await store.list({})).map(({ id }) => id),
      ['chat', 'terminal'],
    );
    for (const { record, items } of sessions) {
      const loaded = await store.load(record.id, { tail: 100, claim: true });
      assert.deepEqual(loaded, { record, total: items.length, tail: items, foreign: false });
    }
    const hits = async (text: string) =>
      (await store.search(text)).map(({ session, index }) => `${session.id} ${index}`);
    const found = await Promise.all(['sername', '库', 'built', 'yet indexed', 'rewound'].map(hits));
    assert.deepEqual(found, [['chat 0'], ['chat 2'], ['chat 5'], ['terminal 0'], []]);
    assert.equal(await store.save(sessions[1].record, numbered('Written later')), true);
    assert.deepEqual(await hits('later'), ['terminal 0']);
  });
});
