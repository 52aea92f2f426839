import assert from 'node:assert/strict';
import { until } from '../../support/until';
import { chatPages, END, permission } from './chat-page';
import { FORM, OFFERS, tool } from './scenes';

describe('requests and notices in the chat', function () {
  this.timeout(30_000);
  const open = chatPages();
  const answers = (chat, count) => until(`${count} answers`, () => chat.agent.answers[count - 1] && chat.agent.answers);

  it('shows a whole long command with its buttons in reach, in a small view', async () => {
    const chat = await open({ width: 300, height: 220 });
    chat.sessions.observe({ abilities: ['rules'] });
    await chat.session.disconnect();
    await chat.startTurn();
    chat.emit(OFFERS);
    const command = Array.from({ length: 300 }, (_, line) => `echo line ${line}`).join('\n');
    chat.emit(tool('t', { title: 'Run', status: 'pending', command }), permission('a', { toolId: 't' }));
    const card = chat.page.getByRole('group', { name: 'Approval' });
    assert.equal(await card.locator('.command').textContent(), command);
    const [button, box] = [await chat.button('No').boundingBox(), await card.boundingBox()];
    assert.ok(button.y + button.height <= box.y + box.height && box.y >= 0);
    assert.ok((await card.locator('.request-body').boundingBox()).height > 50);
    await chat.button('Create Rule…').click();
    await chat.wasAsked('create-rule', 'a');
    await chat.button('No').click();
    assert.deepEqual(await answers(chat, 1), [['a', { kind: 'choice', choiceId: 'no' }]]);
    await chat.sees('rejected');
  });

  it('shows one changed line of a CRLF file, and opens the diff', async () => {
    const chat = await open();
    await chat.startTurn();
    const content = [{ kind: 'diff', path: '/a.txt', oldText: 'a\r\nb\r\nc\r\n', newText: 'a\nB\nc\n' }];
    chat.emit(tool('t', { status: 'pending', content }), permission('a', { toolId: 't' }));
    await chat.button('Open Diff').click();
    assert.deepEqual(await chat.page.locator('del, ins').allTextContents(), ['b', 'B']);
    await chat.wasAsked('openDiff', 'a', '/a.txt');
  });

  it('answers one request for a double click, and clears all on Stop', async () => {
    const chat = await open();
    await chat.startTurn();
    chat.emit(...['a', 'b', 'c', 'd'].map((id) => permission(id)));
    await chat.sees('1 of 4');
    await chat.button('Yes').hover();
    await chat.page.mouse.down();
    await chat.page.mouse.up();
    await chat.sees('Request b');
    await chat.page.mouse.down({ clickCount: 2 });
    await chat.page.mouse.up({ clickCount: 2 });
    await chat.button('Next Request').click();
    await chat.sees('Request c');
    await chat.button('Stop').click();
    await chat.button('Yes').waitFor({ state: 'detached' });
    assert.deepEqual(
      (await answers(chat, 4)).map(([, { kind }]) => kind),
      ['choice', 'cancel', 'cancel', 'cancel'],
    );
  });

  it('submits a form only when it is valid, with typed values', async () => {
    const chat = await open({ height: 900 });
    await chat.startTurn();
    chat.emit({ type: 'request', request: FORM });
    await chat.button('Submit').click();
    for (const name of ['Half even', 'Lines', 'Total']) await chat.page.getByLabel(name).check();
    await chat.button('Submit').click();
    await chat.page.getByLabel('Lines').uncheck();
    await chat.page.getByLabel('Digits').fill('3');
    await chat.button('Submit').click();
    const values = { way: 'Half even', where: ['Total'], digits: 3, tests: false };
    assert.deepEqual(await answers(chat, 1), [['form', { kind: 'accept', values }]]);
  });

  it('opens a requested address only on a click, and only a web address', async () => {
    const chat = await open();
    await chat.startTurn();
    const ask = (id, url) => ({ type: 'request', request: { kind: 'url', id, title: 'Sign in', url } });
    chat.emit(ask('a', 'https://good.example@real.example/login'), ask('b', 'command:workbench.action.quit'));
    await chat.page.getByRole('link', { name: 'Open real.example' }).click();
    await chat.sees('This is not a web address');
    await chat.button('Decline').click();
    assert.deepEqual(await answers(chat, 2), [
      ['a', { kind: 'accept' }],
      ['b', { kind: 'decline' }],
    ]);
    assert.deepEqual(chat.asked, [['openLink', 'https://good.example@real.example/login']]);
  });

  it('points to the terminal for a request without choices', async () => {
    const chat = await open({ link: { terminal: {} } });
    await chat.startTurn();
    chat.emit(permission('a', { choices: [] }));
    await chat.button('Show Terminal').click();
    await chat.wasAsked('show-terminal', undefined);
  });

  it('offers a notice’s buttons only until the next turn, and dismisses a banner', async () => {
    const chat = await open();
    await chat.startTurn();
    chat.emit({ type: 'turn-end', reason: 'interrupted' });
    await chat.button('Continue').click();
    await chat.prompted(2);
    await chat.button('Continue').waitFor({ state: 'detached' });
    chat.emit(END, { type: 'banner', key: 'k', notice: { severity: 'warning', title: 'Quiet.' } });
    await chat.button('Dismiss').click();
    await chat.page.getByText('Quiet.').waitFor({ state: 'detached' });
  });
});
