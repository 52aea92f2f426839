import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Catalog } from '../../catalog/catalog';
import { hookStatus, installHooks, type HookSubject } from '../../catalog/hooks/hooks';
import type { Launch, Program } from '../../catalog/provider';
import type { Log } from '../../core/lifecycle';
import type { McpServer } from '../../core/mcp';
import { Failure, messageOf, type Action, type Notice } from '../../core/notice';
import { Redactor } from '../../core/redactor';
import type { Link, Runtime, SessionContext } from '../../core/runtime';
import { remove } from '../../system/files';
import type { Agent } from './hook-reports';
import { hookScript } from './hook-script';
import { HookListener } from './listener';
import type { Size } from './screen';
import { START_AFRESH, startTerminal } from './start-terminal';

const DEFAULT_SIZE: Size = { columns: 120, rows: 30 };
const STATUS_BANNER = 'terminal-status';
const INSTALL_HOOKS: Action = { label: 'Install Hooks', name: 'install-hooks' };

export interface PtyRuntimeOptions {
  catalog: Pick<Catalog, 'provider' | 'find' | 'launch'>;
  /** Muster's data folder. */
  home: string;
  log: Log;
  /** Asks the user before Muster first writes to an agent's config. */
  mayInstallHooks(agent: { id: string; name: string }, files: string[]): Promise<boolean>;
  mcpServers?(cwd: string): Promise<McpServer[]>;
  /** The size of the tab that will show a session. */
  sizeOf?(sessionId: string): Size | undefined;
}

function redactorFor({ env, secrets = [] }: Program & Pick<Launch, 'secrets'>, servers: McpServer[]): Redactor {
  const redactor = new Redactor();
  redactor.addFrom(env);
  redactor.add(...secrets);
  for (const server of servers) redactor.addServer(server);
  return redactor;
}

/** Runs agents' own terminal UIs. */
export class PtyRuntime implements Runtime {
  private readonly listener: HookListener;
  private readonly links = new Set<Link>();

  constructor(private readonly options: PtyRuntimeOptions) {
    this.listener = new HookListener((error) => options.log.warn(`A hook call failed: ${messageOf(error)}`));
  }

  async open(context: SessionContext): Promise<Link> {
    const { home, catalog, mcpServers, sizeOf } = this.options;
    const { cwd, sessionId } = context;
    const [{ agent, program, subject }, info, found] = await Promise.all([
      this.lookUp(context),
      catalog.find(context.providerId),
      stat(cwd).catch(() => undefined),
    ]);
    if (!found?.isDirectory()) throw new Failure(`The folder ${cwd} does not exist.`);
    const hooks = (await this.readyHooks(agent, subject, context)) ? agent.hooks : undefined;
    const servers = (agent.terminal.mcp && (await mcpServers?.(cwd))) || [];
    const folder = join(home, 'terminal', sessionId);
    let started: Awaited<ReturnType<typeof startTerminal>> | undefined;
    const address = hooks && (await this.listener.add(async (call) => started?.onHook(call)));
    const cleanUp = async () => {
      address?.dispose();
      if (started) this.links.delete(started.link);
      await remove(folder);
    };
    try {
      started = await startTerminal({
        agent: { ...agent, hooks },
        context: { ...context, emit: redactorFor(program, servers).guard(context.emit) },
        program,
        settings: info?.settings ?? {},
        mcpServers: servers,
        folder,
        size: () => sizeOf?.(sessionId) ?? DEFAULT_SIZE,
        hookRoute: address && { script: await hookScript(home), url: address.url },
        cleanUp,
      });
    } catch (error) {
      await cleanUp();
      throw error;
    }
    this.links.add(started.link);
    return started.link;
  }

  async act(action: Action, context: SessionContext): Promise<boolean> {
    if (action.name === START_AFRESH.name) {
      context.emit({ type: 'report', report: { agentSessionId: undefined } });
      return true;
    }
    if (action.name !== INSTALL_HOOKS.name) throw new Failure(`"${action.label}" is not available in this session.`);
    const { agent, subject } = await this.lookUp(context);
    const { problem } = await installHooks(subject);
    if (problem) throw new Failure(problem);
    const notice: Notice = { severity: 'info', title: `${agent.name} reports its status from its next start.` };
    context.emit({ type: 'banner', key: STATUS_BANNER, notice });
    return true;
  }

  async dispose(): Promise<void> {
    await Promise.allSettled([...this.links].map((link) => link.close()));
  }

  private async lookUp({ providerId, cwd }: SessionContext) {
    const { catalog } = this.options;
    const [{ id, name, manifest }, launch] = await Promise.all([
      catalog.provider(providerId),
      catalog.launch(providerId, 'terminal'),
    ]);
    if (!('command' in launch)) throw new Failure(`${name} has no terminal UI.`);
    const { terminal = {}, hooks, configRoot } = manifest;
    const subject: HookSubject = { id, hooks, configRoot, cwd, env: { ...launch.env, ...terminal.env } };
    return { agent: { id, name, terminal, hooks } satisfies Agent, program: launch, subject };
  }

  /** Says whether the agent will report, and if not, tells the user why. */
  private async readyHooks(agent: Agent, subject: HookSubject, { emit }: SessionContext): Promise<boolean> {
    let status = await hookStatus(subject);
    if (status.state === 'pending' && (status.outdated || (await this.options.mayInstallHooks(agent, status.files)))) {
      status = await installHooks(subject);
    }
    if (status.state === 'installed' || status.state === 'at-launch') return true;
    if (status.problem) this.options.log.warn(status.problem);
    const notice: Notice = {
      severity: status.problem ? 'warning' : 'info',
      title: status.state === 'none' ? `${agent.name} has no hooks.` : `${agent.name} runs without Muster’s hooks.`,
      detail: status.problem ?? 'Its conversation is not recorded here.',
      actions: status.state === 'none' ? [] : [INSTALL_HOOKS],
    };
    emit({ type: 'banner', key: STATUS_BANNER, notice });
    return false;
  }
}
