// The server half of a test's VS Code.
import { execFile, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { codeServer, codeServerRoot, projectRoot } from '../../scripts/paths.mjs';
import { killTree } from './processes';
import { removeFolder, tempFolder } from './temp';
import { until } from './until';

const BUILT_IN = join(codeServerRoot, 'lib/vscode/extensions');
/** Themes, icons and a few grammars: they run no code. The rest cost seconds at every start. */
const BASIC_BUILT_INS = ['theme-defaults', 'theme-seti', 'javascript', 'typescript-basics', 'json', 'markdown-basics'];
const INSTALLED = join(projectRoot, '.vscode-test/installed');

/** Has VS Code install the VSIX, once for each content, and returns the extension's folder. */
async function installed(vsix: string): Promise<string> {
  if (!existsSync(vsix)) throw new Error(`There is no ${vsix}. Run "npm run package" first.`);
  const versions = join(INSTALLED, basename(vsix));
  const folder = join(versions, createHash('sha1').update(readFileSync(vsix)).digest('hex'));
  if (!existsSync(folder)) {
    removeFolder(versions);
    const [home, staging] = [tempFolder(), join(versions, 'staging')];
    const args = [codeServer.script, '--extensions-dir', staging, '--install-extension', vsix];
    await promisify(execFile)(codeServer.node, args, { env: { HOME: home } });
    rmSync(join(staging, 'extensions.json'));
    renameSync(staging, folder);
  }
  return folder;
}

/** Puts VSIX files and unpacked extensions into a profile. */
export async function installExtensions(profile: string, extensions: string[]): Promise<void> {
  const target = join(profile, 'extensions');
  removeFolder(target);
  for (const [index, path] of extensions.entries()) {
    if (path.endsWith('.vsix')) cpSync(await installed(path), target, { recursive: true });
    else cpSync(path, join(target, `unpacked-${index}`), { recursive: true });
  }
}

function linkBuiltIns(profile: string, names: string[] | 'all'): string {
  if (names === 'all') return BUILT_IN;
  const folder = join(profile, 'built-in');
  removeFolder(folder);
  mkdirSync(folder);
  for (const name of new Set([...BASIC_BUILT_INS, ...names])) {
    if (!readdirSync(BUILT_IN).includes(name)) throw new Error(`VS Code has no built-in extension "${name}".`);
    symlinkSync(join(BUILT_IN, name), join(folder, name));
  }
  return folder;
}

export interface Server {
  pid: number;
  port: number;
  stop(): Promise<void>;
}

export async function startServer(
  profile: string,
  options: {
    env: Record<string, string>;
    builtIns: string[] | 'all';
    port: number;
    workspaceTrust: boolean;
    proxy?: boolean;
  },
): Promise<Server> {
  const args = [
    codeServer.script,
    ...['--user-data-dir', join(profile, 'data'), '--extensions-dir', join(profile, 'extensions')],
    ...['--builtin-extensions-dir', linkBuiltIns(profile, options.builtIns)],
    ...['--auth', 'none', '--bind-addr', `127.0.0.1:${options.port}`],
    ...['--disable-telemetry', '--disable-update-check'],
    ...(options.proxy ? [] : ['--disable-proxy']),
    ...(options.workspaceTrust ? [] : ['--disable-workspace-trust']),
  ];
  const child = spawn(codeServer.node, args, { env: options.env, stdio: ['ignore', 'pipe', 'pipe'] });
  await once(child, 'spawn').catch(() => {
    throw new Error(`code-server is not installed. Run "npm run setup".`);
  });
  const pid = child.pid!;
  const exited = once(child, 'exit');
  const kill = () => killTree(pid);
  process.once('exit', kill);
  child.once('exit', () => process.off('exit', kill));

  let log = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (log += text));
  const [, port] = await until('code-server to listen', () => {
    if (child.exitCode !== null) throw new Error(`code-server exited:\n${log}`);
    return /listening on http:\/\/127\.0\.0\.1:(\d+)/.exec(log);
  });
  return {
    pid,
    port: Number(port),
    async stop() {
      if (child.exitCode === null && child.signalCode === null) kill();
      await exited;
    },
  };
}
