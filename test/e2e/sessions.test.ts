import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { driveChat, newChat, shownChat } from '../support/chat';
import { scriptedAgent } from '../support/scripted-agent';
import { until } from '../support/until';
import { openWorkbench } from '../support/workbench';

const command = (line) => ({ title: 'Tidy up', kind: 'execute', rawInput: { command: line } });

describe('sessions and approvals in VS Code', function () {
  this.timeout(60_000);
  let agent, workbench, chat;
  const badge = () =>
    workbench.page
      .locator('.activitybar .action-item', { has: workbench.page.getByLabel(/^Muster(?! Chat)/) })
      .locator('.badge-content');
  const sessionRow = (name) => workbench.treeRows('Sessions').and(workbench.treeRow(name));
  const closeAll = async () => {
    await workbench.runCommand('View: Close All Editors');
    await workbench.runCommand('Focus on Sessions View');
  };
  async function turnOf(text) {
    chat = await newChat(workbench);
    await chat.send(text);
    return agent.nextTurn();
  }

  before(async () => {
    agent = await scriptedAgent();
    workbench = await openWorkbench({
      files: { 'src/a.ts': 'one\ntwo\nthree\n' },
      settings: { 'muster.agents': { scripted: agent.entry }, 'muster.defaultProvider': 'scripted' },
    });
  });
  beforeEach(closeAll);
  after(() => Promise.all([workbench?.close(), agent?.stop()]));

  it('numbers untitled sessions, shares one process, and renames, switches and deletes from the palette', async () => {
    await newChat(workbench);
    await sessionRow(/Scripted #1, idle/).waitFor();
    const turn = await turnOf('Second chat');
    await sessionRow(/Second chat, working/).waitFor();
    turn.end();
    assert.equal(agent.peers.length, 1);

    await workbench.runCommand('Muster: Rename Session');
    await workbench.answerInput('[a](command:x) $(bug)');
    await sessionRow('[a](command:x) $(bug), idle').waitFor();
    await workbench.runCommand('Muster: Switch Session');
    await workbench.pick('Scripted #1');
    await workbench.page.locator('.tab.active', { hasText: 'Scripted #1' }).waitFor();
    await workbench.runCommand('Muster: Close Session');
    await sessionRow(/Scripted #1/).waitFor({ state: 'detached' });
    await workbench.runCommand('Muster: Delete Session');
    await workbench.dialog.getByRole('button', { name: 'Delete' }).click();
    await workbench.treeRows('Sessions').waitFor({ state: 'detached' });
  });

  it('shows a request as a card, a row and a badge, takes no key, and clears all from any of them', async () => {
    const turn = await turnOf('Approvals');
    await workbench.page.keyboard.type('ste');
    const first = turn.ask('1', command('rm -r build'));
    await chat.approval.waitFor();
    await workbench.page.keyboard.type('p 1 yes');
    assert.equal(await chat.composer.inputValue(), 'step 1 yes');
    await sessionRow(/Approvals, needs you/).waitFor();
    await badge().filter({ hasText: '1' }).waitFor();
    const row = workbench.treeRow(/rm -r build/);
    await row.hover();
    await workbench.screenshot('approval');
    await row.getByLabel('Reject').click();
    assert.equal(await first, 'reject');
    await chat.approval.waitFor({ state: 'detached' });

    const second = turn.ask('2', command('make test'));
    await chat.approval.waitFor();
    await workbench.runCommand('Muster: Review Approval');
    await workbench.dialog.getByText('make test').waitFor();
    await workbench.screenshot('approval-modal');
    await workbench.dialog.getByRole('button', { name: 'Allow', exact: true }).click();
    assert.equal(await second, 'allow');
    await badge().waitFor({ state: 'hidden' });
    turn.end();
  });

  it('plays a sound in a hidden chat when a remote window that is not focused needs the user', async () => {
    const turn = await turnOf('Sound');
    await chat.frame.evaluate(`AudioContext = class extends AudioContext {
      close() { globalThis.played = this.currentTime; return super.close(); }
    }; 0`);
    await workbench.runCommand('File: New Untitled Text File');
    const setFocus = (focused) =>
      workbench.page.evaluate(
        `document.hasFocus = () => ${focused}; dispatchEvent(new Event('${focused ? 'focus' : 'blur'}'))`,
      );
    await setFocus(false);
    await workbench.runCommand('Focus on Sessions View');
    void turn.ask('1', command('make'));
    await until('the sound', () => chat.frame.evaluate('globalThis.played > 0')).finally(() => setFocus(true));
    turn.end('cancelled');
    await badge().waitFor({ state: 'hidden' });
    await workbench.runCommand('Clear All Notifications');
  });

  it('declines a form from its row, and opens a requested page once, from its dialog or its card', async () => {
    const visits = [];
    const server = createServer(({ url }, response) => (url.startsWith('/login') && visits.push(url), response.end()));
    await once(server.listen(0, '127.0.0.1').unref(), 'listening');
    // code-server would send 127.0.0.1 through its own proxy.
    const host = `sign-in.localhost:${(server.address() as any).port}`;
    const turn = await turnOf('Questions');
    const ask = (message, params) => turn.request('elicitation/create', { message, ...params });
    const press = async (name, label) => {
      await workbench.treeRow(name).hover();
      await workbench.treeRow(name).getByLabel(label).click();
    };
    const form = ask('Which way?', { mode: 'form', requestedSchema: { properties: { way: { type: 'string' } } } });
    await press(/Which way/, 'Decline');
    assert.deepEqual(await form, { action: 'decline' });

    const paths = ['/login?next=a%26b%3D1', '/login?next=c%2Bd'];
    const accept = async (path, click) => {
      const opened = workbench.browser.waitForEvent('page');
      const answer = ask('Sign in', { mode: 'url', elicitationId: path, url: `http://${host}${path}` });
      await click();
      assert.deepEqual(await answer, { action: 'accept' });
      await until('the visit', () => visits.includes(path));
      await (await opened).close();
    };
    await accept(paths[0], () => chat.frame.getByRole('link', { name: `Open ${host}` }).click());
    await workbench.treeRow(/Sign in/).waitFor({ state: 'detached' });
    await accept(paths[1], async () => {
      await press(/Sign in/, 'Review Approval');
      await workbench.dialog.getByRole('button', { name: `Open ${host}` }).click();
    });
    assert.deepEqual(visits, paths);
    server.close();
    turn.end();
  });

  it('settles three open requests on Stop, and takes the next prompt', async () => {
    const turn = await turnOf('Three');
    const outcomes = ['a', 'b', 'c'].map((id) => turn.ask(id, command(`echo ${id}`)));
    await badge().filter({ hasText: '3' }).waitFor();
    await chat.button('Stop').click();
    await turn.cancelled;
    assert.deepEqual(await Promise.all(outcomes), ['cancelled', 'cancelled', 'cancelled']);
    turn.end('cancelled');
    await badge().waitFor({ state: 'hidden' });
    await chat.approval.waitFor({ state: 'detached' });
    await chat.send('Next');
    const next = await agent.nextTurn();
    assert.equal(next.text, 'Next');
    next.end();
  });

  it('opens a path at its line beside the chat, and a diff in the diff editor', async () => {
    const turn = await turnOf('Links');
    turn.say('See `src/a.ts:3`.');
    const outcome = turn.ask('e', {
      title: 'Edit',
      kind: 'edit',
      content: [{ type: 'diff', path: `${workbench.folder}/src/a.ts`, oldText: 'two\n', newText: 'TWO\n' }],
    });
    await chat.frame.getByRole('link', { name: 'src/a.ts:3' }).click();
    await workbench.page.locator('.statusbar', { hasText: 'Ln 3, Col 1' }).waitFor();
    await chat.approval.getByLabel(/Diff/).click();
    await workbench.page.locator('.monaco-diff-editor', { hasText: 'TWO' }).waitFor();
    await chat.button('Allow').click();
    await outcome;
    turn.end();
  });

  it('moves a chat to the side bar and back, mid-turn and with its draft', async () => {
    const turn = await turnOf('Moving');
    turn.say('First half.');
    await chat.composer.fill('half a thought');
    await workbench.runCommand('Muster: Show Chat in Side Bar');
    await workbench.page.locator('.tab', { hasText: 'Moving' }).waitFor({ state: 'detached' });
    turn.say(' Second half.');
    chat = await shownChat(workbench, 'First half. Second half.');
    assert.equal(await chat.composer.inputValue(), 'half a thought');
    await workbench.page.locator('.part.sidebar .title-label', { hasText: 'Moving' }).waitFor();
    await workbench.screenshot('side-bar');
    await workbench.runCommand('Muster: Show Chat in Editor');
    await workbench.page.locator('.activitybar').getByLabel('Muster Chat').first().waitFor({ state: 'hidden' });
    turn.say(' Third.');
    await shownChat(workbench, 'Second half. Third.');
    turn.end();
  });

  it('runs a command on the side-bar chat while that has the keyboard, though a chat tab is in front', async () => {
    const inSideBar = await turnOf('In the side bar');
    await workbench.runCommand('Muster: Show Chat in Side Bar');
    await workbench.page.locator('.tab', { hasText: 'In the side bar' }).waitFor({ state: 'detached' });
    const sideBar = await shownChat(workbench, 'In the side bar');
    const inTab = await turnOf('In a tab');
    await sideBar.composer.click();
    await workbench.runCommand('Muster: Stop');
    const stopped = [inSideBar, inTab].map((turn) => turn.cancelled.then(() => turn.text));
    assert.equal(await Promise.race(stopped), 'In the side bar');
    for (const turn of [inSideBar, inTab]) turn.end();
    await sideBar.status('idle').waitFor();
    await sideBar.composer.click();
    await workbench.runCommand('Muster: Close Session');
    await workbench.page.locator('.activitybar').getByLabel('Muster Chat').first().waitFor({ state: 'hidden' });
  });

  it('keeps its text, its open request and its draft when only its page is made anew', async () => {
    const turn = await turnOf('Page reload');
    turn.say('Before the reload.');
    const outcome = turn.ask('t1', command('make'));
    await chat.approval.waitFor();
    await chat.composer.fill('Half a thought');
    await chat.frame.evaluate('document.body.id = "old"');
    await workbench.runCommand('Developer: Reload Webviews');
    chat = driveChat(await workbench.frameWith('body:not(#old) .request'));
    await chat.paragraphs('Before the reload.').waitFor();
    assert.equal(await chat.composer.inputValue(), 'Half a thought');
    await chat.button('Allow').click();
    assert.equal(await outcome, 'allow');
    turn.end();
    await chat.status('idle').waitFor();
  });

  it('comes back from a reload mid-turn with its text once, its draft, and Continue', async () => {
    const turn = await turnOf('Reloading');
    turn.say('Before the cut.');
    await chat.paragraphs('Before the cut.').waitFor();
    await chat.composer.fill('my draft');
    await workbench.reload();
    await until('the agent to end', () => !turn.peer.alive);
    chat = await shownChat(workbench, 'This turn was interrupted.');
    assert.equal(await chat.paragraphs('Before the cut.').count(), 1);
    assert.equal(await chat.composer.inputValue(), 'my draft');
    await chat.button('Continue').click();
    const next = await agent.nextTurn();
    await chat.frame.getByText(/afresh/).waitFor();
    await workbench.screenshot('continued');
    next.end();
  });

  it('leaves no agent and loses no turn when the extension host is killed', async () => {
    const turn = await turnOf('Crashing');
    turn.say('Before the crash.');
    await chat.paragraphs('Before the crash.').waitFor();
    await workbench.runCommand('Muster: Search Sessions');
    await workbench.quickInput.fill('Before the crash');
    await workbench.quickPickRows.filter({ hasText: 'Crashing' }).waitFor();
    await workbench.page.keyboard.press('Escape');
    workbench.killExtensionHost();
    await until('the agent to end', () => !turn.peer.alive);
    chat = await shownChat(workbench, 'This turn was interrupted.');
    assert.equal(await chat.paragraphs('Before the crash.').count(), 1);
    await chat.send('After');
    (await agent.nextTurn()).end();
    assert.deepEqual(
      workbench.pageErrors.filter((error) => error.includes('dist/webview')),
      [],
    );
  });
});
