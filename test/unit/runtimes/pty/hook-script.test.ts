import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { hookCommand } from '../../../../src/catalog/hooks/command';
import { hookScript } from '../../../../src/runtimes/pty/hook-script';
import { HookListener } from '../../../../src/runtimes/pty/listener';
import { tempFolder } from '../../../support/temp';

describe('The hook script', () => {
  for (const [through, test] of [
    ['curl', 'command -v curl'],
    ['bash', 'false'],
  ]) {
    it(`passes an event and its answer through ${through}, and succeeds in silence once Muster has gone`, async () => {
      const script = await hookScript(tempFolder());
      writeFileSync(script, readFileSync(script, 'utf8').replace('command -v curl', test));
      const address = await new HookListener(assert.ifError).add(async ({ source, event, payload }) => ({
        source,
        event,
        payload,
      }));
      const payload = { prompt: `é %s $(x) \\n ${'long '.repeat(50_000)}` };
      async function run() {
        const env = { MUSTER_HOOK: script, MUSTER_HOOK_URL: address.url, LANG: 'C.UTF-8' };
        const child = spawn('/bin/sh', ['-c', hookCommand('agent', 'Stop')], { env });
        child.stdin.on('error', () => {}).end(JSON.stringify(payload));
        return Promise.all([text(child.stdout), text(child.stderr), once(child, 'close').then(([code]) => code)]);
      }
      const answered = await run().finally(address.dispose);
      assert.deepEqual(answered, [JSON.stringify({ source: 'agent', event: 'Stop', payload }), '', 0]);
      assert.deepEqual(await run(), ['', '', 0]);
    });
  }
});
