import { join } from 'node:path';
import { Claims } from '../../../../src/review/claims';
import { reviewObserver } from '../../../../src/sessions/review/review-observer';
import { Reviews } from '../../../../src/sessions/review/reviews';
import { useWatchdog } from '../../../../src/system/processes';
import { builtEntry } from '../../../support/built';
import { quietLog } from '../../../support/stored';

/** Adds review to a window's sessions, as the extension does. What goes wrong in it is kept in `errors`. */
export function withReview(sessions, home) {
  useWatchdog(builtEntry('watchdog'));
  const errors = [];
  const log = { ...quietLog, error: (message) => errors.push(message) };
  const claims = new Claims(join(home, 'snapshots'));
  const reviews = new Reviews({ home, claims, sessions, log });
  const loaded = Promise.resolve(reviews);
  sessions.observe(reviewObserver(() => loaded, log));
  return {
    reviews,
    claims,
    errors,
    /** Waits for the turn to be recorded, and gives the chat's lists of changes. */
    async changesOf(session) {
      await new Promise(setImmediate);
      await (await reviews.of(session)).settle();
      return (await session.history()).filter(({ kind }) => kind === 'changes');
    },
    /** Accepts the question as it is put. */
    async undo(session, index = undefined) {
      const review = await reviews.of(session);
      index ??= await review.lastTurn();
      const { files } = await review.preview(index);
      return review.rewind(
        index,
        files.flatMap(({ path, doubt }) => (doubt ? [] : path)),
        'the turn',
      );
    },
    redo: async (session) => (await reviews.of(session)).redo(),
  };
}
