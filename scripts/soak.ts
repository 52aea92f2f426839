// `npm run soak [-- mocha options]`: the fault suite with 200 seeds, in a network of its own.
import { spawnSync } from 'node:child_process';
import { main } from './main';
import { sandboxed } from './sandbox';
import { installWorkbench } from './tools';

main(async () => {
  installWorkbench();
  const mocha = ['node_modules/mocha/bin/mocha.js', 'test/faults/soak.ts', ...process.argv.slice(2)];
  const [command, ...args] = sandboxed([process.execPath, ...mocha]);
  process.exitCode = spawnSync(command, args, { stdio: 'inherit' }).status ?? 1;
});
