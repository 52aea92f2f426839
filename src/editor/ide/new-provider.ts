import { parse } from 'shell-quote';
import * as vscode from 'vscode';
import { scaffold, scaffoldRequest, whyTaken, type ScaffoldRequest } from '../../catalog/scaffold';
import type { Editor } from '../editor';
import { askText, notify, pick, type TextQuestion } from '../messages';

const TITLE = 'New Provider';

const CATEGORIES = [
  {
    category: 'acp',
    label: 'ACP agent',
    iconPath: new vscode.ThemeIcon('comment-discussion'),
    detail: 'A program that speaks the Agent Client Protocol',
  },
  {
    category: 'cli',
    label: 'Terminal agent',
    iconPath: new vscode.ThemeIcon('terminal'),
    detail: 'A program with a terminal UI',
  },
  {
    category: 'ide',
    label: 'IDE',
    iconPath: new vscode.ThemeIcon('window'),
    detail: 'An Electron app with a chat of its own',
  },
  {
    category: 'extension',
    label: 'Extension',
    iconPath: new vscode.ThemeIcon('extensions'),
    detail: 'A chat in a webview of another IDE',
  },
] as const;

const required = (value: string) => (value.trim() ? undefined : 'This is required.');

const askFor = (prompt: string, options: TextQuestion) =>
  askText({ title: TITLE, prompt, ignoreFocusOut: true, validate: required, ...options });

/** Resolves to undefined if the user gives up. */
async function askDetails(
  category: ScaffoldRequest['category'],
  type: string,
): Promise<Partial<ScaffoldRequest> | undefined> {
  if (category === 'extension') {
    const extensionId = await askFor("The extension's id", { placeHolder: 'publisher.name' });
    return extensionId ? { extensionId } : undefined;
  }
  if (category === 'ide') {
    const cli = await askFor('The command that starts the IDE', { value: type });
    return cli ? { cli } : undefined;
  }
  const line = await askFor('The command that starts the agent, with its arguments', {
    value: category === 'acp' ? `${type} --acp` : type,
  });
  // A backslash is part of a Windows path, and no shell ever sees this line.
  const [binary, ...args] = parse(line?.replaceAll('\\', '\\\\') ?? '', (name) => `$${name}`).map((word) =>
    typeof word === 'string' ? word : 'pattern' in word ? word.pattern : 'op' in word ? word.op : `#${word.comment}`,
  );
  return binary ? { binary, args } : undefined;
}

export async function newProvider({ catalog }: Editor): Promise<void> {
  const kind = await pick(CATEGORIES, { title: TITLE, placeHolder: 'What does it connect to?' });
  const name = kind && (await askFor('The name to show', { placeHolder: 'My Agent' }));
  if (!kind || !name) return;
  const type = await askFor('Its id, for settings and its folder', {
    value: name
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.join('-'),
    validate: (value) =>
      scaffoldRequest.shape.type.safeParse(value).error?.issues[0]?.message ?? whyTaken(catalog, value),
  });
  const details = type && (await askDetails(kind.category, type));
  if (!details) return;
  const { files } = await scaffold(catalog, { type, name, category: kind.category, ...details });
  for (const file of files.toReversed())
    await vscode.window.showTextDocument(vscode.Uri.file(file), { preview: false });
  if (kind.category !== 'ide' && kind.category !== 'extension') return;
  const next = `The wizard in the provider console finds the selectors for ${name}.`;
  void notify('info', next, 'Open Provider Console').then(
    (opens) => opens && vscode.commands.executeCommand('muster.providerConsole'),
  );
}
