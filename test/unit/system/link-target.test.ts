import assert from 'node:assert/strict';
import { spellFolder } from '../../../src/system/folder-key';
import { linkTarget } from '../../../src/system/link-target';

const linux = { cwd: '/code', home: '/home/me', platform: 'linux' };
const windows = { cwd: 'C:\\code', home: 'C:\\Users\\me', platform: 'win32' };

describe('a link', () => {
  for (const [link, where, path, line, column] of [
    ['src/a.ts', linux, '/code/src/a.ts'],
    ['a.ts:12', linux, '/code/a.ts', 12],
    ['/x/a.ts:12:5', linux, '/x/a.ts', 12, 5],
    ['a.ts:12-20', linux, '/code/a.ts', 12],
    ['a.ts#L3-L9', linux, '/code/a.ts', 3],
    ['file:///x/a%20b.ts#L7', linux, '/x/a b.ts', 7],
    ['~/notes.md', linux, '/home/me/notes.md'],
    ['D:\\x\\a.ts:4', windows, 'D:\\x\\a.ts', 4],
    ['file:///C:/x/a.ts', windows, 'C:\\x\\a.ts'],
  ]) {
    it(`${link} leads to its file and line`, () => assert.deepEqual(linkTarget(link, where), { path, line, column }));
  }

  it('leads to a web page whole', () => {
    assert.deepEqual(linkTarget('https://example.com:8080', linux), { url: 'https://example.com:8080' });
  });

  it('leads nowhere with another scheme, or to another machine', () => {
    for (const link of ['command:workbench.action.quit', 'javascript:alert(1)', 'vscode://x/y'])
      assert.equal(linkTarget(link, linux), undefined);
    for (const link of ['\\\\other\\share\\a', 'file://other/share/a'])
      assert.equal(linkTarget(link, windows), undefined);
  });
});

describe("a folder's spelling", () => {
  it('ignores a trailing slash, and letter case only on Windows', () => {
    assert.equal(spellFolder('c:\\Code\\', 'win32'), spellFolder('C:/code', 'win32'));
    assert.equal(spellFolder('/Code/', 'linux'), '/Code');
    assert.equal(spellFolder('/Code/', 'darwin'), '/Code');
  });
});
