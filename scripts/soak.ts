// `npm run soak [-- mocha options]`: the fault suite with 200 seeds, in a network of its own.
import { spawnSync } from 'node:child_process';
import { globSync } from 'node:fs';
import { main } from './main';
import { sandboxed } from './sandbox';
import { installWorkbench } from './tools';

main(async () => {
  installWorkbench();
  // A trial mostly waits, so the runtimes go side by side, however few cores there are.
  const files = globSync('test/faults/soak/*.ts').sort();
  const parallel = ['--parallel', `--jobs=${files.length}`];
  const mocha = ['node_modules/mocha/bin/mocha.js', ...parallel, ...files, ...process.argv.slice(2)];
  const [command, ...args] = sandboxed([process.execPath, ...mocha]);
  process.exitCode = spawnSync(command, args, { stdio: 'inherit' }).status ?? 1;
});
