// Review over real agents in a real VS Code, from the packaged extension.
import assert from 'node:assert/strict';
import { newChat } from '../support/chat';
import { prepareAgents } from '../support/real-agents';
import { statusShows } from '../support/terminal-tab';
import { openWorkbench } from '../support/workbench';
import { commitAll, everything } from '../unit/review/project';

const START_MS = 25_000;

describe('Review of real agents in VS Code', function () {
  this.timeout(90_000);
  let rig, w;

  const answer = (name) => w.dialog.getByRole('button', { name, exact: true }).click();
  const files = () => Object.entries(everything(rig.folder)).filter(([path]) => !path.startsWith('.git/'));

  before(async () => {
    rig = await prepareAgents(['claude', 'codex']);
    commitAll(rig.folder);
    const settings = { 'muster.rules': [{ action: 'allow', kind: 'edit', path: 'hello.txt' }] };
    w = await openWorkbench({ ...rig.workbench, settings, viewport: { width: 1400, height: 1000 } });
    await w.runCommand('Focus on Sessions View');
  });
  after(() => w?.close().finally(rig.stop));

  for (const name of ['Claude', 'Codex']) {
    it(`${name}: undoes and redoes the edit and the shell command's file`, async () => {
      rig.resetFolder();
      const start = files();
      const chat = await newChat(w, name);
      await chat.send('[turn] please');
      const request = w.treeRow(/echo ran/);
      await request.hover({ timeout: START_MS });
      await request.getByRole('button', { name: 'Allow' }).click();
      await chat.paragraphs('All done.').waitFor({ timeout: START_MS });
      await w
        .treeRows('Changes')
        .and(w.treeRow(/shell\.txt/))
        .waitFor();
      await statusShows(w, 'idle');
      const end = files();

      await w.runCommand('Muster: Undo Last Turn');
      assert.match(await w.dialog.innerText(), /by the agent:\s+• hello\.txt[^]*during the turn:\s+• shell\.txt/);
      await answer('Undo');
      await chat.button('Redo').waitFor({ timeout: START_MS });
      assert.deepEqual(files(), start);
      await chat.button('Redo').click();
      await w.notification('Redid the last turn').waitFor({ timeout: START_MS });
      assert.deepEqual(files(), end);

      await w.runCommand('Muster: Keep All Changes');
      await w.treeRows('Changes').first().waitFor({ state: 'detached' });
      await w.runCommand('Notifications: Clear All Notifications');
      await w.runCommand('Muster: Close Session');
      await w.treeRows('Sessions').waitFor({ state: 'hidden' });
    });
  }
});
