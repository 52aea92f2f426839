// A long working day with real agents and a fake model, as ten equal rounds. Nothing but the history should grow.
//
//   npm run bench day -- [--rounds 10]
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { Locator } from 'playwright-core';
import { main } from '../../scripts/main';
import { type Chat, COMPOSER, driveChat, newChat } from '../../test/support/chat';
import { type AgentRig, prepareAgents } from '../../test/support/real-agents';
import { until } from '../../test/support/until';
import { openWorkbench, type Workbench } from '../../test/support/workbench';
import { median, ownCpuMs, residentMB, timed } from '../figures';

const SHOWN_AS = { claude: 'Claude Code', codex: 'Codex', gemini: 'Gemini CLI' };
type Agent = keyof typeof SHOWN_AS;
const AGENTS = Object.keys(SHOWN_AS) as Agent[];
/** Early, so that one extension host lives through most of the day. */
const RELOAD_AFTER_ROUNDS = [2, 3];
/** An agent's start on a busy machine. */
const SLOW = { timeout: 30_000 };
const SECTION =
  '## A step\n\nIt changes `cart.ts`, and **nothing** else.\n\n```ts\nconst total = sum(prices);\n```\n\n';

type Times = Record<'reply' | 'tools' | 'stop' | 'switch', number[]>;

/** Playwright's own waits look less and less often, which would show in the times. */
const shown = (locator: Locator) => until(String(locator), () => locator.isVisible(), SLOW.timeout);
const click = (locator: Locator) => shown(locator).then(() => locator.click());

class Day {
  turns = 0;
  times: Times = { reply: [], tools: [], stop: [], switch: [] };

  constructor(
    private readonly workbench: Workbench,
    private readonly rig: AgentRig<Agent>,
  ) {
    for (const model of Object.values(rig.models)) {
      model.on('[slow]', {
        response: () => ({ content: `Slow answer ${this.turns}. ${'On and on. '.repeat(400)}` }),
        latency: 50,
      });
      model.on('[explain]', { response: () => ({ content: `${SECTION.repeat(8)}End of answer ${this.turns}.` }) });
    }
  }

  async open(agent: Agent): Promise<void> {
    await this.explain(await newChat(this.workbench, SHOWN_AS[agent]));
    await this.workbench.runCommand('Muster: Rename Session');
    await this.workbench.page.locator('.quick-input-title', { hasText: 'Rename Session' }).waitFor();
    await this.workbench.answerInput(`Job of ${agent}`);
  }

  async round(): Promise<void> {
    const { workbench } = this;
    this.times = { reply: [], tools: [], stop: [], switch: [] };
    for (const agent of AGENTS) {
      const chat = await this.switchTo(agent);
      for (let reply = 0; reply < 3; reply++) await this.explain(chat);
      await this.stop(chat);
      for (let reply = 0; reply < 2; reply++) await this.explain(chat);
      await this.useTools(chat);
      if (agent === AGENTS[0]) await this.review(chat);
    }
    const aside = await newChat(workbench, SHOWN_AS.codex);
    for (let reply = 0; reply < 3; reply++) await this.explain(aside);
    await workbench.runCommand('Muster: Close Session');
    await workbench.treeRows('Sessions').nth(AGENTS.length).waitFor({ state: 'detached' });
  }

  private async switchTo(agent: Agent): Promise<Chat> {
    const { workbench } = this;
    const name = `Job of ${agent}`;
    await workbench.runCommand('Muster: Switch Session');
    await workbench.quickPickRows.filter({ hasText: name }).first().waitFor();
    const start = performance.now();
    await workbench.pick(name);
    await workbench.page.locator('.tab.active', { hasText: name }).waitFor();
    const chat = driveChat(await workbench.frameWith(`${COMPOSER}[placeholder*="${SHOWN_AS[agent]}"]`));
    this.times.switch.push(performance.now() - start);
    return chat;
  }

  private async turn(kind: keyof Times, chat: Chat, prompt: string, during: () => Promise<unknown>): Promise<void> {
    this.turns++;
    const ms = await timed(async () => {
      await chat.send(`${prompt} Turn ${this.turns}`);
      await during();
      await shown(chat.status('idle'));
    });
    this.times[kind].push(ms);
  }

  private explain(chat: Chat): Promise<void> {
    return this.turn('reply', chat, '[explain]', () => shown(chat.paragraphs(`End of answer ${this.turns}.`)));
  }

  private stop(chat: Chat): Promise<void> {
    return this.turn('stop', chat, '[slow]', async () => {
      await shown(chat.paragraphs(`Slow answer ${this.turns}.`));
      await chat.button('Stop').click();
    });
  }

  private async useTools(chat: Chat): Promise<void> {
    this.rig.resetFolder();
    await this.turn('tools', chat, '[turn]', async () => {
      await click(chat.approval.filter({ hasText: 'hello.txt' }).locator('button.primary'));
      await click(chat.approval.filter({ hasText: 'echo ran' }).locator('button.primary'));
    });
    if (readFileSync(join(this.rig.folder, 'shell.txt'), 'utf8') !== 'ran\n') throw new Error('The command never ran.');
  }

  private async review(chat: Chat): Promise<void> {
    const { workbench } = this;
    await workbench
      .treeRows('Changes')
      .filter({ hasText: `Job of ${AGENTS[0]}` })
      .waitFor(SLOW);
    await workbench.runCommand('Muster: Undo Last Turn');
    await workbench.dialog.getByRole('button', { name: 'Undo', exact: true }).click();
    await chat.button('Redo').last().click(SLOW);
    await workbench.notification('Redid the last turn').first().waitFor(SLOW);
    await workbench.runCommand('Muster: Review Changes');
    await workbench.page.locator('.multiDiffEntry .view-line').first().waitFor(SLOW);
    await workbench.runCommand('View: Close Editor');
    await workbench.runCommand('Muster: Keep All Changes');
  }
}

/** Warnings and errors in Muster's log, errors in the extension host's, and uncaught ones in any page. */
function complaints(workbench: Workbench): string[] {
  const logged = workbench.logs().match(/(?<=^\S+ \S+ )\[(error|warning)\].*/gm) ?? [];
  return [...logged, ...workbench.pageErrors];
}

const hostOf = (workbench: Workbench) => workbench.extensionHosts().at(-1)!;

/** Of the extension host alone: an agent does more for each turn as its conversation grows. */
const hostCpuMs = (workbench: Workbench): number => ownCpuMs(hostOf(workbench));

function measure(workbench: Workbench, { turns, times }: Day, cpuBefore: number) {
  const host = hostOf(workbench);
  const medians = Object.entries(times).map(([kind, all]) => [`${kind}, ms`, Math.round(median(all))]);
  return {
    turns,
    ...Object.fromEntries(medians),
    'host CPU, ms': Math.round(hostCpuMs(workbench) - cpuBefore),
    'host, MB': Math.round(residentMB(host)),
    descriptors: readdirSync(`/proc/${host}/fd`).length,
    processes: workbench.processes().length,
    'database, KB': Math.round(statSync(join(workbench.home, '.muster/sessions.db')).size / 1000),
    complaints: complaints(workbench).length,
  };
}

main(async () => {
  const { rounds } = parseArgs({ options: { rounds: { type: 'string', default: '10' } } }).values;
  const rig = await prepareAgents(AGENTS);
  const settings = { 'muster.agents': { codex: { env: rig.envOf('codex') } } };
  const workbench = await openWorkbench({ ...rig.workbench, settings, viewport: { width: 1400, height: 1000 } });
  const figures: Record<string, object> = {};
  try {
    const day = new Day(workbench, rig);
    await workbench.runCommand('Focus on Sessions View');
    for (const agent of AGENTS) await day.open(agent);
    for (let round = 1; round <= Number(rounds); round++) {
      const cpuBefore = hostCpuMs(workbench);
      await day.round();
      figures[`round ${round}`] = measure(workbench, day, cpuBefore);
      if (RELOAD_AFTER_ROUNDS.includes(round)) await workbench.reload();
    }
  } finally {
    console.table(figures);
    console.log([...new Set(complaints(workbench))].join('\n') || 'No errors or warnings.');
    await workbench.screenshot('bench-day');
    await Promise.all([workbench.close(), rig.stop()]);
  }
});
