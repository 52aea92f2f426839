import assert from 'node:assert/strict';
import { PathIndex } from '../../../../src/editor/context/path-index';

describe('fuzzy search over paths', () => {
  const index = new PathIndex([
    '.gitignore',
    'README.md',
    'src/user/user-service.ts',
    'src/user/list.ts',
    'test/unused/serve.ts',
    '文档/说明 书.md',
  ]);

  it('finds files and folders by some of their letters, the closest first', () => {
    assert.equal(index.search('userserv', 5)[0], 'src/user/user-service.ts');
    assert.equal(index.search('src\\user', 5)[0], 'src/user/');
    assert.deepEqual(index.search('readme', 1), ['README.md']);
    assert.deepEqual(index.search('说书', 5), ['文档/说明 书.md']);
    assert.deepEqual(index.search('(*[', 5), []);
  });

  it('finds a deep file by its name among 50,000 shorter paths that have its letters', () => {
    const deep = 'packages/server/source/handlers/cart.ts';
    const many = new PathIndex([...Array.from({ length: 50_000 }, (_, n) => `c/a${n}/r/t.js`), deep]);
    assert.equal(many.search('cart', 5)[0], deep);
  });

  it('offers the top of the folder for no query', () => {
    assert.deepEqual(index.search('', 9), ['README.md', 'src/', 'test/', '文档/']);
  });
});
