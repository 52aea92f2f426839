// Not the `shell-env` package: that has no time limit, and cuts a value at its first line break.
import { homedir, userInfo } from 'node:os';
import { basename, delimiter } from 'node:path';
import { powerShell, type Env } from './env';
import { isMark, runProcess } from './processes';

/** As long as VS Code itself waits for a shell's start-up files. */
const SHELL_TIMEOUT_MS = 10_000;
/** Start-up files print things too. */
const FENCE = '__MUSTER_ENV__';

/** What belongs to the extension host or to the probing shell, and would mislead another program. */
const isOwn = (name: string) =>
  isMark(name) || /^(ELECTRON_RUN_AS_NODE|VSCODE_RESOLVING_ENVIRONMENT|PWD|OLDPWD|SHLVL|_)$/.test(name);

/** Windows ignores the case of names, but a copy of its environment would not. */
const copyOf = (env: Env, platform: NodeJS.Platform): Record<string, string> =>
  Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      value === undefined || isOwn(name) ? [] : [[platform === 'win32' ? name.toUpperCase() : name, value]],
    ),
  );

async function askShell(env: Env): Promise<Env> {
  const shell = env.SHELL || userInfo().shell || '/bin/sh';
  // The C shells take -l only on its own, and PowerShell only first.
  const flags = /^t?csh$/.test(basename(shell)) ? ['-i', '-c'] : ['-l', '-i', '-c'];
  // Every shell reads this alike, and NixOS has no other program at a fixed path.
  const fence = `/bin/sh -c 'echo ${FENCE}'`;
  const { stdout } = await runProcess(shell, [...flags, `${fence}; /usr/bin/env -0; ${fence}`], {
    cwd: env.HOME ?? homedir(),
    // Start-up files already test this variable to skip their slow and interactive parts.
    env: { ...env, VSCODE_RESOLVING_ENVIRONMENT: '1' },
    timeoutMs: SHELL_TIMEOUT_MS,
  });
  const entries = stdout.split(`${FENCE}\n`)[1]?.split('\0') ?? [];
  return Object.fromEntries(entries.filter(Boolean).map((entry) => entry.split(/=(.*)/s, 2)));
}

/** `base` with what the user's shell start-up files add. A shell that fails or hangs adds nothing. */
export async function readLoginEnv(base: Env, platform = process.platform): Promise<Record<string, string>> {
  const own = copyOf(base, platform);
  if (platform === 'win32') return own;
  const login = copyOf(await askShell(own).catch(() => ({})), platform);
  const [ownPath, loginPath] = [own.PATH?.split(delimiter) ?? [], login.PATH?.split(delimiter) ?? []];
  // Some profiles reset PATH. What the editor was started with, such as an activated environment, stays in front.
  const path = [...ownPath.filter((folder) => !loginPath.includes(folder)), ...loginPath];
  return { ...own, ...login, PATH: path.join(delimiter) };
}

const SAVED_PATH = `[Console]::OutputEncoding = [Text.UTF8Encoding]::new(); 'Machine', 'User' | ForEach-Object { [Environment]::GetEnvironmentVariable('Path', $_) }`;

/** `env` with the folders of `saved`, the machine's and the user's PATH on a line each, that it lacks. */
export function withSavedPath(env: Record<string, string>, saved: string): Record<string, string> {
  const folders = [env.PATH ?? '', ...saved.split(/\r?\n/)].flatMap((list) => list.split(';')).filter(Boolean);
  return { ...env, PATH: [...new Set(folders)].join(';') };
}

/** A Windows installer adds its folder to the PATH in the registry, which a running editor never sees. */
async function withInstalled(env: Record<string, string>): Promise<Record<string, string>> {
  const { command, args } = powerShell(SAVED_PATH, env);
  const asked = await runProcess(command, args, { env, timeoutMs: SHELL_TIMEOUT_MS }).catch(() => undefined);
  return withSavedPath(env, asked?.stdout ?? '');
}

let cached: Promise<Record<string, string>> | undefined;

/** The environment that a new terminal would have. The shell is asked once, and again with `refresh`. */
export function loginEnv({ refresh = false } = {}): Promise<Record<string, string>> {
  if (refresh || !cached) cached = readLoginEnv(process.env);
  if (refresh && process.platform === 'win32') cached = cached.then(withInstalled);
  return cached;
}
