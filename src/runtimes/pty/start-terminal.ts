import { randomUUID } from 'node:crypto';
import { SCRIPT_VARIABLE, URL_VARIABLE } from '../../catalog/hooks/command';
import { hookArgs } from '../../catalog/hooks/hooks';
import type { Program } from '../../catalog/provider';
import type { McpServer } from '../../core/mcp';
import { Failure, messageOf, type Action, type Notice } from '../../core/notice';
import type { SessionContext } from '../../core/runtime';
import { overlay } from '../../system/env';
import { HookReports, isConversationId, type Agent } from './hook-reports';
import { fitsArgument, launchLine, mcpLaunch, pipedInto, takesPrompt } from './launch';
import type { HookHandler } from './listener';
import { reports } from './payload';
import { promptText } from './prompt-text';
import type { Size } from './screen';
import { AgentStatus, SHOW_TERMINAL, type TitleMeaning } from './status';
import { TerminalLink } from './terminal-link';
import { TerminalProcess, type TerminalExit } from './terminal-process';

/** Enough of the screen to hold an error message. */
const EXIT_LINES = 15;
const SIGINT = 2;
const MCP_BANNER = 'terminal-mcp';

export const START_AFRESH: Action = { label: 'Start a New Conversation', name: 'start-afresh', retries: true };

export interface TerminalStart {
  agent: Agent;
  context: SessionContext;
  program: Program;
  settings: Record<string, unknown>;
  mcpServers: McpServer[];
  /** The session's own folder for temporary files. */
  folder: string;
  size(): Size;
  /** Present when the agent has hooks. */
  hookRoute?: { script: string; url: string };
  /** Called once the terminal has ended. */
  cleanUp(): Promise<void>;
}

const loadNodePty = () =>
  import('node-pty').catch((error: unknown) => {
    throw new Failure('Terminal sessions cannot run on this system.', { output: messageOf(error) });
  });

/** Which conversation to run: the session's own, or a new one under an id that the agent has not seen. */
async function conversationFor({ name, terminal }: Agent, context: SessionContext) {
  const { agentSessionId, sessionId } = context;
  if (agentSessionId && terminal.resumeByIdArgs && isConversationId(terminal, agentSessionId)) {
    return { id: agentSessionId, resumes: true };
  }
  const [last] = await context.history(1);
  if (!last) return { id: sessionId, resumes: false };
  const notice: Notice = {
    severity: 'info',
    title: `${name} starts afresh.`,
    detail: 'It does not remember the conversation above.',
  };
  if (last.kind !== 'notice' || last.title !== notice.title) context.emit({ type: 'notice', notice });
  return { id: randomUUID(), resumes: false };
}

function exitNotice(
  name: string,
  { exitCode, signal }: TerminalExit,
  output: string,
  failedToResume: boolean,
): Notice | undefined {
  if (signal ? signal === SIGINT : exitCode === 0 || exitCode === 128 + SIGINT) return undefined;
  return {
    severity: 'error',
    title: signal ? `${name} was ended by signal ${signal}.` : `${name} ended with exit code ${exitCode}.`,
    output,
    actions: [{ ...SHOW_TERMINAL, label: 'Start Again' }, ...(failedToResume ? [START_AFRESH] : [])],
  };
}

/** Starts one agent, and gives its link and the handler of its hooks. */
export async function startTerminal(start: TerminalStart): Promise<{ link: TerminalLink; onHook: HookHandler }> {
  const { agent, context, program, settings, folder, hookRoute } = start;
  const { name, terminal, hooks } = agent;
  const { emit } = context;
  const [nodePty, mcp, conversation] = await Promise.all([
    loadNodePty(),
    mcpLaunch(terminal, start.mcpServers, folder, program.env),
    conversationFor(agent, context),
  ]);
  if (mcp.clashes.length > 0) {
    const title = `${name} runs without some MCP servers, since all of them share its environment.`;
    emit({ type: 'banner', key: MCP_BANNER, notice: { severity: 'warning', title, detail: mcp.clashes.join(' ') } });
  }
  const titled = (...meanings: TitleMeaning[]) =>
    terminal.titles?.some(({ means }) => meanings.includes(means)) ?? false;
  const status = new AgentStatus({
    name,
    reportsStart: reports(hooks, 'prompt', 'working') || titled('working'),
    emit,
  });

  context.signal.throwIfAborted();
  const prompt = takesPrompt(terminal, conversation.resumes) ? context.takePrompt() : undefined;
  if (prompt) await context.beforeTurn();
  const text = prompt && (await promptText(prompt, folder, (it) => fitsArgument(it, program.command)));
  // It is in the transcript before the launch, so a failed launch does not lose it. With no end to report, no turn begins.
  if (prompt && (reports(hooks, 'idle') || titled('idle', 'turnOver'))) status.sent(prompt, text!, { atLaunch: true });
  else if (prompt) emit({ type: 'message', id: randomUUID(), role: 'user', text: prompt.text });

  const line = launchLine(terminal, {
    ...conversation,
    prompt: text,
    model: typeof settings.model === 'string' ? settings.model.trim() : undefined,
    autoApprove: settings.autoApprove === true,
    extraArgs: [...(hooks ? hookArgs(hooks, agent.id) : []), ...mcp.args],
  });
  const hookEnv = hookRoute && {
    [SCRIPT_VARIABLE]: hookRoute.script,
    [URL_VARIABLE]: hookRoute.url,
  };
  const env = overlay(process.platform, mcp.env, program.env, line.env, hookEnv);
  const direct = { command: program.command, args: [...program.args, ...line.args] };
  const call = text && terminal.prompt?.via === 'stdin' ? pipedInto(direct, text) : direct;
  const running = new TerminalProcess(nodePty, { ...call, env, cwd: context.cwd }, start.size());

  // With no hook to say that the conversation exists, a first Enter is the only sign.
  const namesItself = !hooks && !conversation.resumes && terminal.newSessionArgs?.some((arg) => arg.includes('{id}'));
  const onSubmit = () => namesItself && emit({ type: 'report', report: { agentSessionId: conversation.id } });
  if (prompt) onSubmit();
  const link = new TerminalLink({ agent, context, status, process: running, folder, onSubmit, cleanUp: start.cleanUp });

  let hasReported = false;
  void running.exited.then((exit) => {
    emit({
      type: 'closed',
      notice: exitNotice(name, exit, running.screen.lastLines(EXIT_LINES), conversation.resumes && !hasReported),
    });
  });
  const hookReports = hooks && new HookReports({ ...agent, hooks }, context, status);
  const onHook: HookHandler = async (hookCall) => {
    hasReported = true;
    // A title that came before the hook counts before it.
    await running.screen.parsed();
    return hookReports?.handle(hookCall);
  };
  return { link, onHook };
}
