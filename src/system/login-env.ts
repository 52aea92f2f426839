import { homedir, userInfo } from 'node:os';
import { basename, delimiter } from 'node:path';
import { isMark, runProcess, type Env } from './processes';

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
  // The C shells take -l only on its own.
  const flags = /^t?csh$/.test(basename(shell)) ? ['-i', '-c'] : ['-i', '-l', '-c'];
  const { stdout } = await runProcess(shell, [...flags, `/bin/echo ${FENCE}; /usr/bin/env -0; /bin/echo ${FENCE}`], {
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

let cached: Promise<Record<string, string>> | undefined;

/** The environment that a new terminal would have. The shell is asked once, and again with `refresh`. */
export function loginEnv({ refresh = false } = {}): Promise<Record<string, string>> {
  if (refresh || !cached) cached = readLoginEnv(process.env);
  return cached;
}
