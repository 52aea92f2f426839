// Not the `which` package: on Windows that looks in the current folder first.
import { access, constants, lstat, open, stat } from 'node:fs/promises';
import { posix, win32 } from 'node:path';
import { variableIn, type Env } from './env';

const DEFAULT_PATHEXT = '.COM;.EXE;.BAT;.CMD';
/** The kernel reads no more of a first line. */
const SHEBANG_BYTES = 256;

/** The files that a command could mean, best first. The current folder is never searched: it is a repository's. */
export function candidatesFor(command: string, env: Env, platform = process.platform): string[] {
  const windows = platform === 'win32';
  const path = windows ? win32 : posix;
  const variable = (name: string) => variableIn(env, name, platform);
  const folders = (variable('PATH') ?? '').split(path.delimiter).map((folder) => folder.replace(/^"(.*)"$/, '$1'));
  const isBare = path.basename(command) === command;
  const files = (isBare ? folders.map((folder) => path.join(folder, command)) : [command]).filter(path.isAbsolute);
  if (!windows) return files;
  // npm puts a shell script with no extension beside each `.cmd`, and Windows cannot run that.
  const extensions = (variable('PATHEXT') ?? DEFAULT_PATHEXT).toLowerCase().split(';').filter(Boolean);
  if (extensions.includes(path.extname(command).toLowerCase())) return files;
  return files.flatMap((file) => extensions.map((extension) => file + extension));
}

/** A Windows app alias, such as winget.exe, runs although `stat` cannot follow it. */
const isExecutable = (file: string) =>
  access(file, constants.X_OK)
    .then(() =>
      stat(file).then(
        (stats) => stats.isFile(),
        () => lstat(file).then(Boolean),
      ),
    )
    .catch(() => false);

/** The full path of a program, given its name or its absolute path. */
export async function findExecutable(nameOrPath: string, env: Env): Promise<string | undefined> {
  const candidates = candidatesFor(nameOrPath, env);
  const usable = await Promise.all(candidates.map(isExecutable));
  return candidates[usable.indexOf(true)];
}

/** The program that a script's first line asks for, such as `node`, if that cannot be found. */
export async function missingInterpreter(file: string, env: Env): Promise<string | undefined> {
  if (process.platform === 'win32') return undefined;
  const handle = await open(file).catch(() => undefined);
  if (!handle) return undefined;
  const { buffer, bytesRead } = await handle.read(Buffer.alloc(SHEBANG_BYTES)).finally(() => handle.close());
  const [program, ...args] = /^#!\s*(.*)/.exec(buffer.toString('utf8', 0, bytesRead))?.[1]?.split(/\s+/) ?? [];
  const interpreter = program?.endsWith('/env') ? args.find((arg) => !/^-|=/.test(arg)) : program;
  return interpreter && !(await findExecutable(interpreter, env)) ? interpreter : undefined;
}
