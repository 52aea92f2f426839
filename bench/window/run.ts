// What Muster costs a window, each figure beside its yardstick from the same run.
//
//   npm run bench window -- [--opening] [--sessions] [--growth]
import { statSync } from 'node:fs';
import { main } from '../../scripts/main';
import { vsixPath } from '../../scripts/paths.mjs';
import { newChat } from '../../test/support/chat';
import { openWorkbench, type Workbench, type WorkbenchOptions } from '../../test/support/workbench';
import { clients, loadAgent } from '../chat/clients';
import { cpuSample, manySessions, memoryAfter } from './many-sessions';
import { activationMs, openingMs } from './opening';

const agent = loadAgent(1);
const MUSTER: WorkbenchOptions = {
  settings: clients.muster.settings(agent),
  homeFiles: {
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
    const floor = await inWorkbench(floorOptions, (workbench) => openingMs(workbench, 'Open the Floor'));
    return inWorkbench(MUSTER, async (workbench) => {
      const activation = await activationMs(workbench);
      const muster = await openingMs(workbench, 'Muster: New Chat');
      return {
        'activation, ms': under(activation, 30),
        'first New Chat against floor, ms': beside(muster.first, floor.first, 1.3),
        'later New Chat against floor, ms': beside(muster.later, floor.later, 1.3),
        "the chat's first load, KB of script": under(muster.scriptBytes / 1000, 250),
        'VSIX, MB': under(statSync(vsixPath).size / 1e6, 6),
      };
    });
  },

  async sessions() {
    const withoutMuster = await inWorkbench({ vsix: false }, async (workbench) => {
      await workbench.runCommand('Terminal: Create New Terminal in Editor Area');
      return cpuSample(workbench);
    });
    return inWorkbench(MUSTER, async (workbench) => {
      const many = await manySessions(workbench);
      await workbench.runCommand('Muster: New Terminal Session');
      await workbench.pick('Quiet');
      return {
        'agent processes for ten chats': under(many.agentProcesses, 2),
        'a key while ten stream against at rest, ms': beside(many.keyWhileStreamingMs, many.keyAtRestMs, 1.5),
        'ten streaming against one, CPU ms': beside(many.tenStreamingCpuMs, many.oneStreamingCpuMs, 1.3),
        'ten idle and a terminal against no Muster, CPU ms': {
          figure: await cpuSample(workbench),
          yardstick: withoutMuster,
        },
      };
    });
  },

  growth: () =>
    inWorkbench(MUSTER, async (workbench) => {
      const chat = await newChat(workbench);
      const small = await memoryAfter(workbench, chat, 200);
      const large = await memoryAfter(workbench, chat, 1800);
      return {
        'host after 2,000 steps against 200, MB': beside(large.hostMB, small.hostMB, 1.2),
        'browser heap after 2,000 steps against 200, MB': beside(large.viewMB, small.viewMB, 1.2),
      };
    }),
};

main(async () => {
  const wanted = process.argv.slice(2).map((name) => name.replace(/^--/, ''));
  for (const [name, measure] of Object.entries(parts)) {
    if (wanted.length === 0 || wanted.includes(name)) console.table(await measure());
  }
});
