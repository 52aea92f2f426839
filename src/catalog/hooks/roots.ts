import { homedir } from 'node:os';
import { posix, win32 } from 'node:path';
import { variableIn } from '../../system/env';
import type { ConfigRootSpec } from '../terminal-schema';

/** The folders in which an agent that gets `env` looks for its config, the main one first. */
export function configRoots(spec: ConfigRootSpec, env: Record<string, string>, platform = process.platform): string[] {
  const windows = platform === 'win32';
  const path = windows ? win32 : posix;
  const variable = (name: string) => variableIn(env, name, platform);
  const home = variable(windows ? 'USERPROFILE' : 'HOME') || homedir();
  const fromHome = (folder: string) => path.resolve(home, folder.replace(/^~(?=$|[\\/])/, '.'));
  const under = (name?: string, inner = '') => {
    const value = name && variable(name);
    return value ? path.join(fromHome(value), inner) : undefined;
  };
  const main =
    under(spec.env, spec.envAppend) ??
    under(spec.thenEnv?.name, spec.thenEnv?.append) ??
    under(spec.xdgName && (windows ? 'APPDATA' : 'XDG_CONFIG_HOME'), spec.xdgName) ??
    fromHome(spec.default);
  return [...new Set([main, ...(spec.alsoWrite ?? []).map(fromHome)])];
}
