// run-in <folder> <program> [arguments]: for a caller that can name a program but not its folder, as ACP's MCP servers.
import spawn from 'cross-spawn';

const [cwd, command = '', ...args] = process.argv.slice(2);
const child = spawn(command, args, {
  cwd,
  env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined },
  stdio: 'inherit',
  windowsHide: true,
});
child.on('error', (error) => {
  process.stderr.write(`${command} could not be started in ${cwd}: ${error.message}\n`);
  process.exitCode = 1;
});
child.on('exit', (code) => (process.exitCode = code ?? 1));
for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => child.kill(signal));
