import type { ExtensionContext } from 'vscode';

const KEY = 'providers.recent';
/** More agents than anyone alternates between. */
const REMEMBERED = 8;

/** Ids, the last used first. */
export const recentProviders = ({ globalState }: ExtensionContext): string[] => globalState.get(KEY, []);

export function noteUsed(context: ExtensionContext, id: string): void {
  const recent = recentProviders(context);
  if (recent[0] === id) return;
  void context.globalState.update(KEY, [id, ...recent.filter((other) => other !== id)].slice(0, REMEMBERED));
}
