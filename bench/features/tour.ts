// One pass through the features in a new window, so that each figure includes the loading of its code.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { COMPOSER, newChat } from '../../test/support/chat';
import { scriptedAgent } from '../../test/support/scripted-agent';
import { openWorkbench } from '../../test/support/workbench';
import { msUntilShown } from '../on-screen';
import { pathOf, repository } from '../repository';

/** Lets what the last step set off end before the next is timed. */
const BETWEEN_STEPS_MS = 600;
const ROW = '.quick-input-list .monaco-list-row';

export interface Sizes {
  files: number;
  changed: number;
  messages: number;
  providers: number;
}

const terminalProviders = (count: number) =>
  Array.from({ length: count }, (_, at) => [
    `.muster/providers/cli/own-${at}/provider.json`,
    {
      type: `own-${at}`,
      name: `Own ${at}.`,
      category: 'cli',
      spawn: { command: 'sh', args: ['-c', 'echo ready; cat'] },
    },
  ]);

export async function timeFeatures({ files, changed, messages, providers }: Sizes): Promise<Record<string, number>> {
  const [agent, folder] = await Promise.all([scriptedAgent(), repository(files)]);
  const agents = { scripted: agent.entry, other: { ...agent.entry, name: 'Other Agent' } };
  const workbench = await openWorkbench({
    folder,
    homeFiles: Object.fromEntries(terminalProviders(providers)),
    settings: { 'muster.agents': agents, 'muster.defaultProvider': 'scripted' },
  });
  const { page, runCommand, pick, dialog, quickInput } = workbench;
  const figures: Record<string, number> = {};
  async function time(name: string, selector: string, text: string, act: () => unknown): Promise<void> {
    await sleep(BETWEEN_STEPS_MS);
    figures[name] = await msUntilShown(page, selector, text, act);
  }

  try {
    const chat = await newChat(workbench);
    await chat.status('idle').waitFor();
    const mention = (at: number) => () => chat.composer.fill(`@file-${at}.ts`);
    await time('a first @ mention', '[role=option]', `file-${files - 1}.ts`, mention(files - 1));
    await time('a later @ mention', '[role=option]', `file-${files / 2}.ts`, mention(files / 2));

    let turn: Awaited<ReturnType<typeof agent.nextTurn>>;
    const prompt = (text: string) => async () => {
      await chat.send(text);
      (turn = await agent.nextTurn()).say(`Heard ${text}`);
    };
    await time('a first prompt, to its reply', 'p', 'Heard one', prompt('one'));
    for (let at = 0; at < messages / 2; at++) {
      turn!.say(`Step ${at} looks at the ${at === 1 ? 'quokka' : 'parser'}, and at what calls it.\n\n`.repeat(4));
      turn!.tool(`read-${at}`, { title: `Read ${pathOf(at % files)}`, kind: 'read', status: 'completed' });
    }
    turn!.end();
    await chat.status('idle').waitFor();
    await time('a later prompt, to its reply', 'p', 'Heard two', prompt('two'));

    const call = { title: 'Run the tests', kind: 'execute', rawInput: { command: 'npm test' } } as const;
    await time('an approval, to its card', '[aria-label=Approval]', 'npm test', () => {
      void turn.ask('test', call).then(() => turn.say('Allowed.'));
    });
    await time('Allow, to the next words', 'p', 'Allowed.', () => chat.button('Allow').click());

    const paths = Array.from({ length: changed }, (_, at) => join(folder, pathOf(at * Math.floor(files / changed))));
    for (const path of paths) appendFileSync(path, '// wombat\n');
    turn!.tool('edit', {
      title: 'Edit',
      kind: 'edit',
      status: 'completed',
      locations: paths.map((path) => ({ path })),
    });
    await time("a turn's end, to its changes", '.changes', `${changed} files`, () => turn.end());

    await runCommand('Muster: Find in Chat');
    const find = () => chat.frame.getByRole('textbox', { name: 'Find' }).fill('quokka');
    await time('Find in Chat', '.find-bar', ' of 4', find);
    await chat.button('Close Find').click();

    await time('Review Changes', '.multiDiffEntry .view-line', 'wombat', () => runCommand('Muster: Review Changes'));
    await runCommand('View: Close Editor');
    await time('Undo Last Turn, to its question', '.monaco-dialog-box', 'file-0.ts', () =>
      runCommand('Muster: Undo Last Turn'),
    );
    await time('Undo, until done', 'button', 'Redo', () =>
      dialog.getByRole('button', { name: 'Undo', exact: true }).click(),
    );

    await time('Switch Session, to its list', ROW, 'Scripted', () => runCommand('Muster: Switch Session'));
    await page.keyboard.press('Escape');
    await runCommand('Muster: Continue With');
    await quickInput.fill('Other Agent');
    await time('Continue With, to the brief', COMPOSER, 'Heard two', () => pick('Other Agent'));

    await runCommand('Muster: New Terminal Session');
    await quickInput.fill('Own 0.');
    await time('a terminal, to its output', '.xterm-rows', 'ready', () => pick('Own 0.'));
    await time('Providers', 'main', 'Demo', () => runCommand('Muster: Providers'));
    await time('Doctor', '.view-lines', 'This machine', () => runCommand('Muster: Doctor'));
    return figures;
  } catch (error) {
    await workbench.screenshot('bench-features');
    throw error;
  } finally {
    await Promise.all([workbench.close(), agent.stop()]);
  }
}
