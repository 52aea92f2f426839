import { parse } from 'shell-quote';
import * as vscode from 'vscode';
import { scaffold, scaffoldRequest, whyTaken, type ScaffoldRequest } from '../../catalog/scaffold';
import type { Editor } from '../editor';
import { plain } from '../messages';

const TITLE = 'New Provider';

const CATEGORIES = [
  {
    category: 'acp',
    label: '$(comment-discussion) ACP agent',
    detail: 'A program that speaks the Agent Client Protocol',
  },
  { category: 'cli', label: '$(terminal) Terminal agent', detail: 'A program with a terminal UI' },
  { category: 'ide', label: '$(window) IDE', detail: 'An Electron app with a chat of its own' },
  { category: 'extension', label: '$(extensions) Extension', detail: 'A chat in a webview of another IDE' },
] as const;

const required = (value: string) => (value.trim() ? undefined : 'This is required.');

const ask = (prompt: string, options: vscode.InputBoxOptions) =>
  vscode.window.showInputBox({ title: TITLE, prompt, ignoreFocusOut: true, validateInput: required, ...options });

/** Resolves to undefined if the user gives up. */
async function askDetails(
  category: ScaffoldRequest['category'],
  type: string,
): Promise<Partial<ScaffoldRequest> | undefined> {
  if (category === 'extension') {
    const extensionId = await ask("The extension's id", { placeHolder: 'publisher.name' });
    return extensionId ? { extensionId } : undefined;
  }
  if (category === 'ide') {
    const cli = await ask('The command that starts the IDE', { value: type });
    return cli ? { cli } : undefined;
  }
  const line = await ask('The command that starts the agent, with its arguments', {
    value: category === 'acp' ? `${type} --acp` : type,
  });
  // A backslash is part of a Windows path, and no shell ever sees this line.
  const [binary, ...args] = parse(line?.replaceAll('\\', '\\\\') ?? '', (name) => `$${name}`).map((word) =>
    typeof word === 'string' ? word : 'pattern' in word ? word.pattern : 'op' in word ? word.op : `#${word.comment}`,
  );
  return binary ? { binary, args } : undefined;
}

export async function newProvider({ catalog }: Editor): Promise<void> {
  const kind = await vscode.window.showQuickPick(CATEGORIES, { title: TITLE, placeHolder: 'What does it connect to?' });
  const name = kind && (await ask('The name to show', { placeHolder: 'My Agent' }));
  if (!kind || !name) return;
  const type = await ask('Its id, for settings and its folder', {
    value: name
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.join('-'),
    validateInput: (value) =>
      scaffoldRequest.shape.type.safeParse(value).error?.issues[0]?.message ?? whyTaken(catalog, value),
  });
  const details = type && (await askDetails(kind.category, type));
  if (!details) return;
  const { files } = await scaffold(catalog, { type, name, category: kind.category, ...details });
  for (const file of files.toReversed())
    await vscode.window.showTextDocument(vscode.Uri.file(file), { preview: false });
  if (kind.category !== 'ide' && kind.category !== 'extension') return;
  const next = plain(`The wizard in the provider console finds the selectors for ${name}.`);
  void vscode.window
    .showInformationMessage(next, 'Open Provider Console')
    .then((opens) => opens && vscode.commands.executeCommand('muster.providerConsole'));
}
