import { randomUUID } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Catalog } from '../../catalog/catalog';
import { NODE_VARIABLE, SCRIPT_VARIABLE, URL_VARIABLE } from '../../catalog/hooks/command';
import { hookArgs, hookStatus, installHooks, type HookSubject } from '../../catalog/hooks/hooks';
import type { Log } from '../../core/lifecycle';
import type { McpServer } from '../../core/mcp';
import { Failure, messageOf, type Action, type Notice } from '../../core/notice';
import type { Link, Runtime, SessionContext } from '../../core/runtime';
import { remove } from '../../system/files';
import { HookReports, isConversationId, type Agent } from './hook-reports';
import { hookScript } from './hook-script';
import { fitsArgument, launchLine, mcpLaunch, takesPrompt } from './launch';
import { HookListener } from './listener';
import { reports } from './payload';
import { promptText } from './prompt-text';
import type { Size } from './screen';
import { AgentStatus } from './status';
import { SHOW_TERMINAL, TerminalLink } from './terminal-link';
import { TerminalProcess, type TerminalExit } from './terminal-process';

const DEFAULT_SIZE: Size = { columns: 120, rows: 30 };
/** Enough of the screen to hold an error message. */
const EXIT_LINES = 15;

const STATUS_BANNER = 'terminal-status';
const INSTALL_HOOKS: Action = { label: 'Install Hooks', name: 'install-hooks' };
const RESTART: Action = { label: 'Start Again', name: 'show-terminal' };
const START_AFRESH: Action = { label: 'Start a New Conversation', name: 'start-afresh', retries: true };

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

/** Runs agents' own terminal UIs. */
export class PtyRuntime implements Runtime {
  private readonly listener: HookListener;
  private readonly links = new Set<Link>();

  constructor(private readonly options: PtyRuntimeOptions) {
    this.listener = new HookListener((error) => options.log.warn(`A hook call failed: ${messageOf(error)}`));
  }

  async open(context: SessionContext): Promise<Link> {
    const { home, catalog, mcpServers, sizeOf } = this.options;
    const { cwd, sessionId, agentSessionId, emit } = context;
    const [{ agent: declared, launch, subject }, info, nodePty, [lastItem], folderStat] = await Promise.all([
      this.lookUp(context),
      catalog.find(context.providerId),
      import('node-pty'),
      context.history(1),
      stat(cwd).catch(() => undefined),
    ]);
    if (!folderStat?.isDirectory()) throw new Failure(`The folder ${cwd} does not exist.`);
    const agent = {
      ...declared,
      hooks: (await this.readyHooks(declared, subject, context)) ? declared.hooks : undefined,
    };
    const { terminal, hooks } = agent;
    const folder = join(home, 'terminal', sessionId);
    const mcp = await mcpLaunch(terminal, (terminal.mcp && (await mcpServers?.(cwd))) || [], folder);
    const script = hooks && (await hookScript(home));

    const resumes = Boolean(agentSessionId && terminal.resumeByIdArgs && isConversationId(terminal, agentSessionId));
    // An agent refuses an id that it has used, which the session's own may be once it has had a conversation.
    const id = resumes ? agentSessionId! : lastItem || agentSessionId ? randomUUID() : sessionId;
    if (!resumes && lastItem) emit({ type: 'notice', notice: afreshNotice(agent) });

    const titled = (...meanings: string[]) => terminal.titles?.some(({ means }) => meanings.includes(means));
    const reportsStart = Boolean(reports(hooks, 'prompt', 'working') || titled('working'));
    const reportsEnd = reports(hooks, 'idle') || titled('idle', 'turnOver');
    let heard: (call: Parameters<HookReports['handle']>[0]) => Promise<object | void> = async () => {};
    const address = hooks && (await this.listener.add((call) => heard(call)));
    try {
      context.signal.throwIfAborted();
      const prompt = takesPrompt(terminal, resumes) ? context.takePrompt() : undefined;
      const status = new AgentStatus({ name: agent.name, reportsStart, emit });
      if (prompt) await context.beforeTurn();
      const text = prompt && (await promptText(prompt, folder, (it) => fitsArgument(it, launch.command)));
      // In the transcript before the launch, so that it is not lost if that fails.
      if (prompt && reportsEnd) status.sent(prompt, text!, { atLaunch: true });
      else if (prompt) emit({ type: 'message', id: randomUUID(), role: 'user', text: prompt.text });

      const { model, autoApprove } = info?.settings ?? {};
      const line = launchLine(terminal, {
        id,
        resumes,
        prompt: text,
        model: typeof model === 'string' ? model.trim() : undefined,
        autoApprove: autoApprove === true,
        extraArgs: [...(hooks ? hookArgs(hooks, agent.id) : []), ...mcp.args],
      });
      const hookEnv = address && {
        [SCRIPT_VARIABLE]: script!,
        [URL_VARIABLE]: address.url,
        [NODE_VARIABLE]: process.execPath,
      };
      const env = { ...mcp.env, ...launch.env, ...line.env, ...hookEnv };
      const program = { command: launch.command, args: [...launch.args, ...line.args], env, cwd };
      const running = new TerminalProcess(nodePty, program, sizeOf?.(sessionId) ?? DEFAULT_SIZE);

      const hookReports = hooks && new HookReports({ ...agent, hooks }, context, status);
      let reported = false;
      heard = async (call) => {
        reported = true;
        // A title that came before the hook counts before it.
        await running.screen.parsed();
        return hookReports?.handle(call);
      };
      // With no hook to say that the conversation exists, a first Enter is the only sign.
      const onSubmit = () => {
        const chosen = !resumes && terminal.newSessionArgs?.some((arg) => arg.includes('{id}'));
        if (chosen && !hooks) emit({ type: 'report', report: { agentSessionId: id } });
      };
      if (prompt) onSubmit();
      let closing: Promise<void> | undefined;
      const close = async () => {
        status.dispose();
        address?.dispose();
        await running.end();
        await remove(folder);
        this.links.delete(link);
      };
      const link = new TerminalLink({
        agent,
        context,
        status,
        process: running,
        folder,
        onSubmit,
        close: () => (closing ??= close()),
      });
      this.links.add(link);
      void running.exited.then((exit) => {
        const notice = exitNotice(agent, exit, running.screen.lastLines(EXIT_LINES), resumes && !reported);
        emit({ type: 'closed', notice });
        return link
          .close()
          .catch((error: unknown) => this.options.log.warn(`Ending a terminal failed: ${messageOf(error)}`));
      });
      return link;
    } catch (error) {
      address?.dispose();
      throw error;
    }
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
    return { agent: { id, name, terminal, hooks } satisfies Agent, launch, subject };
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
      detail: status.problem ?? 'Its conversation is not recorded here, and a prompt may wait for you to paste it.',
      actions: status.state === 'none' ? [SHOW_TERMINAL] : [INSTALL_HOOKS],
    };
    emit({ type: 'banner', key: STATUS_BANNER, notice });
    return false;
  }
}

const afreshNotice = ({ name }: Agent): Notice => ({
  severity: 'info',
  title: `${name} starts afresh.`,
  detail: 'It does not remember the conversation above.',
});

function exitNotice(
  { name }: Agent,
  { exitCode, signal }: TerminalExit,
  output: string,
  failedToResume: boolean,
): Notice | undefined {
  // 130 is how a program says that Ctrl+C ended it.
  if (signal ? signal === 2 : exitCode === 0 || exitCode === 130) return undefined;
  return {
    severity: 'error',
    title: signal ? `${name} was ended by signal ${signal}.` : `${name} ended with exit code ${exitCode}.`,
    output,
    actions: failedToResume ? [RESTART, START_AFRESH] : [RESTART],
  };
}
