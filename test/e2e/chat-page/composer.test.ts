import assert from 'node:assert/strict';
import { until } from '../../support/until';
import { chatPages, END, permission } from './chat-page';
import { OFFERS, PICTURE, report } from './scenes';

describe('the composer', function () {
  this.timeout(30_000);
  const open = chatPages();

  it('sends on Enter, breaks the line on Shift+Enter and Ctrl+J, stops on Esc and recalls on Up', async () => {
    const chat = await open();
    await chat.prompt.focus();
    for (const key of ['a', 'Shift+Enter', 'b', 'Control+j', 'c', 'Enter']) await chat.page.keyboard.press(key);
    await chat.button('Stop').waitFor();
    assert.deepEqual(chat.sent(), ['a\nb\nc']);
    assert.equal(await chat.page.locator('.bubble').count(), 1);
    await chat.page.keyboard.press('Escape');
    await until('the cancel', () => chat.agent.cancels === 1);
    await chat.reload();
    await chat.button('Stop').waitFor();
    await chat.prompt.press('ArrowUp');
    await chat.hasDraft('a\nb\nc');
  });

  it('leaves Enter to an input method', async () => {
    const chat = await open();
    await chat.prompt.focus();
    const cdp = await chat.page.context().newCDPSession(chat.page);
    await cdp.send('Input.imeSetComposition', { text: 'にほん', selectionStart: 3, selectionEnd: 3 });
    await cdp.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 229 });
    await cdp.send('Input.insertText', { text: '日本' });
    await chat.page.keyboard.press('Enter');
    await chat.prompted(1);
    assert.deepEqual(chat.sent(), ['日本']);
  });

  it('takes a prompt before the first snapshot, and shows it as sent while the agent starts', async () => {
    const chat = await open({ attached: false });
    let start;
    chat.agent.beforeOpen = () => new Promise((resolve) => (start = resolve));
    await chat.send('early');
    await chat.page.keyboard.type('and more');
    chat.show(await chat.newSession());
    await chat.sees('Waiting for Agent to start…');
    assert.deepEqual(await chat.page.locator('.bubble').allTextContents(), ['early']);
    assert.equal(await chat.page.getByRole('group', { name: 'Queue' }).count(), 0);
    start();
    await chat.prompted(1);
    await until('the saved draft', () => chat.session.state.draft?.text === 'and more');
    assert.deepEqual(chat.sent(), ['early']);
  });

  it('keeps a draft through a reload, a refused send and a change of session', async () => {
    const chat = await open({ calls: { send: () => Promise.reject(new Error('The disk is on fire.')) } });
    const first = chat.session;
    await chat.prompt.fill('precious');
    await chat.reload();
    await chat.hasDraft('precious');
    await chat.prompt.press('Enter');
    await chat.sees('The disk is on fire.');
    await chat.hasDraft('precious');
    await until('the saved draft', () => first.state.draft?.text === 'precious');
    chat.show(await chat.newSession());
    await chat.hasDraft('');
    chat.show(first);
    await chat.hasDraft('precious');
  });

  it('keeps the keyboard and the text when a request arrives after the third key', async () => {
    const chat = await open();
    await chat.startTurn();
    await chat.page.keyboard.type('ste');
    chat.emit(permission('a'));
    await chat.button('Yes').waitFor();
    await chat.page.keyboard.type('p 1 yes\n');
    await until('the prompt', () => chat.session.state.queue[0]?.text === 'step 1 yes');
    assert.equal(await chat.page.evaluate(() => document.activeElement.ariaLabel), 'Prompt');
    assert.deepEqual([chat.agent.answers, chat.session.state.requests.length], [[], 1]);
  });

  it('offers commands as chips and after a slash, and sets options', async () => {
    const set = [];
    const chat = await open({ link: { setOption: async (...args) => void set.push(args) } });
    chat.emit(OFFERS);
    await chat.button('/review').click();
    await chat.hasDraft('/review ');
    await chat.prompt.fill('/co');
    await chat.prompt.press('ArrowDown');
    await chat.prompt.press('Enter');
    await chat.hasDraft('/context ');
    await chat.send('/init');
    await chat.prompted(1);

    await chat.button('Mode: Ask').press('Enter');
    await chat.page.keyboard.press('ArrowDown');
    await chat.page.keyboard.press('Enter');
    await chat.button('Model: Large').click();
    await chat.page.keyboard.type('k\n');
    await chat.page.getByRole('switch', { name: 'Fast' }).click();
    await until('three options', () => set.length === 3);
    assert.deepEqual(set.map(String), ['mode,Accept Edits', 'model,K', 'fast,true']);
  });

  it('attaches what is mentioned, pasted and dropped, and sends only the chips that are left', async () => {
    const file = (uri) => ({ kind: 'link', name: uri.split('/').at(-1), uri });
    const mentions = async (query) =>
      query === 'car' ? [{ id: 'file:///cart.ts', kind: 'file', label: 'cart.ts' }] : [];
    const chat = await open({ calls: { mentions, attach: async (uri) => [file(uri)] } });
    await chat.prompt.pressSequentially('fix @car');
    await chat.page.getByRole('option', { name: 'cart.ts' }).click();
    await chat.button('Remove cart.ts').waitFor();
    await chat.prompt.evaluate((box, { data }) => {
      const clipboardData = new DataTransfer();
      const bytes = Uint8Array.from(atob(data), (char) => char.charCodeAt(0));
      clipboardData.items.add(new File([bytes], 'icon.png', { type: 'image/png' }));
      clipboardData.items.add(new File(['\uFEFFsome notes'], 'notes.txt'));
      box.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
      const dataTransfer = new DataTransfer();
      dataTransfer.setData('text/uri-list', '# comment\r\nfile:///dropped.ts');
      box.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
    }, PICTURE);
    await chat.button('Remove dropped.ts').click();
    await chat.page.keyboard.press('Enter');
    await chat.prompted(1);
    const notes = { kind: 'text', name: 'notes.txt', uri: 'attachment:notes.txt', text: 'some notes' };
    assert.deepEqual(chat.agent.prompts, [
      { text: 'fix @cart.ts ', attachments: [file('file:///cart.ts'), PICTURE, notes] },
    ]);
    await chat.log.getByRole('img', { name: 'icon.png' }).waitFor();
  });

  it('attaches picked files, and says before Send that the agent takes no images', async () => {
    const calls = { pickFiles: async () => [PICTURE] };
    for (const image of [true, false]) {
      const chat = await open({ calls, link: { accepts: { image } } });
      await chat.button('Attach Files').click();
      await chat.button('Remove icon.png').waitFor();
      const notes = await chat.page.locator('.composer-note').allTextContents();
      assert.deepEqual(notes, image ? [] : ['Agent takes no images. Remove icon.png to send.']);
      await chat.screenshot('no-images');
    }
  });

  it('shows, copies and recalls all of a very long prompt', async () => {
    const chat = await open();
    const text = `${'A line of a log.\n'.repeat(2000)}The end.`;
    chat.session.send({ text });
    await chat.button('Copy Prompt').press('Enter');
    await chat.button('Copied').waitFor();
    assert.equal(await chat.page.evaluate(() => navigator.clipboard.readText()), text);
    await chat.button('Show All').press('Enter');
    await chat.page.locator('.bubble', { hasText: 'The end.' }).waitFor();
    await chat.prompt.press('ArrowUp');
    await chat.hasDraft(text);
  });

  it('pastes a queued prompt into a terminal', async () => {
    const pasted = [];
    const chat = await open({ link: { paste: async ({ text }) => void pasted.push(text) } });
    await chat.startTurn();
    await chat.send('later');
    await chat.button('Paste').click();
    await chat.page.getByRole('group', { name: 'Queue' }).waitFor({ state: 'detached' });
    assert.deepEqual(await until('the paste', () => pasted[0]), 'later');
  });

  it('shows several plans, each with its own progress', async () => {
    const chat = await open();
    const steps = {
      id: 'a',
      entries: [
        { text: 'Read', status: 'completed' },
        { text: 'Fix', status: 'pending' },
      ],
    };
    chat.emit(report({ plans: [steps, { id: 'b', markdown: 'First **think**' }] }));
    const plans = chat.page.getByRole('group', { name: 'Plan' });
    await plans.locator('strong', { hasText: 'think' }).waitFor();
    assert.deepEqual(await plans.allTextContents(), ['Plan1 of 2ReadFix', 'PlanFirst think']);
    chat.emit(report({ plans: [steps] }));
    await until('one plan', async () => (await plans.count()) === 1);
  });

  it('refuses a file past the limit without reading it', async () => {
    const chat = await open();
    await chat.prompt.evaluate((box) => {
      const clipboardData = new DataTransfer();
      clipboardData.items.add(new File([new ArrayBuffer(19e6)], 'huge.png', { type: 'image/png' }));
      box.dispatchEvent(new ClipboardEvent('paste', { clipboardData }));
    });
    await chat.sees('That is too much for one prompt.');
    assert.equal(await chat.page.locator('.chip').count(), 0);
  });

  it('queues prompts during a turn, to be edited, moved, removed and steered', async () => {
    const steered = [];
    const chat = await open({ link: { steer: async ({ text }) => steered.push(text) > 0 } });
    await chat.startTurn();
    for (const text of ['one', 'two', 'three', 'four']) await chat.send(text);
    const press = (hasText, name) => chat.page.locator('.queue li', { hasText }).getByRole('button', { name }).click();
    await press('one', 'Edit');
    await chat.page.keyboard.type(' edited\n');
    await chat.sees('one edited');
    await press('four', 'Remove');
    await press('three', 'Move Up');
    await until('the new order', () => chat.session.state.queue[1].text === 'three');
    await press('two', 'Steer');
    await until('the steer', () => steered[0] === 'two');
    chat.emit(END);
    await chat.prompted(2);
    assert.equal(chat.agent.cancels, 0);
    await chat.button('Stop').click();
    await chat.sees('Queue paused');
    chat.emit({ type: 'turn-end', reason: 'cancelled' });
    await chat.button('Resume').click();
    await chat.prompted(3);
    assert.deepEqual(chat.sent(), ['go', 'one edited', 'three']);
  });

  it('keeps an edit of a queued prompt open while the one before it leaves', async () => {
    const chat = await open();
    await chat.startTurn();
    for (const text of ['one', 'two']) await chat.send(text);
    await chat.page.locator('.queue li', { hasText: 'two' }).getByRole('button', { name: 'Edit' }).click();
    let begin;
    chat.sessions.observe({ beforeTurn: () => new Promise((resolve) => (begin = resolve)) });
    chat.emit(END);
    await chat.page.locator('.bubble', { hasText: 'one' }).waitFor();
    begin();
    await chat.sees('Working…');
    await chat.page.keyboard.type(' edited\n');
    await until('the edit', () => chat.session.state.queue[0]?.text === 'two edited');
  });

  it('says of a queued prompt that it may have been sent', async () => {
    const chat = await open();
    await chat.startTurn();
    const queue = [
      { id: 'a', text: 'Deploy to staging', maybeSent: true },
      { id: 'b', text: 'Then tell me' },
    ];
    chat.session.amend({ queue });
    await chat.page.locator('.queue li', { hasText: 'Deploy' }).getByText('May have been sent').waitFor();
    assert.equal(await chat.page.getByText('May have been sent').count(), 1);
    await chat.screenshot('queue-maybe-sent');
  });

  it('takes a queued prompt back into the composer to edit its attachments', async () => {
    const chat = await open();
    await chat.startTurn();
    chat.session.send({ text: 'look', attachments: [PICTURE] });
    await chat.button('Edit').click();
    await chat.button('Remove icon.png').waitFor();
    await chat.hasDraft('look');
    assert.deepEqual(chat.session.state.queue, []);
  });

  it('shows usage as reported, and no quota meter when there is no quota', async () => {
    const chat = await open();
    const meters = chat.page.getByRole('meter');
    assert.equal(await meters.count(), 0);
    chat.emit(report({ usage: { used: 20_000, size: 200_000 } }));
    await chat.sees('10%');
    chat.emit(report({ usage: { used: 8000, size: 200_000 } }));
    await chat.sees('4%');
    assert.deepEqual(await meters.allTextContents(), ['4%']);
    assert.doesNotMatch(await chat.page.locator('.facts').textContent(), /\$/);
    chat.emit(report({ quota: [{ label: 'Week', usedPercent: 62 }, { label: 'Day' }] }));
    await chat.sees('Week 62%');
    assert.equal(await meters.count(), 2);
  });

  it('has the session’s actions, suggestions and screenshot', async () => {
    const chat = await open({ link: { screenshot: async () => PICTURE.data } });
    chat.emit(report({ actions: [{ label: 'Sign Out', name: 'sign-out' }], suggestions: ['Run the tests'] }));
    await chat.button('Run the tests').click();
    await chat.hasDraft('Run the tests');
    for (const name of ['Sign Out', 'Show Screenshot']) {
      await chat.button('More Actions').click();
      await chat.page.getByRole('menuitem', { name }).click();
    }
    await chat.wasAsked('sign-out', undefined);
    await chat.page.getByRole('img', { name: 'The window of Agent' }).waitFor();
  });

  it('only reads a session of another window, until it is taken over', async () => {
    const owner = await open();
    await owner.startTurn('theirs');
    await owner.session.journal.save();
    const chat = await open({ home: owner.home, folder: owner.folder, attached: false });
    chat.show(await chat.sessions.open(owner.session.id));
    await chat.sees('theirs');
    assert.ok(await chat.prompt.isDisabled());
    owner.session.saveDraft({ text: 'left behind' });
    await owner.session.journal.save();
    await chat.button('Take Over').click();
    await chat.hasDraft('left behind');
    await chat.startTurn('mine');
  });
});
