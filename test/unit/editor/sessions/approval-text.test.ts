import assert from 'node:assert/strict';
import { permissionText } from '../../../../src/editor/sessions/approval-text';

const textOf = (title: string, tool: object = {}) => permissionText({ title, tool: { content: [], ...tool } } as any);

describe('The dialog of an approval', () => {
  it('has the command, the changed lines and the text of the call', () => {
    const diff = { kind: 'diff', path: 'a.txt', oldText: 'a\r\nb\r\n', newText: 'a\nB\n' };
    const tool = { command: 'make', input: '{}', content: [diff, { kind: 'text', text: 'Why' }] };
    assert.deepEqual(textOf('Edit', tool), { title: 'Edit', body: 'make\n\na.txt\n a\n-b\n+B\n\nWhy', cut: false });
  });

  it('has all of a command that comes only as a title, and a command once', () => {
    for (const command of [`echo ${'x'.repeat(300)}; rm -r build`, 'ls # list\nrm -r build']) {
      assert.equal(textOf(command).body, command);
      assert.equal(textOf(command, { command }).body, command);
    }
  });

  it('spells out what could disguise a command', () => {
    const { title, body } = textOf('a\u202e', { command: 'rm a\rls' });
    assert.deepEqual([title, body], ['a\\u{202e}', 'rm a\\u{d}ls']);
  });

  it('says when it shows only the start', () => {
    for (const command of ['x'.repeat(1e6), 'x\n'.repeat(40)]) assert.equal(textOf('Run', { command }).cut, true);
  });
});
