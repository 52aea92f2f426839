// The real catalog with the built-in providers, on a machine that has only what the test gives it.
import { join } from 'node:path';
import { Catalog } from '../../src/catalog/catalog';
import type { Job } from '../../src/catalog/install/job';
import type { CatalogSettings, Env, Program } from '../../src/catalog/provider';
import type { Way } from '../../src/core/state';
import { readLoginEnv } from '../../src/system/login-env';
import { useWatchdog } from '../../src/system/processes';
import { builtEntry, extensionRoot } from './built';
import { isolatedEnvironment, type Programs } from './environment';
import { tempFolder, writeFiles, type Files } from './temp';

export interface MachineOptions {
  /** Written into the home folder. `bin/` is on PATH, and `.muster/providers/` is the user's tier. */
  files?: Files;
  programs?: Programs;
  env?: Env;
  settings?: CatalogSettings;
  /** By provider. */
  secrets?: Record<string, Env>;
  platform?: NodeJS.Platform;
  home?: string;
  /** Asks a real login shell, which reads the home folder's `.bashrc`. */
  shell?: boolean;
}

const open: Catalog[] = [];

export const closeCatalogs = () => open.splice(0).forEach((catalog) => catalog.dispose());

export function machine(options: MachineOptions = {}) {
  useWatchdog(builtEntry('watchdog'));
  const { home = tempFolder(), settings = {}, secrets = {}, platform } = options;
  const env = { ...isolatedEnvironment(home, options.programs), ...options.env };
  writeFiles(home, options.files ?? {});
  const warnings: string[] = [];
  const warn = (line: string) => void warnings.push(line);
  const catalog = new Catalog({
    extensionRoot,
    home: join(home, '.muster'),
    log: { trace() {}, info() {}, warn, error: warn },
    settings: () => settings,
    secrets: async (id) => secrets[id] ?? {},
    env: async () => (options.shell ? readLoginEnv(env) : env),
    platform,
  });
  open.push(catalog);
  const launch = (id: string, way: Way = 'chat') => catalog.launch(id, way) as Promise<Program & { meta?: object }>;
  return { catalog, home, env, settings, warnings, launch };
}

/** The files of a folder in the user's tier. */
export const userProvider = (type: string, fields: object = {}): Files => ({
  [`.muster/providers/${type}/provider.json`]: {
    type,
    name: type,
    category: 'acp',
    spawn: { command: type },
    ...fields,
  },
});

export const script = (body = '') => `#!/bin/sh\n${body}\n`;

export function job(onReport?: (message: string) => void) {
  const controller = new AbortController();
  const reports: string[] = [];
  const report: Job['report'] = (message) => {
    reports.push(message);
    onReport?.(message);
  };
  return { signal: controller.signal, report, reports, cancel: () => controller.abort() };
}
