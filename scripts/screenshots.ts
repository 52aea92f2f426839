// `npm run screenshots` remakes the pictures in docs/images from the packaged extension in a real VS Code.
import { spawnSync } from 'node:child_process';
import { main } from './main';
import { sandboxed } from './sandbox';
import { installTestTools } from './tools';
import { packageVsix } from './vsix';

main(async () => {
  installTestTools();
  await packageVsix();
  const [command, ...args] = sandboxed([process.execPath, ...process.execArgv, 'scripts/screenshot-scenes.ts']);
  process.exitCode = spawnSync(command, args, { stdio: 'inherit' }).status ?? 1;
});
