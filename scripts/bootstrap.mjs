// `node scripts/bootstrap.mjs <name> [args]` runs scripts/<name>.ts on a machine that may have only Node 20 and npm.
import { spawn } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { hasMicromamba, installCodeServer, npm, packagesAreCurrent } from './install.mjs';
import { codeServer, projectRoot, toolCache } from './paths.mjs';

/** The first Node whose `node:sqlite` has full-text search. */
const OLDEST_NODE = '22.16.0';

function installPackages() {
  // `npm ci` would empty the folder that a link leads to, which other checkouts share.
  const isLink = lstatSync(join(projectRoot, 'node_modules'), { throwIfNoEntry: false })?.isSymbolicLink();
  if (!isLink && !packagesAreCurrent(projectRoot)) npm(projectRoot, 'ci', '--ignore-scripts', '--include=dev');
}

function recentNode() {
  if (process.versions.node.localeCompare(OLDEST_NODE, 'en', { numeric: true }) >= 0) return process.execPath;
  if (existsSync(codeServer.node) || hasMicromamba()) {
    installCodeServer();
    return codeServer.node;
  }
  const prefix = join(toolCache, 'node');
  const node = join(prefix, 'node_modules/node/bin', process.platform === 'win32' ? 'node.exe' : 'node');
  if (!existsSync(node)) {
    mkdirSync(prefix, { recursive: true });
    npm(prefix, 'install', 'node@22');
  }
  return node;
}

try {
  const [name, ...args] = process.argv.slice(2);
  installPackages();
  const options = ['--import=tsx', '--disable-warning=ExperimentalWarning'];
  const child = spawn(recentNode(), [...options, `scripts/${name}.ts`, ...args], {
    cwd: projectRoot,
    stdio: 'inherit',
  });
  process.on('SIGINT', () => child.kill('SIGINT')).on('SIGTERM', () => child.kill('SIGTERM'));
  child.on('exit', (code) => process.exit(code ?? 1));
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exit(1);
}
