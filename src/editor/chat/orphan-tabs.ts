import * as vscode from 'vscode';
import type { Disposable } from '../../core/lifecycle';

/** VS Code hands over a restored tab within milliseconds of showing it. */
const REVIVAL_MS = 1000;

/**
 * When the extension host restarts, VS Code leaves its webview tabs open and hands them to nobody.
 * This reports each such tab as it comes to the front.
 */
export function watchForOrphanTabs(
  viewType: string,
  ownPanels: () => vscode.WebviewPanel[],
  found: (tab: vscode.Tab) => void,
): Disposable {
  const { tabGroups } = vscode.window;
  const tabs = () =>
    tabGroups.all
      .flatMap((group) => group.tabs)
      .filter(({ input }) => input instanceof vscode.TabInputWebview && input.viewType.endsWith(viewType));
  const isOwn = ({ group, label }: vscode.Tab) =>
    ownPanels().some((panel) => panel.visible && panel.viewColumn === group.viewColumn && panel.title === label);
  const unanswered = () => tabs().filter((tab) => tab.isActive && !isOwn(tab));

  let timer: NodeJS.Timeout | undefined;
  const look = () => {
    clearTimeout(timer);
    if (tabs().length > ownPanels().length) timer = setTimeout(() => unanswered().forEach(found), REVIVAL_MS);
  };
  const subscription = tabGroups.onDidChangeTabs(look);
  look();
  return {
    dispose() {
      clearTimeout(timer);
      subscription.dispose();
    },
  };
}
