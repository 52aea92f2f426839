import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { glance } from '../../catalog/glance';
import { iconOf } from '../../catalog/icons';
import { NOT_INSTALLED, type Provider } from '../../catalog/provider';
import { rankProviders } from '../../catalog/ranking';
import type { Way } from '../../core/state';
import type { Editor } from '../editor';
import { plainRow } from '../messages';
import { noteUsed, recentProviders } from './recent';

type Item = vscode.QuickPickItem & { id?: string };

/** The rows are sent and drawn before the full look takes up this thread and starts a shell. */
const PAINT_MS = 100;

const CONFIGURE = { iconPath: new vscode.ThemeIcon('gear'), tooltip: 'Configure' };
const MANAGE: Item = { label: '$(extensions) Manage Providers…', alwaysShow: true };

const separator = (label: string): Item => ({ label, kind: vscode.QuickPickItemKind.Separator });

/** The icons are most of what a picker sends, so only those for the theme in use go along. */
async function themedIcon(provider: Provider): Promise<vscode.Uri> {
  const { Light, HighContrastLight } = vscode.ColorThemeKind;
  const { light, dark } = await iconOf(provider);
  return vscode.Uri.parse([Light, HighContrastLight].includes(vscode.window.activeColorTheme.kind) ? light : dark);
}

/**
 * Shows the rows at once, since asking the login shell can take seconds, and then corrects any wrong words.
 * The order holds until the next opening: a row that moved under the pointer would start the wrong agent.
 */
async function fill({ catalog, context }: Editor, way: Way, picker: vscode.QuickPick<Item>, isOpen: () => boolean) {
  const providers = (await catalog.providers()).filter(({ ways }) => ways[way]);
  const key = `providers.found.${way}`;
  // By id, and empty for one that could start.
  const remembered = new Map(context.globalState.get<[string, string][]>(key, []));
  const found = [...remembered].flatMap(([id, reason]) => (reason === NOT_INSTALLED ? [] : [id]));
  const [guessed, icons] = await Promise.all([
    glance(catalog, providers, process.env.PATH ?? '', found),
    Promise.all(providers.map(themedIcon)),
  ]);
  const { usable, absent } = rankProviders(providers, recentProviders(context), guessed);
  const show = (reasons: Map<string, string>) => {
    if (!isOpen()) return;
    const itemOf = (provider: Provider) =>
      plainRow<Item>({
        id: provider.id,
        label: provider.name,
        description: reasons.get(provider.id) || (provider.manifest.description ?? ''),
        iconPath: icons[providers.indexOf(provider)],
        buttons: [CONFIGURE],
      });
    // Where the user has moved to stays under their finger.
    const place = picker.items.indexOf(picker.activeItems[0]!);
    picker.items = [...usable.map(itemOf), separator('more agents'), ...absent.map(itemOf), separator(''), MANAGE];
    if (place > 0) picker.activeItems = [picker.items[place]!];
  };
  // The guess is mostly right, which saves drawing the rows again while the user may be clicking one.
  const first = new Map(
    providers.map(({ id }) => [id, guessed[id] ?? (found.includes(id) ? remembered.get(id)! : '')]),
  );
  show(first);
  await sleep(PAINT_MS);
  const look = async ({ id }: Provider): Promise<[string, string]> => [id, (await catalog.listedReason(id, way)) ?? ''];
  const reasons = await Promise.all(providers.map(look));
  if (reasons.some(([id, reason]) => reason !== first.get(id))) show(new Map(reasons));
  if (isOpen()) picker.busy = false;
  if (reasons.some(([id, reason]) => reason !== remembered.get(id))) await context.globalState.update(key, reasons);
}

/** Resolves to a provider's id. One that is not installed can be picked too: its session then says how to get it. */
export function pickProvider(editor: Editor, way: Way): Promise<string | undefined> {
  const picker = vscode.window.createQuickPick<Item>();
  picker.placeholder = way === 'terminal' ? 'Agent to open in a terminal' : 'Agent to chat with';
  picker.busy = true;
  picker.keepScrollPosition = true;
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
