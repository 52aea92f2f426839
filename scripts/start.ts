// `npm start [folder]`: opens VS Code with the extension installed, in a profile of its own.
import { resolveCliPathFromVSCodeExecutablePath } from '@vscode/test-electron';
import spawn from 'cross-spawn';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { findProgram } from './find-program.mjs';
import { hasMicromamba, installCodeServer } from './install.mjs';
import { main } from './main';
import { codeServer, projectRoot, toolCache, vsixPath } from './paths.mjs';
import type { CommandLine } from './sandbox';
import { installDesktop } from './tools';
import { packageVsix } from './vsix';

const MAC_CODE = '/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code';
/** The browser keeps open editors by address, so the port stays the same while it is free. */
const USUAL_PORT = 8377;
const FIRST_SETTINGS = {
  'workbench.startupEditor': 'readme',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'security.workspace.trust.startupPrompt': 'always',
};

const profile = join(toolCache, 'profile');
const profileArgs = ['--user-data-dir', join(profile, 'data'), '--extensions-dir', join(profile, 'extensions')];

/** Writes a private file of the profile unless it is there, and returns its path. */
function keptFile(name: string, content: object): string {
  const path = join(profile, name);
  mkdirSync(join(path, '..'), { recursive: true });
  if (!existsSync(path)) writeFileSync(path, JSON.stringify(content, null, 2), { mode: 0o600 });
  return path;
}

function sampleFolder(): string {
  const folder = join(toolCache, 'sample');
  if (!existsSync(folder)) cpSync(join(projectRoot, 'scripts/sample'), folder, { recursive: true });
  return folder;
}

function editorEnvironment(): NodeJS.ProcessEnv {
  // In an editor's terminal, these would hand the command to that editor.
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(VSCODE|ELECTRON|npm)_/.test(name)));
}

function runEditor([command, ...args]: CommandLine, ...more: string[]): void {
  const { status, error } = spawn.sync(command, [...args, ...profileArgs, ...more], {
    stdio: 'inherit',
    env: editorEnvironment(),
  });
  if (status !== 0) throw new Error(`${command} failed: ${error?.message ?? `exit code ${status}`}`);
}

function installedDesktop(): string | undefined {
  const code = findProgram('code');
  // In a remote window's terminal, `code` only talks to that window.
  return code && !code.includes('remote-cli') ? code : [MAC_CODE].find(existsSync);
}

function openDesktop(code: string, folder: string): void {
  runEditor([code], '--install-extension', vsixPath, '--force');
  runEditor([code], '--new-window', folder);
}

async function freePort(wanted: number): Promise<number> {
  const probe = createServer().listen(wanted, '127.0.0.1');
  try {
    await once(probe, 'listening');
  } catch (error) {
    if (wanted === 0) throw error;
    return freePort(0);
  }
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

async function serve(folder: string): Promise<void> {
  installCodeServer();
  const config = keptFile('code-server.json', { auth: 'password', password: randomBytes(12).toString('hex') });
  const { password } = JSON.parse(readFileSync(config, 'utf8'));
  const args = [codeServer.script, '--config', config];
  runEditor([codeServer.node, ...args], '--install-extension', vsixPath, '--force');

  const address = `127.0.0.1:${await freePort(USUAL_PORT)}`;
  const quiet = ['--disable-telemetry', '--disable-update-check', '--ignore-last-opened'];
  const server = spawn(codeServer.node, [...args, ...profileArgs, ...quiet, '--bind-addr', address, folder], {
    // These two would win over the password that is printed.
    env: { ...editorEnvironment(), PASSWORD: undefined, HASHED_PASSWORD: undefined },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  createInterface({ input: server.stdout! }).on('line', (line) => {
    if (!line.includes('HTTP server listening')) return;
    console.log(`\nVS Code with Muster is at http://${address}/\nPassword: ${password}\nCtrl+C stops it.`);
  });
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => server.kill(signal));
  const [code] = await once(server, 'exit');
  process.exitCode = code ?? 0;
}

main(async () => {
  const given = process.argv[2];
  const folder = given ? resolve(process.env.INIT_CWD ?? '.', given) : sampleFolder();
  if (!existsSync(folder)) throw new Error(`There is no folder ${folder}.`);
  await packageVsix();
  keptFile('data/User/settings.json', FIRST_SETTINGS);

  const desktop = installedDesktop();
  if (desktop) return openDesktop(desktop, folder);
  if (existsSync(codeServer.script) || hasMicromamba()) return serve(folder);
  openDesktop(resolveCliPathFromVSCodeExecutablePath(await installDesktop()), folder);
});
