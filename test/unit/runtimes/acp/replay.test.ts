import assert from 'node:assert/strict';
import { missingTurns } from '../../../../src/runtimes/acp/replay';

describe('The turns that a replay adds', () => {
  const added = (stored: string[], replayed: string[]) => {
    const replay = replayed.map((text, id) => ({ type: 'message', role: 'user', id: String(id), text }) as const);
    const items = stored.map((text) => ({ kind: 'user', text, at: 0 }) as const);
    return missingTurns(replay, items).map((event: any) => event.text);
  };

  for (const [name, stored, replayed, expected] of [
    ['all, with nothing stored', [], ['a', 'b'], ['a', 'b']],
    ['none, with all stored', ['a', 'b'], ['a', 'b'], []],
    ['a repeat of a stored prompt', ['yes', 'yes'], ['yes', 'yes', 'yes'], ['yes']],
    ['what follows a prompt that the agent has dropped', ['a', 'b', 'c'], ['a', 'c', 'd'], ['d']],
    ['what follows two prompts replayed as one', ['a', 'b', 'c'], ['a', 'b\n\nc', 'd'], ['d']],
    ['none for a preamble, context or other white space', ['fix  it\r\n'], ['Undone.\n\nfix it\n<context>'], []],
    ['none for a slash command that is replayed as its expansion', ['a', '/init'], ['a', 'Set it up'], []],
    ['none when the context of one prompt holds the next', ['look', 'yes'], ['look <yes>', 'yes'], []],
  ] as [string, string[], string[], string[]][]) {
    it(`are ${name}`, () => assert.deepEqual(added(stored, replayed), expected));
  }

  it('hold a prompt once and whole, however many chunks it came in', () => {
    let text = '';
    const chunks = Array.from({ length: 50_000 }, () => ({
      type: 'message',
      role: 'user',
      id: 'a',
      text: (text += 'word '),
    }));
    const reply = { type: 'text', role: 'agent', text: 'Read.' };
    assert.deepEqual(missingTurns([...chunks, reply], []), [chunks.at(-1), reply]);
  });
});
