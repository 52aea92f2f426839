// The installers behind the set-up. Plain JavaScript with no dependencies, for Node 20.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from './find-program.mjs';
import { codeServer, codeServerPrefix } from './paths.mjs';

/**
 * Shows a command, runs it, and throws if it fails.
 * @param {string} command @param {string[]} args @param {import('node:child_process').SpawnSyncOptions} options
 */
export function run(command, args, options = {}) {
  console.log(`$ ${command} ${args.join(' ')}`);
  const { status, error } = spawnSync(command, args, { stdio: 'inherit', ...options });
  if (status !== 0) throw new Error(`${command} failed: ${error?.message ?? `exit code ${status}`}`);
}

/** @param {string} cwd @param {string[]} args */
export function npm(cwd, ...args) {
  const quiet = ['--no-audit', '--no-fund', '--loglevel=error'];
  run('npm', [...args, '--prefix=.', ...quiet], { cwd, shell: process.platform === 'win32' });
}

/** @param {string} path @returns {Record<string, { version: string, optional?: boolean }>} */
const lockedPackages = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).packages : {});

/**
 * Whether `folder/node_modules` holds what the lock file names, going by the record that npm writes last.
 * @param {string} folder @param {string} lockFile
 */
export function packagesAreCurrent(folder, lockFile = join(folder, 'package-lock.json')) {
  const installed = lockedPackages(join(folder, 'node_modules/.package-lock.json'));
  return Object.entries(lockedPackages(lockFile)).every(([path, { version, optional }]) =>
    installed[path] ? installed[path].version === version : path === '' || optional,
  );
}

/** conda-forge builds none of these tools for Windows. */
export const hasMicromamba = () => process.platform !== 'win32' && Boolean(findProgram('micromamba'));

/**
 * Installs a conda-forge package into a prefix of its own, unless `file` shows that it is there.
 * @param {string} prefix @param {string} spec @param {string} file
 */
export function fromCondaForge(prefix, spec, file) {
  if (existsSync(file)) return;
  if (!hasMicromamba()) {
    throw new Error(`${spec} comes from conda-forge, which needs Linux or macOS with micromamba on PATH.`);
  }
  const remove = () => rmSync(prefix, { recursive: true, force: true });
  try {
    remove();
    run('micromamba', ['create', '--yes', '--quiet', '-p', prefix, '--override-channels', '-c', 'conda-forge', spec]);
  } catch (error) {
    remove();
    throw error;
  }
}

/** Brings Node 22 with it. */
export const installCodeServer = () => fromCondaForge(codeServerPrefix, 'code-server=4.114', codeServer.script);
