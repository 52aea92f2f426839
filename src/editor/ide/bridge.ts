import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Bridge } from '../../runtimes/cdp/bridge';
import type { Editor } from '../editor';

/** A status bar item is sent to the window on a timer of its own. */
const ITEM_SENT_MS = 20;

let bridge: Bridge | undefined;

/** Puts an empty item into the status bar, and gives its element's id: no other window's page holds it. */
async function markOwnWindow({ context }: Editor): Promise<string> {
  const item = vscode.window.createStatusBarItem(randomUUID(), vscode.StatusBarAlignment.Left, Number.MIN_SAFE_INTEGER);
  item.name = 'Muster: Window Mark';
  item.show();
  context.subscriptions.push(item);
  await sleep(ITEM_SENT_MS);
  await vscode.commands.executeCommand('noop'); // Answered by the window, after it has drawn the item.
  return `${context.extension.id}.${item.id}`;
}

export async function bridgeOf(editor: Editor): Promise<Bridge> {
  const { Bridge } = await editor.runtimes.cdp();
  let mark: Promise<string> | undefined;
  return (bridge ??= new Bridge({
    catalog: editor.catalog,
    ownMark: () => (mark ??= markOwnWindow(editor)),
    ports(id) {
      const ports = vscode.workspace.getConfiguration('muster.ide').get<Record<string, unknown>>('ports')?.[id];
      return ports === undefined ? undefined : [ports].flat().map(Number);
    },
  }));
}
