import assert from 'node:assert/strict';
import { until } from '../../support/until';
import { chatPages, END, permission, say } from './chat-page';
import { OFFERS, tool } from './scenes';

describe('the chat without a pointer or a screen', function () {
  this.timeout(30_000);
  const open = chatPages();
  const focusIsOn = (chat, name) =>
    until(`the keyboard on ${name}`, async () => {
      const focused = await chat.page.evaluate(
        'document.activeElement.ariaLabel ?? document.activeElement.textContent',
      );
      return focused.startsWith(name);
    });
  /** A key comes first, as it does for whoever gets there by Tab. */
  async function goTo(chat, control) {
    await chat.page.keyboard.press('Shift');
    await control.focus();
  }
  const withScreenReader = (chat) => chat.page.evaluate(`document.body.classList.add('vscode-using-screen-reader')`);

  it('keeps the keyboard when a control goes, moves or is replaced, and never hands it to an Allow', async () => {
    const chat = await open();
    const { keyboard } = chat.page;
    await chat.startTurn();
    chat.emit(OFFERS, ...['a', 'b', 'c'].map((id) => permission(id)));
    await goTo(chat, chat.button('Next Request'));
    for (const place of ['2 of 3', '3 of 3', '1 of 3']) {
      await keyboard.press('Enter');
      await chat.sees(place);
      await focusIsOn(chat, 'Next Request');
    }
    await keyboard.press('Tab');
    await focusIsOn(chat, 'Yes');
    chat.emit({ type: 'request-gone', id: 'a' });
    await focusIsOn(chat, 'Prompt');

    for (const text of ['one', 'two', 'three']) await chat.send(text);
    await chat.sees('3 prompts');
    for (const [way, from, first] of [
      ['Move Down', 0, 'two'],
      ['Move Up', 2, 'two'],
    ]) {
      const order = () => chat.page.locator('.queued-text').allTextContents();
      const before = String(await order());
      await goTo(chat, chat.button(way).nth(from));
      await keyboard.press('Enter');
      await until('the new order', async () => String(await order()) !== before);
      await focusIsOn(chat, way);
      assert.equal((await order())[0], first);
    }
    await goTo(chat, chat.button('Remove').first());
    await keyboard.press('Enter');
    await focusIsOn(chat, 'Prompt');

    await goTo(chat, chat.button('Mode: Ask'));
    for (const [key, name] of [
      ['Enter', 'Ask'],
      ['End', 'Plan'],
      ['Home', 'Ask'],
      ['Escape', 'Mode: Ask'],
    ]) {
      await keyboard.press(key);
      await focusIsOn(chat, name);
    }
    assert.equal(chat.agent.cancels, 0);

    await goTo(chat, chat.button('Copy Prompt'));
    chat.emit(say('A paragraph.\n\n'.repeat(2000)));
    await focusIsOn(chat, 'Transcript');
  });

  it('announces work, a request and the last reply, and no chunk', async () => {
    const chat = await open();
    await withScreenReader(chat);
    await chat.page.evaluate(() => {
      const region = document.querySelector('[aria-live="polite"]');
      window.heard = [];
      const changes = { subtree: true, childList: true, characterData: true };
      new MutationObserver(() => region.textContent && heard.push(region.textContent)).observe(region, changes);
    });
    const hears = (count) => until(`${count} announcements`, () => chat.page.evaluate(`heard.length >= ${count}`));
    await chat.startTurn();
    await hears(1);
    chat.emit(say('First '), say('the tests.'));
    await chat.sees('First the tests.');
    chat.emit(tool('t', { status: 'pending', command: 'npm test' }), permission('a', { toolId: 't' }));
    await hears(2);
    await chat.button('Yes').click();
    await hears(3);
    chat.emit(say('## Done\n\nAll **3** pass in [`cart.ts`](src/cart.ts).\n\n```ts\nlet a;\n```\n\nBye.'), END);
    await hears(4);
    assert.deepEqual(await chat.page.evaluate('heard'), [
      'Agent is working.',
      'Agent waits for an answer, above the prompt. npm test',
      'Agent is working.',
      'Agent has ended its turn. Done All 3 pass in cart.ts. Code block. Bye.',
    ]);
  });

  it('draws enough for a screen reader to go back through turns by their headings', async () => {
    const chat = await open();
    await withScreenReader(chat);
    for (let turn = 0; turn < 5; turn++) {
      await chat.startTurn();
      chat.emit(say('A paragraph.\n\n'.repeat(30)), END);
    }
    for (const name of ['You said', 'Agent said'])
      await until(`5 of "${name}"`, async () => (await chat.page.getByRole('heading', { name }).count()) === 5);
  });
});
