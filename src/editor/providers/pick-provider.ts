import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { iconOf } from '../../catalog/icons';
import type { Provider } from '../../catalog/provider';
import { rankProviders, type Reasons } from '../../catalog/ranking';
import type { Way } from '../../core/state';
import type { Editor } from '../editor';
import { plain } from '../messages';
import { noteUsed, recentProviders } from './recent';

export const defaultProvider = (folder: string): string | undefined =>
  vscode.workspace.getConfiguration('muster', vscode.Uri.file(folder)).get<string>('defaultProvider') || undefined;

type Item = vscode.QuickPickItem & { id?: string };

/** VS Code sends a picker's items from a timer. They must be on their way before this thread gets busy looking. */
const PAINT_MS = 30;

const CONFIGURE = { iconPath: new vscode.ThemeIcon('gear'), tooltip: 'Configure' };
const MANAGE: Item = { label: '$(extensions) Manage Providers…', alwaysShow: true };

const separator = (label: string): Item => ({ label, kind: vscode.QuickPickItemKind.Separator });

async function itemOf(provider: Provider, reason?: string): Promise<Item> {
  const { light, dark } = await iconOf(provider);
  return {
    id: provider.id,
    label: plain(provider.name),
    description: plain(reason ?? provider.manifest.description ?? ''),
    iconPath: { light: vscode.Uri.parse(light), dark: vscode.Uri.parse(dark) },
    buttons: [CONFIGURE],
  };
}

/**
 * Shows at once what was found last time, since asking the login shell can take seconds, and then corrects the words.
 * The order holds until the next opening: a row that moved under the pointer would start the wrong agent.
 */
async function fill({ catalog, context }: Editor, way: Way, picker: vscode.QuickPick<Item>, isOpen: () => boolean) {
  const providers = (await catalog.providers()).filter(({ ways }) => ways[way]);
  const key = `providers.unavailable.${way}`;
  const remembered = context.globalState.get<Reasons>(key);
  const show = async (reasons: Reasons) => {
    const { usable, absent } = rankProviders(providers, recentProviders(context), remembered ?? reasons);
    const [first, second] = await Promise.all([
      Promise.all(usable.map((provider) => itemOf(provider, reasons[provider.id]))),
      Promise.all(absent.map((provider) => itemOf(provider, reasons[provider.id]))),
    ]);
    if (!isOpen()) return;
    // Where the user has moved to stays under their finger.
    const moved = picker.activeItems[0] !== picker.items[0] && picker.activeItems[0]?.id;
    picker.items = [...first, separator('more agents'), ...second, separator(''), MANAGE];
    if (moved) picker.activeItems = picker.items.filter(({ id }) => id === moved);
  };
  if (remembered) {
    await show(remembered);
    await sleep(PAINT_MS);
  }
  const reasons = await Promise.all(providers.map(async ({ id }) => [id, await catalog.whyUnavailable(id, way)]));
  const found: Reasons = Object.fromEntries(reasons);
  if (!remembered || providers.some(({ id }) => found[id] !== remembered[id])) {
    await Promise.all([show(found), context.globalState.update(key, found)]);
  }
  if (isOpen()) picker.busy = false;
}

/** Resolves to a provider's id. One that is not installed can be picked too: its session then says how to get it. */
export function pickProvider(editor: Editor, way: Way): Promise<string | undefined> {
  const picker = vscode.window.createQuickPick<Item>();
  picker.placeholder = way === 'terminal' ? 'Agent to open in a terminal' : 'Agent to chat with';
  picker.busy = true;
  let isOpen = true;
  const manage = (id?: string) => {
    picker.hide();
    void vscode.commands.executeCommand('muster.providers', id);
  };
  return new Promise<string | undefined>((resolve, reject) => {
    picker.onDidAccept(() => {
      const [item] = picker.selectedItems;
      if (item === MANAGE) manage();
      if (!item?.id) return;
      noteUsed(editor.context, item.id);
      resolve(item.id);
    });
    picker.onDidTriggerItemButton(({ item }) => manage(item.id));
    picker.onDidHide(() => resolve(undefined));
    picker.show();
    fill(editor, way, picker, () => isOpen).catch(reject);
  }).finally(() => {
    isOpen = false;
    picker.dispose();
  });
}
