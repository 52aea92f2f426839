// Runs real coding agents offline, each against a fake model of its own.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type AgentName, type AgentSetup, agentSetups } from './agent-setups';
import { binFolder, isolatedEnvironment, linkPrograms } from './environment';
import { type FakeModel, startFakeModel } from './fake-model';
import { tempFolder, writeFiles } from './temp';

export { AGENT_NAMES, agentFile, type AgentName, FAKE_KEY } from './agent-setups';

export interface RigOptions {
  /** The folder that the agents work in. By default a new one. It is given hello.txt. */
  folder?: string;
  home?: string;
  /** More folders for the agents to trust, such as worktrees. */
  trusted?: string[];
  /** A shell command to run on each lifecycle event (claude, codex, gemini). */
  hook?: string;
}

export interface Launch {
  command: string;
  args: string[];
  /** The whole environment: nothing is to be inherited. */
  env: Record<string, string>;
  cwd: string;
}

export type AgentRig<Name extends AgentName = AgentName> = Awaited<ReturnType<typeof prepareAgents<Name>>>;

/**
 * Makes a home in which these agents are installed under their real command names, signed in to fake models, and ask
 * before they edit or run anything. `openWorkbench(rig.workbench)` opens a VS Code that finds them.
 */
export async function prepareAgents<Name extends AgentName>(names: readonly Name[], options: RigOptions = {}) {
  const { folder = tempFolder(), home = tempFolder(), hook } = options;
  const baseEnv = {
    ...isolatedEnvironment(home, { node: process.execPath }),
    TERM: 'xterm-256color',
    NO_BROWSER: '1',
    DO_NOT_TRACK: '1',
  };
  const models = {} as Record<Name, FakeModel>;
  const setups = {} as Record<Name, AgentSetup>;
  const env: Record<string, string> = { ...baseEnv };
  for (const name of names) {
    models[name] = await startFakeModel(name, folder);
    const setup = agentSetups[name]({ url: models[name].url, trusted: [folder, ...(options.trusted ?? [])], hook });
    const missing = Object.values(setup.programs).find((path) => !existsSync(path));
    if (missing) throw new Error(`There is no ${missing}. Run "npm run setup".`);
    linkPrograms(home, setup.programs);
    writeFiles(home, setup.homeFiles);
    Object.assign(env, setup.env);
    setups[name] = setup;
  }

  /** Puts the folder back as it was before a `[turn]`. */
  function resetFolder(): void {
    writeFiles(folder, { 'hello.txt': 'hello world\n' });
    rmSync(join(folder, 'shell.txt'), { force: true });
  }
  resetFolder();

  return {
    folder,
    home,
    /** The whole environment of a user who has all these agents. */
    env,
    models,
    workbench: { folder, home, env },
    resetFolder,

    /** Only the variables that this agent needs, as for `muster.agents.<id>.env`. */
    envOf: (name: Name) => setups[name].env,

    /** How to start one agent without Muster's catalog. */
    launch(name: Name, mode: 'acp' | 'terminal' = 'acp'): Launch {
      const line = setups[name][mode];
      if (!line) throw new Error(`There is no terminal set-up for ${name}.`);
      const [command, ...args] = line;
      return { command: join(binFolder(home), command), args, env: { ...baseEnv, ...setups[name].env }, cwd: folder };
    },

    async stop(): Promise<void> {
      await Promise.all(names.map((name) => models[name].stop()));
    },
  };
}
