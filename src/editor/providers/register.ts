import { messageOf } from '../../core/notice';
import { addCommand } from '../commands';
import type { Editor } from '../editor';
import { noteUsed } from './recent';

export function register(editor: Editor): void {
  const { sessions, context, log } = editor;
  const openPage = async (id: unknown) =>
    (await import('./page')).showProviders(editor, typeof id === 'string' ? id : undefined);
  addCommand(editor, 'muster.providers', openPage);
  addCommand(editor, 'muster.doctor', async () => (await import('./doctor')).showDoctor(editor));

  sessions.addAction('open-provider', (_session, id) => openPage(id));
  for (const way of ['chat', 'terminal'] as const) {
    sessions.addAction(`install-for-${way}`, async (session) =>
      (await import('./install')).installForSession(editor, session, way),
    );
  }

  // A turn is the sign that Muster is in use. Restoring a window's chats is not.
  const inUse = sessions.observe({
    event({ state }, { type }) {
      if (type === 'prompt') noteUsed(context, state.providerId);
      if (type !== 'turn-end') return;
      import('./upstream')
        .then(({ checkSources }) => checkSources(editor))
        .catch((error) => log.warn(messageOf(error)));
    },
  });
  context.subscriptions.push(inUse);
}
