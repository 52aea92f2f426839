// Promises about all of Muster, which hold because only a few files can break them.
import assert from 'node:assert/strict';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { extensionRoot } from '../../support/built';

const filesWith = (pattern) =>
  globSync('{src,webview-ui}/**/*.{ts,tsx}', { cwd: extensionRoot })
    .filter((file) => pattern.test(readFileSync(join(extensionRoot, file), 'utf8')))
    .map((file) => file.replaceAll('\\', '/'))
    .sort();

describe('Muster’s source', () => {
  it('has no telemetry, and connects only to downloads, remote agents, IDEs, Ollama and its own servers', () => {
    assert.deepEqual(filesWith(/telemetry|sendBeacon/i), []);
    const connects =
      /(?<![\w.])fetch\(|new WebSocket\(|\b(connect|request|get)\b.* from 'node:(net|tls|https?)'|^import (?!type).*'chrome-remote-interface'/m;
    assert.deepEqual(filesWith(connects), [
      'src/catalog/hooks/plugins.ts',
      'src/runtimes/acp/remote.ts',
      'src/runtimes/cdp/debug-port.ts',
      'src/runtimes/ollama/server.ts',
      'src/system/download.ts',
      'webview-ui/dashboard/reconnecting-socket.ts',
      'webview-ui/dashboard/sign-in.ts',
    ]);
  });

  it('listens on loopback only', () => {
    assert.deepEqual(filesWith(/server\.listen\(/i), ['src/api/server.ts', 'src/runtimes/pty/listener.ts']);
    assert.deepEqual(filesWith(/server\.listen\((?!port, '127\.0\.0\.1'\))/i), []);
  });

  it('has Node run no shell line', () => {
    assert.deepEqual(filesWith(/\bshell: true|\bexec(Sync)?\b.* from 'node:child_process'|\.sendText\(/), []);
  });
});
