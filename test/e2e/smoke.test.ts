// What rests on VS Code's own Node and on the system. It needs no Unix tool, so it is also for a desktop VS Code.
import { newChat, shownChat } from '../support/chat';
import { inHome, newTerminalSession, terminalIn } from '../support/terminal-tab';
import { openWorkbench } from '../support/workbench';

const ECHO = `process.stdin.on('data', (line) => console.log('heard', String(line).trim().length));
console.log('listening');`;

describe('Muster on this system', function () {
  this.timeout(90_000);
  let w;

  before(async () => {
    const spawn = { command: process.execPath, args: ['{folder}/echo.js'] };
    const echo = {
      'providers/cli/echo/provider.json': { type: 'echo', name: 'Echo', category: 'cli', spawn },
      'providers/cli/echo/echo.js': ECHO,
    };
    w = await openWorkbench({ homeFiles: inHome(echo), settings: { 'muster.defaultProvider': 'demo' } });
  });
  after(() => w?.close());

  it('runs an agent on VS Code’s Node, and finds its words after a reload', async () => {
    const chat = await newChat(w);
    await chat.send('Show me');
    await chat.approval.waitFor();
    await w.reload();
    await shownChat(w, 'This turn was interrupted');
    await w.runCommand('Muster: Search Sessions');
    await w.page.locator('.quick-input-title', { hasText: 'Search Sessions' }).waitFor();
    await w.quickInput.fill('scripted Demo');
    await w.quickPickRows.filter({ hasText: 'It has no model' }).waitFor();
    await w.page.keyboard.press('Escape');
  });

  it('runs a program in a terminal', async () => {
    const terminal = terminalIn(w);
    await newTerminalSession(w, 'Echo');
    await terminal.shows('listening');
    await terminal.submit('four');
    await terminal.shows('heard 4');
  });
});
