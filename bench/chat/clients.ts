// How to point each client at an agent and open a chat with it, as a user would.
import { buildSync } from 'esbuild';
import { join } from 'node:path';
import { nodeOptions } from '../../scripts/bundle';
import { vsixPath } from '../../scripts/paths.mjs';
import { tempFolder } from '../../test/support/temp';
import type { Workbench } from '../../test/support/workbench';
import baselinesManifest from './baselines/package.json';

export interface AgentCommand {
  command: string;
  args: string[];
  env: Record<string, string>;
}

export interface Client {
  /** A VSIX or an unpacked extension. */
  extension(): string;
  settings(agent: AgentCommand): Record<string, unknown>;
  openChat(workbench: Workbench): Promise<void>;
  composer: string;
}

/** Bundled, so that no TypeScript loader's time is measured. */
function bundled(source: string, outfile: string): string {
  buildSync({ ...nodeOptions, entryPoints: [join(__dirname, source)], outfile });
  return outfile;
}

export const loadAgent = (seed: number): AgentCommand => ({
  command: process.execPath,
  args: [bundled('load-agent.ts', join(tempFolder(), 'load-agent.js'))],
  env: { LOAD_SEED: String(seed) },
});

function baselines(): string {
  const folder = tempFolder({ 'package.json': baselinesManifest });
  bundled('baselines/extension.ts', join(folder, baselinesManifest.main));
  return folder;
}

const PROMPT = '[aria-label="Prompt"]';

export const clients = {
  muster: {
    extension: () => vsixPath,
    settings: (agent) => ({ 'muster.agents': { load: { name: 'Load', ...agent } }, 'muster.defaultProvider': 'load' }),
    openChat: ({ runCommand }) => runCommand('Muster: New Chat'),
    composer: PROMPT,
  },
  floor: {
    extension: baselines,
    settings: (agent) => ({ 'baselines.agent': agent }),
    openChat: ({ runCommand }) => runCommand('Open the Floor'),
    composer: PROMPT,
  },
  native: {
    extension: baselines,
    settings: (agent) => ({ 'baselines.agent': agent, 'chat.disableAIFeatures': false }),
    async openChat({ frameWith, runCommand }) {
      await runCommand('Open the Floor'); // Its page appears only once the extension is running.
      await frameWith(PROMPT);
      await runCommand('View: Close All Editors');
      await runCommand('Chat: Focus on Chat View');
    },
    composer: '.interactive-input-editor .view-lines',
  },
} satisfies Record<string, Client>;

export type ClientName = keyof typeof clients;
