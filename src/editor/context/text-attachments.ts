import { posix, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as vscode from 'vscode';
import { Failure } from '../../core/notice';
import { MAX_PROMPT_CHARS, type Attachment } from '../../core/prompt';
import { withUsualDrive } from '../../system/paths';

export const relativePath = (cwd: string, uri: vscode.Uri): string => relative(cwd, uri.fsPath).replaceAll(sep, '/');

export const nameOf = (uri: vscode.Uri): string => posix.basename(uri.path);

/** VS Code would write `c%3A` and `%28app%29`, and some agents take what follows `file://` for the path as it is. */
export const addressOf = (uri: vscode.Uri): string =>
  uri.scheme === 'file'
    ? pathToFileURL(withUsualDrive(uri.fsPath)).href + (uri.fragment && `#${uri.fragment}`)
    : uri.toString();

/** Counted from 1. A selection that ends at the start of a line does not hold that line. */
function linesOf({ start, end }: vscode.Range): string {
  const last = end.character === 0 && end.line > start.line ? end.line : end.line + 1;
  return last === start.line + 1 ? `${last}` : `${start.line + 1}-${last}`;
}

export const linesUri = (uri: vscode.Uri, range: vscode.Range): vscode.Uri =>
  uri.with({ fragment: `L${linesOf(range)}` });

/** The whole lines that `linesUri` names. */
export function rangeIn({ fragment }: vscode.Uri): vscode.Range | undefined {
  const [, first, last = first] = /^L([1-9]\d*)(?:-(\d+))?$/.exec(fragment) ?? [];
  return first ? new vscode.Range(Number(first) - 1, 0, Number(last), 0) : undefined;
}

export function checkSize(name: string, chars: number): void {
  if (chars <= MAX_PROMPT_CHARS) return;
  throw new Failure(`${name} is too large to attach.`, {
    detail: `A prompt holds up to ${MAX_PROMPT_CHARS / 1e6} million characters.`,
  });
}

export function textAttachment(name: string, uri: string, text: string): Attachment {
  checkSize(name, text.length);
  return { kind: 'text', name, uri, text };
}

/** Text as the editor shows it, saved or not. */
export function documentAttachment(document: vscode.TextDocument, range?: vscode.Range, name?: string): Attachment {
  const { uri } = document;
  if (!range) return textAttachment(`${nameOf(uri)} (unsaved)`, addressOf(uri), document.getText());
  return textAttachment(
    name ?? `${nameOf(uri)}:${linesOf(range)}`,
    addressOf(linesUri(uri, range)),
    document.getText(range),
  );
}
