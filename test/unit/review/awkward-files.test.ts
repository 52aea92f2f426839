import assert from 'node:assert/strict';
import { renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { USER } from '../../../src/review/claims';
import { commitAll, everything, numbered, project } from './project';

/** Longer than the slack within which a file counts as new. */
const AGE_MS = 100;

const move = (p, from, to) => renameSync(join(p.folder, from), join(p.folder, to));
const link = (p, path, target) => symlinkSync(target, join(p.folder, path));
const filesOf = (p) =>
  Object.entries(everything(p.folder))
    .filter(([path]) => !path.startsWith('.git/'))
    .sort();
const aged = (files) => Promise.resolve(project(files)).then((p) => sleep(AGE_MS, p));

describe('undoing awkward files', () => {
  it('restores them byte for byte, and redoes them', async () => {
    const p = await aged({
      crlf: 'a\r\nb\r\n',
      unended: 'a\nb',
      binary: new Uint8Array([0, 255, 13, 10]),
      renamed: numbered(9),
      'readme.md': 'case\n',
      becomesFolder: 'file\n',
      'becomesFile/deep/a': 'deep\n',
      'becomesLink/a': 'linked\n',
      'naïve "name"\n.txt': 'odd\n',
      '.gitignore': '*.log\n',
      'old.log': 'log\n',
    });
    link(p, 'link', 'crlf');
    link(p, 'unlinked', 'nowhere');
    commitAll(p.folder);
    const start = filesOf(p);
    await p.turn(() => {
      move(p, 'renamed', 'moved');
      move(p, 'readme.md', 'README.md');
      p.write({ becomesFolder: null, becomesFile: null, becomesLink: null, link: null, unlinked: null });
      link(p, 'link', 'unended');
      link(p, 'becomesLink', 'elsewhere');
      p.write({
        crlf: 'a\nB\n',
        unended: 'a\nb\nc',
        binary: new Uint8Array([0, 254]),
        moved: numbered(9, { 5: 'five' }),
        'becomesFolder/a': 'in\n',
        becomesFile: 'flat\n',
        unlinked: 'plain\n',
        'naïve "name"\n.txt': 'odder\n',
        '.gitignore': 'crlf\n',
      });
    });
    const end = filesOf(p);
    assert.deepEqual([(await p.rewind()).conflicts, filesOf(p)], [[], start]);
    assert.deepEqual([(await p.review.redo()).conflicts, filesOf(p)], [[], end]);
  });

  it('keeps the only copy of an ignored file that was moved into view while another was deleted', async () => {
    const p = await aged({ '.gitignore': '.env\n', '.env': 'only copy', 'other.txt': 'other' });
    await p.turn(() => (move(p, '.env', 'settings.txt'), p.write({ 'other.txt': null })));
    await p.rewind();
    assert.deepEqual([p.read('settings.txt'), p.read('other.txt')], ['only copy', 'other']);
  });

  it('keeps a file that a new .gitignore brought into view while another was deleted', async () => {
    const p = await aged({ '.gitignore': '*.log\n', 'app/mine.log': 'only copy', 'other.txt': 'other' });
    await p.turn({ 'app/.gitignore': '!mine.log\n', 'other.txt': null });
    await p.rewind();
    assert.equal(p.read('app/mine.log'), 'only copy');
  });

  it('keeps a renamed file that the user saved under its old name during the turn', async () => {
    const p = project({ 'a.txt': numbered(9) });
    await p.turn(async () => {
      p.write({ 'a.txt': numbered(9, { 3: 'mine' }) });
      await p.claims.add(join(p.folder, 'a.txt'), USER);
      move(p, 'a.txt', 'b.txt');
    });
    await p.rewind();
    assert.equal(p.read('b.txt'), numbered(9, { 3: 'mine' }));
  });

  it('keeps a renamed file whose old name has been taken since', async () => {
    const p = project({ 'a.txt': 'first\n' });
    await p.turn(() => move(p, 'a.txt', 'b.txt'));
    p.write({ 'a.txt': 'second\n' });
    const { conflicts } = await p.rewind();
    assert.deepEqual([p.read('a.txt'), p.read('b.txt')], ['second\n', 'first\n']);
    assert.equal(conflicts[1].reason, 'it cannot be moved to a.txt');
  });
});
