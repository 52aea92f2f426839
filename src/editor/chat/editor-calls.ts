import type { EditorCalls } from '../../core/protocol';
import type { Session } from '../../sessions/session';
import type { Editor } from '../editor';
import { openDiff } from './tool-diffs';
import { openLink } from './open-link';

/** What the editor does for a chat page. */
export function editorCalls(editor: Editor, session: Session): EditorCalls {
  const { sessions, views } = editor;
  const { cwd, folder, providerId } = session.state;
  const attachments = () => import('../context/attachments');
  return {
    openLink: (target) => openLink(target, cwd),
    openDiff: (source, path) => openDiff(session, source, path),
    mentions: async (query) => (await attachments()).mentions(query, cwd),
    attach: async (idOrUri) => (await attachments()).attach(idOrUri, cwd),
    pickFiles: async () => (await attachments()).pickFiles(cwd),
    newChat: async () => void (await views.showNew({ providerId, cwd, folder })),
    fork: async (index) => views.showChat(await sessions.fork(session, index)),
  };
}
