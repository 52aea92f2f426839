import { access } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { findExecutable } from '../system/executables';
import { expandHome } from '../system/paths';
import type { Lookup } from './resolver';

/** An IDE's launcher on PATH, else the first of its usual places that exists. An override stands in for both. */
export async function locateIde({ provider, env, executable, platform }: Lookup): Promise<string | undefined> {
  const { cli, paths } = provider.manifest;
  const command = executable ?? cli;
  const launcher = command && (await findExecutable(expandHome(command), env));
  if (launcher || executable) return launcher;
  for (const pattern of paths?.[platform as keyof typeof paths] ?? []) {
    const path = expandHome(pattern).replace('*', () => env.USERNAME ?? userInfo().username);
    if (!(await access(path).catch(() => 'missing'))) return path;
  }
  return undefined;
}
