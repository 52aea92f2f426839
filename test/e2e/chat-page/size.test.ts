import assert from 'node:assert/strict';
import { bundleChat } from './chat-page';

describe('the chat page', () => {
  it('loads under 250 KB of script at first', () => {
    const { outputs } = bundleChat().metafile;
    const size = (file) =>
      outputs[file].imports
        .filter(({ kind }) => kind === 'import-statement')
        .reduce((sum, { path }) => sum + size(path), outputs[file].bytes);
    assert.ok(size('page/main.js') < 250_000, `${size('page/main.js')} bytes`);
  });
});
