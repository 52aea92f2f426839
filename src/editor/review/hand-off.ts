import { titleOf } from '../../core/state';
import { briefOf } from '../../sessions/review/brief';
import type { SessionReview } from '../../sessions/review/session-review';
import type { Editor } from '../editor';
import { inform } from '../messages';
import { pickProvider } from '../providers/pick-provider';
import { checkTrusted } from '../workspace';

/** Opens a chat with another agent in the same folder. The brief waits in its composer, to be read, edited and sent. */
export async function handOff(editor: Editor, owner: SessionReview): Promise<void> {
  const { state, journal } = owner.session;
  checkTrusted();
  if (journal.total === 0) return inform(`"${titleOf(state)}" has no conversation to hand over yet.`);
  const providerId = await pickProvider(editor, 'chat');
  if (!providerId) return;
  const draft = { text: await briefOf(owner) };
  const name = `${titleOf(state)} (continued)`;
  await editor.views.showNew({ providerId, cwd: state.cwd, folder: state.folder, name, draft });
}
