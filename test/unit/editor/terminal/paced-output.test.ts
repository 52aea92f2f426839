import assert from 'node:assert/strict';
import { Terminal } from '@xterm/headless';
import { PacedOutput } from '../../../../src/editor/terminal/paced-output';

describe('Paced terminal output', () => {
  it('waits for a real terminal, draws the same, and passes on the program’s own answers', async () => {
    const terminal = new Terminal({ allowProposedApi: true, scrollback: 50_000 });
    const output = new PacedOutput((data) => terminal.write(data));
    let input = '';
    terminal.onData((data) => (input += output.filter(data)));
    const text = `${'\x1b[31mred\x1b[0m\r\n'.repeat(30_000)}\x1b[5n`;
    let waits = 0;
    // An odd size cuts through escape sequences.
    for (let at = 0; at < text.length; at += 4099) await output.write(text.slice(at, at + 4099))?.then(() => waits++);
    await new Promise((resolve) => terminal.write('', resolve));
    const lines = new Set(
      Array.from({ length: 30_000 }, (_, y) => terminal.buffer.active.getLine(y).translateToString(true)),
    );
    assert.deepEqual([[...lines], input, waits], [['red'], '\x1b[0n', 3]);
  });
});
