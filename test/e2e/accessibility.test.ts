// Every view of ours, in every theme: axe finds nothing, Tab reaches each control, and a narrow view loses nothing.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { dist } from '../../scripts/bundle';
import { axeFindings, keyboardFindings, overflowFindings } from '../support/accessibility';
import { launchBrowser } from '../support/browser';
import { newChat } from '../support/chat';
import { onlyPorts, openSampleIde, SAMPLE_PROVIDERS } from '../support/ide';
import { writeFiles } from '../support/temp';
import { until } from '../support/until';
import { testResults } from '../support/window';
import { openWorkbench } from '../support/workbench';
import { closeServers, servedWindow } from '../unit/api/served-window';
import { chatPages, END, permission, say, THEMES } from './chat-page/chat-page';
import { SCENES } from './chat-page/scenes';

describe('accessibility', function () {
  this.timeout(45_000);
  let found;
  beforeEach(() => void (found = []));

  async function check(where, frame, ...checks) {
    if (process.env.TEST_SHOTS) await frame.page().screenshot({ path: join(testResults, `${where}.png`) });
    for (const findings of checks) found.push(...(await findings(frame)).map((line) => `${where}: ${line}`));
  }

  describe('of the chat', () => {
    const open = chatPages();
    for (const [name, play] of Object.entries(SCENES)) {
      it(name, async () => {
        const chat = await open({ height: 900, link: { steer: async () => true } });
        const frame = chat.page.mainFrame();
        await play(chat);
        for (const theme of THEMES) {
          await chat.setTheme(theme);
          await check(`chat-${name}-${theme}`, frame, axeFindings);
        }
        await chat.setTheme('dark');
        await chat.page.setViewportSize({ width: 300, height: 700 });
        await chat.frames();
        await check(`chat-${name}-narrow`, frame, overflowFindings, keyboardFindings);
        assert.deepEqual(found, []);
      });
    }
  });

  describe('of the pages in VS Code', () => {
    let w, ide, spare, chat, providers, tools, code;
    const tab = (name) => tools.getByRole('tab', { name }).click();

    before(async () => {
      ide = await openSampleIde();
      await ide.show();
      spare = await launchBrowser();
      w = await openWorkbench({
        viewport: { width: 2200, height: 1100 },
        env: { GEMINI_API_KEY: 'fake', OTHER_TOKEN: 'fake' },
        settings: {
          ...(await onlyPorts({ sample: [ide.port] })),
          'muster.chat.location': 'sideBar',
          'muster.api.enabled': true,
          'muster.api.port': 0,
          'muster.api.publicUrl': 'https://laptop.example.net',
        },
      });
      writeFiles(join(w.home, '.muster'), { ...SAMPLE_PROVIDERS, 'providers/broken/provider.json': '{' });
      chat = await newChat(w, 'Demo');
      await chat.send('Hello');
      // Side by side, so that each theme is set once.
      await w.runCommand('Muster: Providers');
      providers = await w.frameWith('.panel');
      await providers.getByRole('textbox', { name: 'Search providers' }).fill('google');
      await providers.getByRole('region', { name: 'Gemini CLI', exact: true }).locator('.toggle').click();
      await providers.locator('.details').waitFor();
      await w.runCommand('View: New Editor Group to the Right');
      await w.runCommand('Muster: Show Dashboard QR Code');
      code = await w.frameWith('img[alt*="QR"]');
      await w.runCommand('View: New Editor Group to the Right');
      await w.runCommand('Muster: Provider Console');
      await w.pick(/^\s*sample(?!-)/);
      await w.dialog.getByRole('button', { name: 'Continue' }).click();
      tools = await w.frameWith('.screen img');
      await tab('Run');
      await tools.getByRole('button', { name: 'Run Script' }).click();
      await tools.getByLabel('Result').waitFor();
      await tab('Verify');
      await tools.getByRole('button', { name: 'Run Checklist' }).click();
      await until('the checklist to end', async () => {
        const skip = w.dialog.getByRole('button', { name: 'Skip' });
        if (await skip.isVisible()) await skip.click();
        const isLastListed = await tools.getByLabel('Checks').getByText('dismissNotification').isVisible();
        return isLastListed && tools.getByRole('button', { name: 'Run Checklist' }).isEnabled();
      });
      await tab('Inspect');
      await tools.locator('.screen img').click({ position: { x: 8, y: 8 } });
      await tools.getByLabel('Proposed selectors').waitFor();
      await chat.approval.waitFor();
    });
    after(() => Promise.all([w?.close(), ide?.close(), spare?.close()]));

    /** The code's panel allows no script, and axe needs timers, so it gets a copy. */
    async function copyOf(frame) {
      const [page] = spare.pages();
      await page.reload();
      await page.setViewportSize(await frame.evaluate('({ width: innerWidth, height: innerHeight })'));
      const background = '<style>html { background: var(--vscode-editor-background) }</style>';
      await page.setContent((await frame.content()).replace(/<meta http-equiv[^>]*>/, background));
      return page.mainFrame();
    }

    async function checkAll(when, ...checks) {
      for (const [name, frame] of Object.entries({ 'side-bar': chat.frame, providers, code: await copyOf(code) }))
        await check(`${name}-${when}`, frame, ...checks);
      for (const name of ['Inspect', 'Run', 'Wizard', 'Verify']) {
        await tab(name);
        await check(`console-${name}-${when}`, tools, ...checks);
      }
    }

    for (const theme of THEMES) {
      it(`in the ${theme} theme`, async () => {
        w.setTheme(theme);
        for (const frame of [chat.frame, providers, code, tools])
          await frame.locator(`body[data-vscode-theme-kind="vscode-${theme}"]`).waitFor();
        await checkAll(theme, axeFindings);
        assert.deepEqual(found, []);
      });
    }

    it('by keyboard, and narrow', async () => {
      await w.page.setViewportSize({ width: 1500, height: 1100 });
      await until('narrow pages', () => providers.evaluate('innerWidth < 450'));
      await checkAll('narrow', overflowFindings, keyboardFindings);
      assert.deepEqual(found, []);
    });
  });

  describe('of the dashboard', () => {
    let browser;
    after(() => Promise.all([browser?.close(), closeServers()]));

    it('on a phone and a desktop, light and dark, and in the system’s high contrast', async () => {
      browser = await launchBrowser();
      const w = await servedWindow({ pages: join(dist, 'webview') });
      await w.working('Explain how the cache is invalidated');
      w.emit(say('It is keyed by content.'), END);
      await w.working('Upgrade the build to the new bundler');
      const command = 'npm install --save-dev esbuild@latest && npm run build';
      w.emit({ type: 'tool', id: 't', call: { title: 'Install esbuild', toolKind: 'execute', command } });
      w.emit(permission('install', { title: 'Install esbuild', toolId: 't' }));
      const session = await w.working('Fix the rounding of cart totals');
      const path = join(w.folder, 'cart.ts');
      const diff = { kind: 'diff', path, oldText: 'return sum;\n', newText: 'return round(sum);\n' };
      const output = '\x1b[32m✔ adds items\x1b[0m\n\x1b[31m✖ rounds totals\x1b[0m';
      w.emit(
        say('Prices are summed as **floats**, so `0.1 + 0.2` shows. See [the spec](https://example.org).\n\n'),
        say('```ts\nconst round = (sum: number) => Math.round(sum * 100) / 100; // cents\n```\n'),
        { type: 'tool', id: 'r', call: { title: 'npm test', toolKind: 'execute', status: 'in_progress', output } },
        { type: 'tool', id: 'e', call: { title: 'Edit cart.ts', toolKind: 'edit', content: [diff] } },
        permission('edit', { title: 'Edit cart.ts', toolId: 'e' }),
      );
      const [page] = browser.pages();
      page.on('dialog', (dialog) => dialog.accept());
      await page.goto((await w.server.link(new URL(w.origin))).url.href);

      async function inspect(name, shown) {
        await shown.first().waitFor();
        for (const [size, width, contrasts] of [
          ['phone', 390, ['none']],
          ['desktop', 1280, ['none', 'active']],
        ]) {
          await page.setViewportSize({ width, height: 844 });
          for (const forcedColors of contrasts) {
            for (const colorScheme of ['light', 'dark']) {
              await page.emulateMedia({ colorScheme, forcedColors });
              const theme = forcedColors === 'active' ? `high-contrast-${colorScheme}` : colorScheme;
              await check(`dashboard-${name}-${size}-${theme}`, page.mainFrame(), axeFindings, overflowFindings);
            }
          }
        }
        await page.emulateMedia({ forcedColors: 'none' });
        await check(`dashboard-${name}`, page.mainFrame(), keyboardFindings);
      }
      await inspect('inbox', page.getByText(command));
      await page.locator(`nav [href$="${session.id}"]`).click();
      await inspect('chat', page.getByText('Prices are summed'));
      await page.getByRole('link', { name: 'New Session' }).click();
      await inspect('new', page.getByRole('button', { name: 'Agent' }));
      await page.getByRole('button', { name: 'Sign Out' }).click();
      await inspect('signed-out', page.getByText('You have signed out.'));
      assert.deepEqual(found, []);
    });
  });
});
