// The less travelled ways from the Providers page.
import { script, userProvider } from '../support/catalog';
import { serveFiles, tarGz } from '../support/downloads';
import { writeFiles } from '../support/temp';
import { until } from '../support/until';
import { openWorkbench } from '../support/workbench';

describe('the Providers page’s dialogs', function () {
  this.timeout(60_000);
  let w, server;
  const shot = (name) => process.env.TEST_SHOTS && w.screenshot(`providers-${name}`);

  async function openPage() {
    await w.runCommand('View: Close All Editors');
    await w.runCommand('Muster: Providers');
    return w.frameWith('.panel');
  }

  before(async () => {
    const manifest = { type: 'nebula', name: 'Nebula', category: 'acp', spawn: { command: 'far-nebula' } };
    server = await serveFiles({
      '/team.tgz': tarGz({ 'team/acp/nebula/provider.json': JSON.stringify(manifest, null, 2) }),
    });
    w = await openWorkbench({
      settings: { 'muster.upstream.archive': `${server.url}/team.tgz` },
      builtIns: ['json-language-features'],
    });
  });

  after(async () => {
    await w?.close();
    server?.stop();
  });

  it('shows what an archive would change, and goes on waiting for consent', async () => {
    await (await openPage()).getByRole('button', { name: 'Review…' }).click();
    await w.dialog.getByRole('button', { name: 'Show the Changes' }).click();
    await w.page.locator('.view-line', { hasText: 'far-nebula' }).first().waitFor();
    await shot('changes');
    await (await openPage()).getByRole('button', { name: 'Review…' }).waitFor();
  });

  it('installs another way, with sudo only when asked, and leaves the password to a terminal', async () => {
    const install = [{ command: ['false'] }, { command: ['get-orbit'], elevation: 'on-failure' }];
    writeFiles(w.home, {
      ...userProvider('orbit', { name: 'Orbit', install }),
      'bin/get-orbit': script('[ -n "$AS_ROOT" ] || { echo EACCES; exit 1; }; cp ~/bin/get-orbit ~/bin/orbit'),
      // A stand-in that asks for a password as sudo does.
      'bin/sudo': script(
        `[ "$1" = -n ] && echo 'sudo: a password is required' && exit 1\nprintf Password:; read -r _; AS_ROOT=1 "$@"`,
      ),
    });
    const page = await openPage();
    const answer = (name) => w.dialog.getByRole('button', { name, exact: true }).click();
    await page.getByRole('button', { name: 'Install: Orbit' }).click();
    await answer('Other Ways…');
    await w.pick('get-orbit');
    await answer('Install');
    await w.dialog.getByText('sudo get-orbit').waitFor();
    await shot('sudo');
    await answer('Retry with sudo');
    await answer('Run in a Terminal');
    await w.page.locator('.xterm:visible .xterm-rows', { hasText: 'Password:' }).waitFor();
    await w.page.locator('.xterm:visible .xterm-screen').click();
    await w.page.keyboard.press('Enter');
    await page.getByRole('button', { name: 'Chat: Orbit' }).waitFor();
  });

  it('completes the fields of a provider.json', async () => {
    writeFiles(w.home, { '.muster/providers/broken/provider.json': '{\n// Mine\n\n}' });
    const page = await openPage();
    await page
      .locator('.notice', { hasText: /broken.provider\.json/ })
      .getByText('Open', { exact: true })
      .click();
    await w.page.locator('.view-line', { hasText: 'Mine' }).click();
    await w.page.keyboard.press('ArrowDown');
    await until('a suggestion', async () => {
      const suggestion = w.page.locator('.suggest-widget .monaco-list-row', { hasText: 'adhdevTypes' });
      await w.page.keyboard.press('Control+Space');
      return suggestion.waitFor({ timeout: 1000 }).then(
        () => true,
        () => w.page.keyboard.press('Escape'),
      );
    });
    await shot('completion');
    await w.page.keyboard.press('Escape');
  });
});
