// A real chat page dies at a seeded message, and a new one must come up with all that the old one had.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { chatPages, END, permission, say } from '../e2e/chat-page/chat-page';
import { until } from '../support/until';
import { steppedWindow } from '../unit/sessions/stepped-window';

const STEPS = 10;
/** About as many messages as those steps cause. */
const MOST_MESSAGES = 14;

export const killedPageSuite = (seeds: number[]) =>
  describe('Faults: the chat page', function () {
    this.timeout(60_000);
    const open = chatPages();

    for (const seed of seeds) {
      it(`seed ${seed}: the page is killed`, async () => {
        const dice = fc.sample(fc.noBias(fc.nat(1e6)), { seed, numRuns: STEPS + 1 });
        const window = steppedWindow();
        const dying = await open({ window });
        const { session, page } = dying;
        const [typed, said] = [[], []];
        // From this message on, neither side hears the other, so the page cannot save on its way out.
        let messagesLeft = dice.pop() % MOST_MESSAGES;
        dying.drops = () => messagesLeft-- <= 0;

        const next = (words, letter) => words[words.push(`${letter}${words.length}.`) - 1];
        const type = () => page.keyboard.type(`${next(typed, 'w')} `);
        const send = () => type().then(() => page.keyboard.press('Enter'));
        const steps = [
          type,
          send,
          send,
          // Leaving a page has it save its draft at once, as a pause in typing does.
          () => type().then(() => page.evaluate(() => dispatchEvent(new Event('pagehide')))),
          () => window.emit(say(`${next(said, 's')} `)),
          () => session.state.inTurn && window.emit(permission(`r${dice.length}`)),
          () => session.state.inTurn && window.emit(END),
        ];
        await dying.prompt.focus();
        while (dice.length > 0) await Promise.all([steps[dice.pop() % steps.length](), dying.frames()]);
        messagesLeft = 0;
        await dying.close();

        const chat = await open({ window, height: 2000, prepare: (fresh) => (fresh.session = session) });
        for (const words of said) await chat.sees(words);
        for (const { id, title } of session.state.requests) {
          await chat.page.getByRole('group', { name: 'Approval' }).getByText(title).waitFor();
          await chat.button('Yes').click();
          await until('the answer', () => window.agent.answers.some(([to, { choiceId }]) => to === id && choiceId));
        }
        await chat.prompt.press('Control+End');
        await chat.prompt.pressSequentially(` ${next(typed, 'w')}`);
        await chat.prompt.press('Enter');
        await until('the next prompt', () => {
          if (session.state.inTurn) window.emit(END);
          return window.sent().join().includes(typed.at(-1));
        });
        assert.deepEqual(window.sent().join(' ').trim().split(/\s+/), typed, 'each word arrives once, in order');
      });
    }
  });
