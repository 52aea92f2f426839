import assert from 'node:assert/strict';
import { bundleChat, chatPages, THEMES } from './chat-page';
import { SCENES } from './scenes';

describe('the look of the chat', function () {
  this.timeout(60_000);
  const open = chatPages();

  for (const [name, play] of Object.entries(SCENES)) {
    it(`${name}: axe finds nothing in any theme, and it fits 300 px`, async () => {
      const chat = await open({ height: 900, link: { steer: async () => true } });
      await play(chat);
      const problems = [];
      for (const theme of THEMES) {
        await chat.setTheme(theme);
        if (process.env.TEST_SHOTS) await chat.screenshot(`chat-${name}-${theme}`);
        problems.push(...(await chat.accessibilityProblems()).map((problem) => `${theme} ${problem}`));
      }
      await chat.setTheme('dark');
      await chat.page.setViewportSize({ width: 300, height: 700 });
      await chat.frames();
      if (process.env.TEST_SHOTS) await chat.screenshot(`chat-${name}-narrow`);
      const overflowing = await chat.page.evaluate(() =>
        [...document.querySelectorAll('button, textarea, input, .card, .row, .popup')]
          .filter((element) => element.getBoundingClientRect().right > innerWidth)
          .map((element) => element.outerHTML.slice(0, 100)),
      );
      if (process.env.TEST_SHOTS) {
        await chat.page.setViewportSize({ width: 300, height: 240 });
        await chat.frames();
        await chat.screenshot(`chat-${name}-low`);
      }
      assert.deepEqual([...problems, ...overflowing], []);
    });
  }

  it('loads under 250 KB of script at first', () => {
    const { outputs } = bundleChat().metafile;
    const size = (file) =>
      outputs[file].imports
        .filter(({ kind }) => kind === 'import-statement')
        .reduce((sum, { path }) => sum + size(path), outputs[file].bytes);
    assert.ok(size('page/main.js') < 250_000, `${size('page/main.js')} bytes`);
  });
});
