import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { newChat, shownChat } from '../support/chat';
import { AGENT_NAMES, prepareAgents } from '../support/real-agents';
import { openWorkbench } from '../support/workbench';

const SHOWN_AS = {
  claude: 'Claude Code',
  codex: 'Codex',
  gemini: 'Gemini CLI',
  opencode: 'OpenCode',
  qwen: 'Qwen Code',
  copilot: 'Copilot',
};
const SLOW = { timeout: 60_000 };

describe('a real agent in VS Code', function () {
  this.timeout(150_000);
  let rig, workbench;

  before(async () => {
    rig = await prepareAgents(AGENT_NAMES);
    // The rest of what the agents need reaches them from VS Code's own environment.
    const agents = { codex: { env: rig.envOf('codex') } };
    workbench = await openWorkbench({ ...rig.workbench, settings: { 'muster.agents': agents } });
  });
  after(() => Promise.all([workbench?.close(), rig?.stop()]));

  for (const name of AGENT_NAMES) {
    it(`${name} edits and runs once approved, and continues its session after a reload`, async () => {
      rig.resetFolder();
      const file = (path) => readFileSync(join(rig.folder, path), 'utf8');
      let chat = await newChat(workbench, SHOWN_AS[name]);
      await chat.send('[turn] greet the agent');

      await chat.approval.filter({ hasText: 'agent' }).filter({ hasText: 'hello.txt' }).waitFor(SLOW);
      assert.equal(file('hello.txt'), 'hello world\n');
      await workbench.screenshot(`${name}-edit`);
      await chat.approval.locator('button.primary').click();
      await chat.approval.filter({ hasText: 'echo ran > shell.txt' }).locator('button.primary').click(SLOW);
      await chat.paragraphs('All done.').waitFor(SLOW);
      await chat.status('idle').waitFor(SLOW);
      assert.deepEqual([file('hello.txt'), file('shell.txt')], ['hello agent\n', 'ran\n']);

      await workbench.reload();
      chat = await shownChat(workbench, 'All done.');
      const heard = [];
      rig.models[name].on('[again]', {
        response: ({ messages }) => (heard.push(JSON.stringify(messages)), { content: 'Still here.' }),
      });
      await chat.send('[again]');
      await chat.paragraphs('Still here.').waitFor(SLOW);
      await chat.status('idle').waitFor(SLOW);
      await workbench.screenshot(`${name}-continued`);
      assert.match(heard[0], /greet the agent.*All done\./s, 'the model is given the earlier turn');
      for (const text of ['greet the agent', 'I will edit the file', 'All done.']) {
        assert.equal((await chat.frame.locator('body').innerText()).split(text).length, 2, `"${text}" shows once`);
      }
      await workbench.runCommand('Muster: Close Session');
    });
  }
});
