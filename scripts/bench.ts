// `npm run bench [name…] [-- --flag…]` runs each bench/<name>/run.ts in turn, handing it everything from the first flag on.
import { spawnSync } from 'node:child_process';
import { globSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { main } from './main';
import { sandboxed } from './sandbox';
import { installTestTools } from './tools';
import { packageVsix } from './vsix';

main(async () => {
  const args = process.argv.slice(2);
  const firstFlag = args.findIndex((arg) => arg.startsWith('-'));
  const flags = firstFlag < 0 ? [] : args.splice(firstFlag);
  const known = globSync('bench/*/run.ts').map((file) => basename(dirname(file)));
  const unknown = args.find((name) => !known.includes(name));
  if (unknown) throw new Error(`There is no benchmark "${unknown}". Choose from: ${known.sort().join(', ')}.`);

  installTestTools();
  await packageVsix();
  for (const name of args.length > 0 ? args : known.sort()) {
    console.log(`\n▶ ${name}`);
    const [command, ...rest] = sandboxed([process.execPath, ...process.execArgv, `bench/${name}/run.ts`, ...flags]);
    if (spawnSync(command, rest, { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
  }
});
