// What Muster costs a window, each figure beside its yardstick from the same run.
//
//   npm run bench window -- [--opening] [--sessions] [--growth]
import { statSync } from 'node:fs';
import { main } from '../../scripts/main';
import { vsixPath } from '../../scripts/paths.mjs';
import { shownChat } from '../../test/support/chat';
import { onlyPorts, openSampleIde, SAMPLE_PROVIDERS } from '../../test/support/ide';
import { openWorkbench, type Workbench, type WorkbenchOptions } from '../../test/support/workbench';
import { clients, loadAgent } from '../chat/clients';
import { median } from '../figures';
import { repository } from '../repository';
import { costsOf, type Costs } from './growth';
import { cpuSample, manySessions } from './many-sessions';
import { activationMs, openingMs } from './opening';

/** A window opens its first chat only once, so it takes several for a median. */
const WINDOWS = 5;
/** Each grows tenfold in turn, while the others stay. */
const BASE = { steps: 200, sessions: 2, files: 2000 };

type Opening = Awaited<ReturnType<typeof openingMs>>;

const agent = loadAgent(1);
const MUSTER: WorkbenchOptions = {
  settings: clients.muster.settings(agent),
  homeFiles: {
    ...Object.fromEntries(Object.entries(SAMPLE_PROVIDERS).map(([path, file]) => [`.muster/${path}`, file])),
    '.muster/providers/cli/quiet/provider.json': {
      type: 'quiet',
      name: 'Quiet',
      category: 'cli',
      spawn: { command: 'cat' },
    },
  },
};

async function inWorkbench<T>(options: WorkbenchOptions, work: (workbench: Workbench) => Promise<T>): Promise<T> {
  const workbench = await openWorkbench(options);
  try {
    return await work(workbench);
  } finally {
    await workbench.close();
  }
}

const round = (value: number) => Number(value.toFixed(2));
const under = (figure: number, target: number) => ({ figure: round(figure), target, met: figure < target });
const beside = (figure: number, yardstick: number, target: number) => ({
  figure: round(figure),
  yardstick: round(yardstick),
  ratio: round(figure / yardstick),
  target,
  met: figure / yardstick <= target,
});

const parts = {
  async opening() {
    const floorOptions = { vsix: clients.floor.extension(), settings: clients.floor.settings(agent) };
    const [floor, muster]: [Opening[], (Opening & { activation: number })[]] = [[], []];
    while (muster.length < WINDOWS) {
      floor.push(await inWorkbench(floorOptions, (workbench) => openingMs(workbench, 'Open the Floor')));
      await inWorkbench(MUSTER, async (workbench) => {
        const activation = await activationMs(workbench);
        muster.push({ activation, ...(await openingMs(workbench, 'Muster: New Chat')) });
      });
    }
    const of = (runs: Opening[], key: keyof Opening) => median(runs.flatMap((run) => run[key]));
    return {
      'activation, ms': under(median(muster.map(({ activation }) => activation)), 30),
      'first New Chat against floor, ms': beside(of(muster, 'first'), of(floor, 'first'), 1.3),
      'later New Chat against floor, ms': beside(of(muster, 'later'), of(floor, 'later'), 1.3),
      "the chat's first load, KB of script": under(of(muster, 'scriptBytes') / 1000, 250),
      'VSIX, MB': under(statSync(vsixPath).size / 1e6, 6),
    };
  },

  async sessions() {
    const ide = await openSampleIde();
    try {
      await ide.show();
      const withoutMuster = await inWorkbench({ vsix: false }, async (workbench) => {
        await workbench.runCommand('Terminal: Create New Terminal in Editor Area');
        await workbench.page.locator('.xterm.focus').waitFor();
        return cpuSample(workbench);
      });
      const settings = { ...MUSTER.settings, ...(await onlyPorts({ sample: [ide.port] })) };
      return await inWorkbench({ ...MUSTER, settings }, async (workbench) => {
        const many = await manySessions(workbench);
        await workbench.runCommand('Muster: Attach to IDE');
        await workbench.pick(/^\s*sample(?!-)/);
        await workbench.dialog.getByRole('button', { name: 'Continue' }).click();
        await (await shownChat(workbench, 'Chat 1')).status('idle').waitFor();
        await workbench.runCommand('Muster: New Terminal Session');
        await workbench.pick('Quiet');
        await workbench.page.locator('.xterm.focus').waitFor();
        return {
          'agent processes for ten chats': under(many.agentProcesses, 2),
          'a key while ten stream against at rest, ms': beside(many.keyWhileStreamingMs, many.keyAtRestMs, 1.5),
          'a key while one streams against at rest, ms': beside(many.keyWithOneMs, many.keyAtRestMs, 1.5),
          'ten streaming against one, CPU ms': beside(many.tenCpuMs.first, many.oneCpuMs.first, 1.3),
          'the same, later on': beside(many.tenCpuMs.later, many.oneCpuMs.later, 1.3),
          'ten idle, a terminal and an IDE against no Muster, CPU ms': {
            figure: await cpuSample(workbench),
            yardstick: withoutMuster,
          },
        };
      });
    } finally {
      await ide.close();
    }
  },

  async growth() {
    const rows: Record<string, ReturnType<typeof beside>> = {};
    for (const [name, base] of Object.entries(BASE)) {
      const costs: Costs[] = [];
      for (const size of [base, base * 10]) {
        const { files, ...load } = { ...BASE, [name]: size };
        costs.push(await inWorkbench({ ...MUSTER, folder: await repository(files) }, (it) => costsOf(it, load)));
      }
      const [small, large] = costs as [Costs, Costs];
      for (const cost of Object.keys(small) as (keyof Costs)[])
        rows[`${base * 10} ${name} against ${base}, ${cost}`] = beside(large[cost], small[cost], 1.2);
    }
    return rows;
  },
};

main(async () => {
  const wanted = process.argv.slice(2).map((name) => name.replace(/^--/, ''));
  for (const [name, measure] of Object.entries(parts)) {
    if (wanted.length === 0 || wanted.includes(name)) console.table(await measure());
  }
});
