// Every notice, dialog, picker and input box. All that they are given is shown as text, wherever it came from.
import * as vscode from 'vscode';
import { messageOf, type Notice } from '../core/notice';
import { plain } from '../core/plain';
import { undisguised } from '../core/undisguised';

type Severity = Notice['severity'];
type Button = string | vscode.MessageItem;

async function show<B extends Button>(severity: Severity, text: string, options: vscode.MessageOptions, buttons: B[]) {
  const { showInformationMessage: info, showWarningMessage: warning, showErrorMessage: error } = vscode.window;
  const items = buttons.map((button) => {
    const item: vscode.MessageItem = typeof button === 'string' ? { title: button } : button;
    return { button, title: undisguised(item.title), isCloseAffordance: item.isCloseAffordance };
  });
  return (await { info, warning, error }[severity](text, options, ...items))?.button;
}

/** A notification, which takes no key. Resolves to the button that was chosen. */
export const notify = <B extends Button>(severity: Severity, text: string, ...buttons: B[]): Promise<B | undefined> =>
  show(severity, plain(text), {}, buttons);

export const inform = (text: string): undefined => void notify('info', text);

export const showNotice = ({ severity, title, detail }: Notice): void =>
  void notify(severity, detail ? `${title} ${detail}` : title);

export const showError = (error: unknown): void => void notify('error', messageOf(error));

/** A modal dialog. It reads no markup, but nothing may hide or reorder what the user agrees to in it. */
export const ask = <B extends Button>(
  severity: Severity,
  question: string,
  detail: string | undefined,
  ...buttons: B[]
): Promise<B | undefined> =>
  show(
    severity,
    undisguised(question).replaceAll('\n', ' '),
    { modal: true, detail: detail && undisguised(detail) },
    buttons,
  );

/** For a picker that is driven by hand. A row's icon goes in its `iconPath`. */
export const plainRow = <Row extends vscode.QuickPickItem>(row: Row): Row => ({
  ...row,
  label: plain(row.label),
  description: row.description && plain(row.description),
  detail: row.detail && plain(row.detail),
});

type Rows<Row> = readonly Row[] | Promise<Row[]>;
/** The prompt is left out, since it reads links. */
type PickOptions = Omit<vscode.QuickPickOptions, 'canPickMany' | 'prompt'>;

const plainRows = async <Row extends vscode.QuickPickItem>(rows: Rows<Row>) => (await rows).map<Row>(plainRow);

/** Resolves to a copy of the row that was picked. */
export const pick = async <Row extends vscode.QuickPickItem>(rows: Rows<Row>, options: PickOptions) =>
  vscode.window.showQuickPick<Row>(plainRows(rows), options);

export const pickMany = async <Row extends vscode.QuickPickItem>(rows: Rows<Row>, options: PickOptions) =>
  vscode.window.showQuickPick<Row>(plainRows(rows), { ...options, canPickMany: true });

export interface TextQuestion extends Omit<vscode.InputBoxOptions, 'validateInput'> {
  /** What is wrong with a value, if anything. */
  validate?(value: string): string | undefined | Promise<string | undefined>;
}

export async function askText({ prompt, validate, ...options }: TextQuestion): Promise<string | undefined> {
  const validateInput = validate && (async (value: string) => plain((await validate(value)) ?? '') || undefined);
  return vscode.window.showInputBox({ ...options, prompt: prompt && plain(prompt), validateInput });
}

export interface Progress {
  /** Aborts when the user cancels. */
  signal: AbortSignal;
  /** `increment` is in percent. */
  report(message: string, increment?: number): void;
}

/** Shows a notification for as long as the work lasts. */
export async function withProgress<Result>(
  title: string,
  work: (progress: Progress) => Promise<Result>,
  { cancellable = false } = {},
): Promise<Result> {
  const options = { location: vscode.ProgressLocation.Notification, title: plain(title), cancellable };
  return vscode.window.withProgress(options, (progress, token) => {
    const cancelled = new AbortController();
    token.onCancellationRequested(() => cancelled.abort());
    const report: Progress['report'] = (message, increment) => progress.report({ message: plain(message), increment });
    return work({ signal: cancelled.signal, report });
  });
}
