import assert from 'node:assert/strict';
import { until } from '../../support/until';
import { chatPages, END, permission, say } from './chat-page';
import { CHANGES, tool } from './scenes';

/** Fills the session before the view is shown it. `at` replaces some messages by other events. */
const filledWith =
  (count, at = {}) =>
  async (chat) => {
    chat.session = await chat.working();
    for (let n = 1; n < count; n++) chat.emit(at[n] ?? { ...say(`Message ${n}.`), messageId: `m${n}` });
  };
const gapToEnd = (chat) => chat.log.evaluate((log) => log.scrollHeight - log.clientHeight - log.scrollTop);
const topOf = async (locator) => (await locator.boundingBox()).y;
const clipboard = (chat) => chat.page.evaluate(() => navigator.clipboard.readText());

describe('the transcript', function () {
  this.timeout(30_000);
  const open = chatPages();

  it('formats while it streams, opens paths and copies code and the whole reply', async () => {
    const chat = await open();
    await chat.startTurn();
    const filler = 'Words. '.repeat(160);
    const reply = `${filler}\n\nSee src/a.ts:3 &amp; **bold**.\n\n| a |\n|---|\n| x<br>y |\n\n\`\`\`js\nconst a = 1;\n\`\`\``;
    chat.emit(say(reply.slice(0, -4)));
    await chat.log.locator('.code-keyword', { hasText: 'const' }).waitFor();
    assert.equal(await chat.log.locator('p:has(strong)').textContent(), 'See src/a.ts:3 & bold.');
    assert.equal(await chat.log.locator('td').innerText(), 'x\ny');
    chat.emit(say(reply.slice(-4)), END);
    await chat.log.getByRole('link', { name: 'src/a.ts:3' }).click();
    await chat.wasAsked('openLink', 'src/a.ts:3');
    await chat.log.locator('pre').hover();
    await chat.button('Copy Code').click();
    await until('the code', async () => (await clipboard(chat)) === 'const a = 1;');
    await chat.button('Copy as Markdown').click();
    await until('the reply', async () => (await clipboard(chat)) === reply);
  });

  it('keeps hostile text as text', async () => {
    const chat = await open({ height: 2000 });
    const hostile = '<img src=x onerror=alert(1)><script>alert(1)</script>';
    await chat.startTurn(hostile);
    const links =
      '[a](javascript:alert(1)) [b](command:x) [c](&#106;avascript:x) <vscode://x> ![d](http://a.test/d.png)';
    const content = [
      { kind: 'text', text: hostile },
      { kind: 'diff', path: hostile, newText: hostile },
    ];
    chat.emit(
      say(`${hostile}\n\n${links}\n\n&lt;script&gt;\n\n\`\`\`html\n${hostile}\n\`\`\``),
      { type: 'notice', notice: { severity: 'error', title: hostile, detail: hostile, output: hostile } },
      tool('t', { title: hostile, status: 'pending', command: hostile, output: hostile, content }),
      permission('a', { title: hostile, toolId: 't' }),
    );
    await chat.page.locator('.code-keyword').first().waitFor();
    assert.equal(await chat.page.locator('body :is(img, script)').count(), 0);
    assert.equal(await chat.page.locator('.markdown p').first().textContent(), hostile);
    assert.equal(await chat.page.locator('.markdown pre').textContent(), hostile);
    const targets = await chat.page.locator('.markdown a').evaluateAll((all) => all.map((link) => link.title));
    assert.deepEqual(targets, ['http://a.test/d.png']);
  });

  it('stays put when the reader scrolls up by 10 px, and follows again from the end', async () => {
    const chat = await open({ prepare: filledWith(60) });
    let chunks = 0;
    const stream = setInterval(() => chat.emit(say(`\n\nChunk ${++chunks}.`)), 20);
    try {
      await chat.sees('Chunk 5.');
      await chat.log.hover();
      await chat.page.mouse.wheel(0, -10);
      await until('the scroll', async () => (await gapToEnd(chat)) > 100);
      const line = chat.page.getByText('Chunk 4.');
      const [top, gap] = [await topOf(line), await gapToEnd(chat)];
      await until('more text', async () => (await gapToEnd(chat)) > gap + 500);
      assert.equal(await topOf(line), top);
      await chat.log.evaluate((log) => (log.scrollTop = log.scrollHeight));
      await chat.sees(`Chunk ${chunks + 20}.`);
      assert.ok((await gapToEnd(chat)) < 1);
    } finally {
      clearInterval(stream);
    }
  });

  it('draws a stream while the user types, and its end after the last key', async () => {
    const chat = await open({ prepare: filledWith(3) });
    await chat.page.getByLabel('Prompt', { exact: true }).click();
    for (let word = 1; word <= 20; word++) {
      await chat.page.keyboard.press('k');
      chat.emit(say(` w${word}`));
    }
    await chat.sees(`Message 2.${Array.from({ length: 20 }, (_, at) => ` w${at + 1}`).join('')}`);
    assert.equal(await chat.page.getByLabel('Prompt', { exact: true }).inputValue(), 'k'.repeat(20));
  });

  it('goes on following when a draft of one line or of several is erased', async () => {
    const chat = await open({ prepare: filledWith(60) });
    for (const draft of ['one line', 'one\ntwo\nthree']) {
      await chat.page.getByLabel('Prompt', { exact: true }).fill(draft);
      await until('the end to be in view', async () => (await gapToEnd(chat)) < 1);
      await chat.page.keyboard.press('Control+A');
      await chat.page.keyboard.press('Delete');
      chat.emit(say(`\n\nAfter ${draft.length}.`));
      await chat.sees(`After ${draft.length}.`);
      assert.ok((await gapToEnd(chat)) < 1);
    }
  });

  it('costs as much with 5,000 messages as with 50, and comes back whole after a reload', async () => {
    const costs = [];
    for (const count of [50, 5000]) {
      const chat = await open({ prepare: filledWith(count) });
      chat.emit({ ...say('Streaming'), messageId: 'last' }, permission('a'));
      await chat.button('Yes').waitFor();
      await chat.reload();
      await chat.button('Yes').waitFor();
      chat.emit(say(' on.'));
      await chat.sees('Streaming on.');
      await chat.frames();
      const bytes = chat.posted.find((json) => json.includes(' on.')).replace(/\d+/g, '0').length;
      costs.push({ bytes, elements: await chat.page.locator('*').count(), atEnd: (await gapToEnd(chat)) < 1 });
    }
    assert.deepEqual(costs[1], costs[0]);
    assert.ok(costs[0].atEnd);
  });

  it('pages as the reader scrolls back, without moving the line being read', async () => {
    const chat = await open({ prepare: filledWith(3000) });
    const rowInView = () =>
      chat.page.evaluate(() => document.elementFromPoint(100, 200).closest('.row-agent')?.getAttribute('data-index'));
    await chat.log.evaluate((log) => (log.scrollTop = log.scrollHeight / 2));
    await chat.frames();
    assert.ok(Math.abs((await until('a paged row', rowInView)) - 1500) < 100);
    for (let step = 0; step < 8; step++) {
      await until('the pages', async () => (await chat.page.locator('.row-missing').count()) === 0);
      const row = chat.page.locator(`[data-index="${await rowInView()}"]`);
      const top = await topOf(row);
      await chat.log.evaluate((log) => (log.scrollTop -= 300));
      await chat.frames();
      assert.ok(Math.abs((await topOf(row)) - top - 300) <= 1);
    }
    await chat.log.evaluate((log) => (log.scrollTop = 0));
    await chat.sees('Message 1.');
    assert.ok((await topOf(chat.page.locator('[data-index="0"]'))) >= 0);
    await chat.button('Scroll to the End').click();
    await chat.sees('Message 2999.');
  });

  it('finds a word in a folded tool result at message 3 of 2,000, opens it and marks it', async () => {
    const text = `${'filler line\n'.repeat(900)}the Zebra is here\n${'filler line\n'.repeat(200)}`;
    const at = {
      3: tool('t', { title: 'Search', content: [{ kind: 'text', text }] }),
      900: { ...say('zebra, zebra'), messageId: 'z' },
    };
    const chat = await open({ prepare: filledWith(2000, at) });
    const marked = (expected) =>
      until(`the mark at ${expected}`, async () => {
        const found = await chat.page.evaluate(() => {
          const [range] = (CSS.highlights.get('found-current') as any) ?? [];
          const box = range?.getBoundingClientRect();
          const seen = box && document.elementFromPoint(box.x + 2, box.y + 2)?.contains(range.startContainer);
          return seen && `${range} ${range.startContainer.parentElement.closest('.row').dataset.index}`;
        });
        return found === expected;
      });
    await chat.prompt.press('Control+f');
    await chat.page.keyboard.type('zebra');
    await chat.sees('1 of 3');
    await marked('Zebra 3');
    await chat.page.keyboard.press('Shift+Enter');
    await chat.sees('3 of 3');
    await marked('zebra 900');
    await chat.page.keyboard.press('Escape');
    chat.post({ type: 'reveal', index: 1200, text: 'message' });
    await marked('Message 1200');
  });

  it('asks for a snapshot when it has missed a patch', async () => {
    const chat = await open();
    await chat.startTurn();
    await chat.sees('Working…');
    let dropped = false;
    chat.drops = (message) => !dropped && (dropped = JSON.stringify(message).includes('One.'));
    chat.emit(say('One.'));
    await until('the dropped patch', () => dropped);
    chat.emit(say(' Two.'));
    await chat.sees('One. Two.');
  });

  it('folds thinking, and nests and folds subagents', async () => {
    const chat = await open();
    await chat.startTurn();
    const subagent = (id) => ({ type: 'subagent', id, subagent: { title: `Helper ${id}` } });
    const thought = `Hmm.\n\n${'Ponder. '.repeat(150)}\n\nDecided.`;
    chat.emit({ ...say(thought), role: 'thought' }, subagent('a'), subagent('b'));
    chat.emit({ ...say('From b'), parent: 'b' }, { ...say('From a'), parent: 'a' });
    await chat.sees('From a');
    assert.match(await chat.log.textContent(), /Thinking[^P]*Helper a.*From a.*Helper b.*From b/);
    await chat.button(/Helper a/).click();
    await chat.button(/Thinking/).click();
    await chat.sees('Decided.');
    assert.doesNotMatch(await chat.log.textContent(), /From a/);
  });

  it('watches a long command live and stops it', async () => {
    const stopped = [];
    const chat = await open({ link: { stopTool: async (id) => void stopped.push(id) } });
    await chat.startTurn();
    const print = (text) => chat.emit({ type: 'tool-output', id: 't', text });
    chat.emit(tool('t', { title: 'make', status: 'in_progress', stoppable: true }));
    print(`first line\n${'line\n'.repeat(100_000)}`);
    await chat.button(/make/).click();
    await chat.sees(/first line[^]*characters cut/);
    print('\x1b[31mnewest');
    await chat.page.locator('.output span', { hasText: 'newest' }).waitFor();
    await chat.button('End Command').click();
    await until('the stop', () => stopped[0] === 't');
  });

  it('reviews, rewinds and forks from a turn, and hides what was rewound', async () => {
    const chat = await open({ link: { fork: async () => '', forksAtCursor: true } });
    chat.sessions.observe({ abilities: ['rewind'] });
    await chat.session.disconnect();
    await chat.startTurn('first');
    chat.emit(say('Done.'), END, CHANGES);
    const card = chat.page.getByRole('group', { name: 'Changes' });
    assert.match(await card.textContent(), /src\/cart\.ts.*not reported by the agent.*notes\.md/);
    for (const name of ['Review', /notes\.md/, 'Undo', 'Rewind', 'Fork from Here']) await chat.button(name).click();
    await chat.wasAsked('fork', 0);
    assert.deepEqual(chat.asked.map(String), [
      'review-changes,0',
      'review-file,0:notes.md',
      'rewind,0',
      'rewind,0',
      'fork,0',
    ]);
    chat.session.amend({ rewound: [[0, 3]] });
    await card.waitFor({ state: 'detached' });
    chat.session.amend({ rewound: undefined });
    await chat.sees('Done.');
  });

  it('offers nothing that needs an editor where there is none', async () => {
    const chat = await open({ editor: false });
    await chat.startTurn();
    chat.emit(
      say('See `src/a.ts` and https://a.test/'),
      tool('t', { content: [{ kind: 'diff', path: '/a', newText: 'a' }] }),
    );
    await chat.page.locator('ins').waitFor();
    assert.deepEqual(await chat.page.getByRole('link').allTextContents(), ['https://a.test/']);
    assert.equal(await chat.button(/Open Diff|New Chat|Attach/).count(), 0);
  });
});
