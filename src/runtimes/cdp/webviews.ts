// Tells a window's webviews apart by their frames' addresses.
import type { IdeFields } from '../../catalog/ide/schema';
import type { Frame } from './ide-window';

/** VS Code shows a webview's content in a frame inside a shell of its own. Any other frame is both. */
export interface Webview {
  shell: Frame;
  content: Frame;
  extensionId?: string;
}

/** The other IDE may run Muster too, whose chats name every agent and IDE. */
const OWN_EXTENSION = 'muster.muster';
const EXTENSION_HOST = 'webWorkerExtensionHostIframe';

export function webviewsIn(frames: Frame[]): Webview[] {
  const main = frames.find(({ parentId }) => !parentId);
  const shells = frames.filter(({ parentId, url }) => main && parentId === main.id && !url.includes(EXTENSION_HOST));
  return shells.flatMap((shell) => {
    const extensionId = URL.parse(shell.url)?.searchParams.get('extensionId')?.toLowerCase();
    // While new content loads there are two, and the older is about to go.
    const content = frames.findLast(({ parentId }) => parentId === shell.id) ?? (extensionId ? undefined : shell);
    return content && extensionId !== OWN_EXTENSION ? [{ shell, content, extensionId }] : [];
  });
}

export function isWebviewOf(manifest: IdeFields, { shell, extensionId }: Webview): boolean {
  const { extensionIdPattern: pattern, extensionIdPattern_flags: flags } = manifest;
  if (manifest.extensionId && manifest.extensionId.toLowerCase() === extensionId) return true;
  if (!pattern) return !manifest.extensionId;
  const expression =
    typeof pattern === 'string' ? new RegExp(pattern, flags) : new RegExp(pattern.source, pattern.flags);
  return expression.test(shell.url);
}
