import { access } from 'node:fs/promises';
import { homedir } from 'node:os';
import { win32 } from 'node:path';
import { findExecutable } from '../system/executables';
import { expandHome } from '../system/paths';
import type { Lookup } from './resolver';

/** A Windows profile's folder need not bear its user's name, nor lie on C:. */
export const usualPlace = (pattern: string, home: string): string =>
  expandHome(pattern, home)
    .replace(/^[a-z]:[\\/]Users[\\/]\*/i, () => home)
    .replace('*', () => win32.basename(home));

/** An IDE's launcher on PATH, else the first of its usual places that exists. An override stands in for both. */
export async function locateIde({ provider, env, executable, platform }: Lookup): Promise<string | undefined> {
  const { cli, paths } = provider.manifest;
  const command = executable ?? cli;
  const launcher = command && (await findExecutable(expandHome(command), env));
  if (launcher || executable) return launcher;
  for (const pattern of paths?.[platform as keyof typeof paths] ?? []) {
    const path = usualPlace(pattern, env.USERPROFILE ?? homedir());
    if (!(await access(path).catch(() => 'missing'))) return path;
  }
  return undefined;
}
