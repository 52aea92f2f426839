import { mkdir, readFile, realpath, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import * as vscode from 'vscode';
import type { Buffers } from '../../runtimes/acp/host';
import { ifMissing } from '../../system/files';

/** VS Code itself gives extensions no larger document. */
const MAX_FILE_BYTES = 50 * 1024 * 1024;
/** An edit is refused if a key was pressed while it was on its way. It is then worked out again, this often. */
const EDIT_TRIES = 5;

const { workspace } = vscode;

/** The file's open document, by whichever path it was opened. */
async function documentOf(path: string): Promise<vscode.TextDocument | undefined> {
  const files = workspace.textDocuments.filter(({ uri }) => uri.scheme === 'file');
  const dirty = files.filter(({ isDirty }) => isDirty);
  const real = (file: string) => realpath(file).catch(() => file);
  const [wanted, ...paths] = await Promise.all([path, ...dirty.map(({ uri }) => uri.fsPath)].map(real));
  return dirty[paths.indexOf(wanted!)] ?? files.find(({ uri }) => uri.fsPath === vscode.Uri.file(path).fsPath);
}

async function bytesOf(path: string): Promise<Buffer | undefined> {
  const found = await stat(path).catch(ifMissing);
  if (found && !found.isFile()) throw new Error(`${path} is not a file.`);
  if (found && found.size > MAX_FILE_BYTES) throw new Error(`${path} is over ${MAX_FILE_BYTES / 1024 / 1024} MB.`);
  return found && readFile(path);
}

/** The one edit that turns a document into `text`, so that the cursor and the scroll position stay. */
function editTo(document: vscode.TextDocument, text: string): vscode.WorkspaceEdit {
  const [before, after] = [document.getText().split(/(?<=\n)/), text.split(/(?<=\n)/)];
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head] === after[head]) head++;
  while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const edit = new vscode.WorkspaceEdit();
  const range = document.validateRange(new vscode.Range(head, 0, before.length - tail, 0));
  edit.replace(document.uri, range, after.slice(head, after.length - tail).join(''));
  return edit;
}

async function encodeExactly(text: string, encoding: string, path: string): Promise<Uint8Array> {
  const bytes = await workspace.encode(text, { encoding });
  if ((await workspace.decode(bytes, { encoding })) === text) return bytes;
  throw new Error(`Not written: the text has characters that ${encoding}, the encoding of ${path}, cannot hold.`);
}

/** Resolves to false if the user's typing came between. */
async function tryUpdate(path: string, change: Parameters<Buffers['update']>[1]): Promise<boolean> {
  const [open, bytes] = await Promise.all([documentOf(path), bytesOf(path)]);
  if (!bytes && !open?.isDirty) {
    const text = change();
    if (text === undefined) return true;
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, await workspace.encode(text, { uri: vscode.Uri.file(path) }));
    return true;
  }
  const document = open ?? (await workspace.openTextDocument(vscode.Uri.file(path)));
  const { encoding } = document;
  const saved = bytes ? await workspace.decode(bytes, { encoding }) : '';

  if (document.isDirty) {
    const text = change({ text: document.getText(), saved });
    if (text === undefined) return true;
    const { version } = document;
    await encodeExactly(text, encoding, path);
    if (document.version !== version || !(await workspace.applyEdit(editTo(document, text)))) return false;
    // The agent's next command reads the disk.
    if (document.isDirty && !(await document.save()))
      throw new Error(`${path} is changed in the editor, but not saved.`);
    return true;
  }

  // A clean document can lag behind the disk, and saving one would run the user's formatters on the agent's text.
  const text = change({ text: saved });
  if (text === undefined || text === saved) return true;
  if (text.includes('\uFFFD') && !bytes!.equals(await workspace.encode(saved, { encoding }))) {
    throw new Error(`Not written: ${path} is not valid ${encoding}, so some of its characters would be lost.`);
  }
  const encoded = await encodeExactly(text, encoding, path);
  if (document.isDirty) return false;
  await writeFile(path, encoded);
  return true;
}

export const editorBuffers: Buffers = {
  async read(path) {
    const document = await documentOf(path);
    if (document?.isDirty) return document.getText();
    const bytes = await bytesOf(path);
    if (!bytes) return undefined;
    return document
      ? workspace.decode(bytes, { encoding: document.encoding })
      : workspace.decode(bytes, { uri: vscode.Uri.file(path) });
  },

  async update(path, change) {
    for (let tried = 0; tried < EDIT_TRIES; tried++) if (await tryUpdate(path, change)) return;
    throw new Error(`Not written: the user is typing in ${path}.`);
  },
};
