import { fileURLToPath } from 'node:url';
import type { ToolCall } from '../../core/items';
import { expandHome } from '../../system/paths';
import { pathFrom } from '../../system/real-path';

export const absolutePath = (cwd: string, path: string): string =>
  path.startsWith('file://') ? fileURLToPath(path) : pathFrom(cwd, expandHome(path));

/** The files that a call names, as absolute paths whose links are still to be followed. */
export function pathsOf({ locations, content }: ToolCall, cwd: string): string[] {
  const named = [...locations, ...content.filter((part) => part.kind === 'diff')];
  return [...new Set(named.map(({ path }) => absolutePath(cwd, path)))];
}
