import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { hookCommand, SCRIPT_VARIABLE, URL_VARIABLE } from '../../src/catalog/hooks/command';
import { hookScript } from '../../src/runtimes/pty/hook-script';
import { HookListener } from '../../src/runtimes/pty/listener';
import { tempFolder } from '../../test/support/temp';
import { median, timed } from '../figures';

const RUNS = 100;
const PAYLOAD = JSON.stringify({ tool_name: 'Edit', tool_input: { new_string: 'x'.repeat(4000) } });

/** From starting the shell, as an agent does, to its exit. The cases take turns, so that they share the machine's noise. */
export async function measureHook(): Promise<void> {
  let heard = 0;
  const address = await new HookListener(console.error).add(async () => void heard++);
  const script = await hookScript(tempFolder());
  const withoutCurl = `${script}.bash`;
  writeFileSync(withoutCurl, readFileSync(script, 'utf8').replace('command -v curl', 'false'));
  const inside = (file: string) => ({
    [SCRIPT_VARIABLE]: file,
    [URL_VARIABLE]: address.url,
  });
  const command = hookCommand('bench', 'PreToolUse');
  const cases = [
    { name: 'an empty shell', command: 'exit 0', env: {} },
    { name: 'outside Muster', command, env: {} },
    { name: 'in Muster', command, env: inside(script) },
    { name: 'in Muster, no curl', command, env: inside(withoutCurl) },
  ].map((it) => ({ ...it, times: [] as number[] }));
  for (let run = 0; run < RUNS; run++) {
    for (const { command, env, times } of cases) {
      const hook = () => {
        const child = spawn('/bin/sh', ['-c', command], { env });
        child.stdin.on('error', () => {}).end(PAYLOAD);
        return once(child, 'close');
      };
      times.push(await timed(hook));
    }
  }
  address.dispose();
  if (heard !== 2 * RUNS) throw new Error(`${heard} of ${2 * RUNS} events arrived.`);
  const p95 = (times: number[]) => times.toSorted((a, b) => a - b)[Math.floor(RUNS * 0.95)]!;
  console.table(
    cases.map(({ name, times }) => ({
      hook: name,
      'median ms': +median(times).toFixed(1),
      '95% ms': +p95(times).toFixed(1),
    })),
  );
}
