// Stages each picture: real agents, whose model is scripted, at work on the sample folder.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { newChat } from '../test/support/chat';
import { prepareAgents } from '../test/support/real-agents';
import { tempFolder } from '../test/support/temp';
import { openWorkbench } from '../test/support/workbench';
import { main } from './main';
import { projectRoot } from './paths.mjs';

const ASK = 'Fix the discount';
const REASON = `The discount is a **percentage**, but \`cart.mjs:3\` subtracts it as if it were cents.

| Cart | Expected | Actual |
| --- | --: | --: |
| 1,000 cents, 10% off | 900 | 990 |

I'll scale the sum, round once, and run the tests.`;

main(async () => {
  const folder = join(tempFolder(), 'shop');
  cpSync(join(projectRoot, 'scripts/sample'), folder, { recursive: true });
  const rig = await prepareAgents(['claude', 'codex', 'gemini'], { folder });
  const file_path = join(folder, 'cart.mjs');
  const fix = {
    old_string: '  return sum - discountPercent;',
    new_string: '  const off = (sum * discountPercent) / 100;\n  return Math.round(sum - off);',
  };
  const test = { command: 'node --test --test-reporter=spec', description: 'Run the tests' };
  rig.models.claude.onToolCalls(
    ASK,
    [
      ['Read', { file_path }],
      ['Edit', { file_path, ...fix }],
      ['Bash', test],
    ],
    REASON,
  );
  rig.models.codex.on('Explain', { response: { content: 'It adds up the items in whole cents.' } });
  rig.models.gemini.on('Write', {
    response: { content: Array.from({ length: 2000 }, (_, index) => `word${index}`).join(' ') },
    latency: 200,
  });

  const settings = {
    'muster.agents': { codex: { env: rig.envOf('codex') } },
    'editor.minimap.enabled': false,
    'muster.alerts.finished': false,
    'files.exclude': { 'hello.txt': true },
  };
  const workbench = await openWorkbench({ ...rig.workbench, settings, viewport: { width: 1440, height: 820 } });
  const { page, runCommand } = workbench;
  const shoot = async (name: string) => {
    await runCommand('Clear All Notifications');
    await page.locator('.part.statusbar').blur();
    await page.mouse.move(0, 0);
    await page.screenshot({ path: join(projectRoot, 'docs/images', `${name}.png`) });
  };
  try {
    const codex = await newChat(workbench, 'Codex');
    await codex.send('Explain the cart');
    await codex.paragraphs('whole cents').waitFor();
    const gemini = await newChat(workbench, 'Gemini CLI');
    await gemini.send('Write the release notes');
    await gemini.paragraphs('word').waitFor();
    await runCommand('View: Close All Editors');
    await workbench.openFile('cart.mjs');
    await runCommand('Focus on Sessions View');

    const chat = await newChat(workbench, 'Claude Code');
    await chat.send(ASK);
    await chat.approval.filter({ hasText: 'Math.round' }).waitFor();
    await shoot('chat');
    await chat.approval.locator('button.primary').click();
    await chat.approval.filter({ hasText: 'node --test' }).locator('button.primary').click();
    await chat.frame.getByRole('group', { name: 'Changes' }).waitFor();
    await runCommand('Muster: Review Changes');
    await page.locator('.multiDiffEntry .view-line', { hasText: 'Math.round' }).first().waitFor();
    await shoot('review');

    await runCommand('View: Close All Editors');
    await runCommand('Muster: Providers');
    await workbench.frameWith('text=Claude Code');
    await shoot('providers');
  } finally {
    await workbench.close();
  }
  // One model is still streaming, and would be waited for.
  process.exit();
});
