import fc from 'fast-check';
import assert from 'node:assert/strict';
import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { merge, withEndingsOf } from '../../../../src/runtimes/acp/text-merge';
import { tempFolder } from '../../../support/temp';
import { choose, finish, windows } from './window';

describe('The files of an ACP session', () => {
  const { inTurn } = windows();

  async function withFile(text: string, options?: object) {
    const { w, session, turn } = await inTurn({}, options);
    const path = join(w.folder, 'a.txt');
    writeFileSync(path, text);
    const read = async (params: object = {}) => (await turn.request('fs/read_text_file', { path, ...params })).content;
    const write = (content: string, to = path) => turn.request('fs/write_text_file', { path: to, content });
    return {
      w,
      session,
      turn,
      path,
      read,
      write,
      type: (typed: string) => w.unsaved.set(path, typed),
      disk: () => readFileSync(path, 'utf8'),
    };
  }

  it('are read whole or by lines, and a missing one is an error', async () => {
    const { w, read } = await withFile('1\n2\n3');
    const parts = [{}, { line: 2 }, { limit: 1 }, { line: 2, limit: 1 }, { line: 9 }];
    assert.deepEqual(await Promise.all(parts.map(read)), ['1\n2\n3', '2\n3', '1\n', '2\n', '']);
    await assert.rejects(read({ path: join(w.folder, 'new/b.txt') }), { code: -32002, message: /No such file/ });
  });

  it('read as empty when missing for an agent that needs it, under whatever id it was added', async () => {
    const { w, turn } = await inTurn({ hello: { agentInfo: { name: 'gemini-cli', version: '1' } } });
    assert.deepEqual(await turn.request('fs/read_text_file', { path: join(w.folder, 'new.txt') }), { content: '' });
  });

  it('are created with their folders', async () => {
    const { w, write } = await withFile('');
    await write('new\r\n', join(w.folder, 'deep/er/b.txt'));
    assert.equal(readFileSync(join(w.folder, 'deep/er/b.txt'), 'utf8'), 'new\r\n');
  });

  it('keep their line endings', async () => {
    const { write, disk } = await withFile('a\r\nb\r\nc\r\n');
    await write('a\nB\nc\n');
    assert.equal(disk(), 'a\r\nB\r\nc\r\n');
    assert.equal(withEndingsOf('a\nb\n', 'a\r\nB\r\n'), 'a\nB\n');
    assert.equal(withEndingsOf('a\r\nb\nc\r\nd', 'new\na\nb\nc\nD'), 'new\r\na\r\nb\nc\r\nD');
  });

  it('come out unchanged from a write of the same lines, however their endings are mixed', () => {
    const texts = fc.string({ unit: fc.constantFrom('a', 'b', '\n', '\r\n') });
    fc.assert(
      fc.property(texts, (text) => withEndingsOf(text, text.replaceAll('\r\n', '\n')) === text),
      { seed: 1 },
    );
  });

  it('merge changes to different lines only', () => {
    assert.equal(merge('1\n2\n3\n', 'mine\n2\n3\n', '1\n2\ntheirs\n'), 'mine\n2\ntheirs\n');
    assert.equal(merge('1\n2\n3\n', '1\nmine\n3\n', '1\ntheirs\n3\n'), undefined);
    assert.equal(merge('1\n2\n3\n', 'mine\n2\n3\n', '1\ntheirs\n3\n'), undefined);
    assert.equal(merge('1\n2\n', '1\nmine\n2\n', '1\ntheirs\n2\n'), undefined);
    assert.equal(merge('1\n2\n3\n', 'both\n2\n3\n', 'both\n2\ntheirs'), 'both\n2\ntheirs');
    const alike = '}\n'.repeat(9000);
    const file = (first, last) => [first, alike, 'middle\n', alike, last].join('');
    assert.equal(merge(file('a\n', 'z\n'), file('mine\n', 'z\n'), file('a\n', 'theirs\n')), file('mine\n', 'theirs\n'));
  });

  it('are read with unsaved text, and keep what is typed after the read through later writes', async () => {
    const { read, write, type, disk } = await withFile('a\nb\n');
    type('a\nb\nfirst\n');
    assert.equal(await read(), 'a\nb\nfirst\n');
    type('a\nb\nfirst\nsecond\n');
    await write('A\nb\nfirst\n');
    await write('AA\nb\nfirst\n');
    assert.equal(disk(), 'AA\nb\nfirst\nsecond\n');
  });

  it('keep unsaved text that the agent never read', async () => {
    const { write, type, disk } = await withFile('a\nb\n');
    type('a\nb\ntyped\n');
    await write('A\nb\n');
    assert.equal(disk(), 'A\nb\ntyped\n');
  });

  it('are overwritten in a later turn, whatever was read before', async () => {
    const { w, session, turn, path, write, disk } = await withFile('old\n');
    await write('new\n');
    await finish(session, turn);
    writeFileSync(path, 'old\n');
    await w.turn(session, 'Do it again');
    await write('new\n');
    assert.equal(disk(), 'new\n');
  });

  it('are asked about when the user has changed the same lines', async () => {
    const { w, session, path, read, write, type, disk } = await withFile('a\n');
    await read();
    type('mine\n');
    const refused = assert.rejects(write('theirs\n'), { message: /the user has changed/ });
    const { tool, neverByRule } = await choose(session, 'Keep My Changes');
    await refused;
    assert.deepEqual([tool.content[0].oldText, tool.content[0].newText, neverByRule], ['mine\n', 'theirs\n', true]);
    assert.deepEqual([w.unsaved.get(path), disk()], ['mine\n', 'a\n']);
    await Promise.all([write('theirs\n'), choose(session, 'Overwrite My Changes')]);
    assert.equal(disk(), 'theirs\n');
  });

  it('are asked about when the agent has written the disk itself under unsaved text', async () => {
    const { session, write, type } = await withFile('theirs\n');
    type('old\ntyped\n');
    await Promise.all([assert.rejects(write('theirs\n')), choose(session, 'Keep My Changes')]);
  });

  it('need consent outside the session’s folders, links resolved', async () => {
    const outside = tempFolder({ 'notes.txt': 'private' });
    const second = tempFolder({ 'b.txt': 'second' });
    const { w, session, read, write } = await withFile('', { otherFolders: () => [second] });
    symlinkSync(outside, join(w.folder, 'door'));
    symlinkSync(join(outside, 'new.txt'), join(w.folder, 'dangling'));
    assert.equal(await read({ path: join(second, 'b.txt') }), 'second');

    const path = join(w.folder, 'door/notes.txt');
    const [, { title, neverByRule }] = await Promise.all([assert.rejects(read({ path })), choose(session, 'Reject')]);
    assert.deepEqual(
      [title, neverByRule],
      [`Read ${join(outside, 'notes.txt')}, outside this session’s folders`, true],
    );
    assert.equal((await Promise.all([read({ path }), choose(session, 'Allow')]))[0], 'private');
    assert.equal(await read({ path }), 'private');
    for (const target of [path, join(w.folder, 'dangling'), `${w.folder}-sibling/c.txt`]) {
      await Promise.all([assert.rejects(write('x', target)), choose(session, 'Reject')]);
    }
    assert.deepEqual([readFileSync(path, 'utf8'), existsSync(join(outside, 'new.txt'))], ['private', false]);
  });
});
