import assert from 'node:assert/strict';
import { ObjectStore } from '../../../src/review/object-store';
import { tempFolder } from '../../support/temp';

describe('the object store', () => {
  it('gives each of many readers its own object, from a few runs of git', async () => {
    const store = new ObjectStore(tempFolder());
    await store.create();
    const texts = Array.from({ length: 60 }, (_, at) => `file ${at % 50}\n`);
    const ids = await Promise.all(texts.map((text) => store.putBytes(Buffer.from(text))));
    let runs = 0;
    const { git } = store;
    store.git = (...args) => (runs++, git.apply(store, args));
    assert.deepEqual((await Promise.all(ids.map((id) => store.readOne(id)))).map(String), texts);
    assert.equal(runs, 3);
    const withOneLost = [ids[3], '0'.repeat(40), ids[7]].map((id) => store.readOne(id).catch(({ message }) => message));
    const lost = `The snapshot store in ${store.path} has lost ${'0'.repeat(40)}.`;
    assert.deepEqual((await Promise.all(withOneLost)).map(String), [texts[3], lost, texts[7]]);
  });
});
