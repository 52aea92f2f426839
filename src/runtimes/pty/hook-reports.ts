import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { sourceOf } from '../../catalog/hooks/command';
import { fillJson } from '../../catalog/hooks/formats';
import type { HookMeaning, HooksSpec, TerminalSpec } from '../../catalog/terminal-schema';
import type { SessionContext } from '../../core/runtime';
import { finalAnswer } from './final-answer';
import type { HookCall, Payload } from './listener';
import type { Dialog, Verdict } from './open-dialogs';
import {
  conversationOf,
  errorOf,
  isSubagent,
  meaningOf,
  promptOf,
  questionOf,
  reports,
  switchesConversation,
} from './payload';
import type { AgentStatus } from './status';
import { ToolCalls, toolNameOf } from './tool-calls';

/** Agents give up on a hook after half a minute or more, and some then drop the prompt. */
const SNAPSHOT_WAIT_MS = 20_000;

export interface Agent {
  id: string;
  name: string;
  terminal: TerminalSpec;
  /** Absent when it has none, or they are not installed. */
  hooks?: HooksSpec;
}

/** An id goes into the agent's arguments when it resumes, where it must not pass for a flag. */
export const isConversationId = ({ sessionIdPattern = '' }: TerminalSpec, id: string): boolean =>
  /^[^-\s]\P{Cc}{0,1000}$/u.test(id) && new RegExp(sessionIdPattern, 'u').test(id);

/** Turns one terminal's hook calls into its status and its transcript. */
export class HookReports {
  private readonly tools: ToolCalls;
  private readonly queue = pLimit(1);
  /** The conversation whose turn is running. What another reports meanwhile is a subagent's, or a nested agent's. */
  private owner?: string;
  private conversation?: string;

  constructor(
    private readonly agent: Agent & { hooks: HooksSpec },
    private readonly context: SessionContext,
    private readonly status: AgentStatus,
  ) {
    this.tools = new ToolCalls(agent.hooks.toolKinds, context.cwd, context.emit);
  }

  /** Calls take effect in order, also those of an agent that does not wait for them. */
  async handle(call: HookCall): Promise<object | void> {
    const { hooks, id } = this.agent;
    const meaning = call.source === sourceOf(id) && meaningOf(hooks, call.event, call.payload);
    if (!meaning) return;
    return (await this.queue(() => this.apply(meaning, call)))?.reply;
  }

  /** The reply is wrapped, so that waiting for it holds up no later call. */
  private async apply(
    meaning: HookMeaning,
    call: HookCall,
  ): Promise<{ reply?: object | Promise<object | undefined> } | void> {
    const { status, tools, context, agent } = this;
    const { payload } = call;
    if (context.signal.aborted) return;
    if (meaning === 'needsApproval')
      return { reply: this.ask(call).then((verdict) => verdict && agent.hooks.answers?.[verdict]) };
    if (!this.follow(meaning, payload)) return void status.dialogs.drop(({ touched }) => touched);
    switch (meaning) {
      case 'prompt':
        // Some agents also submit each tool's result, as an empty prompt.
        if (promptOf(payload) === '') return status.working();
        return { reply: await this.prompted(payload) };
      case 'toolStart':
        if (!isSubagent(payload)) status.working();
        return tools.start(payload);
      case 'toolEnd':
      case 'toolFailed':
        return status.toolEnded(tools.end(payload, meaning === 'toolFailed'));
      case 'working':
        return status.working();
      case 'idle': {
        const text = await finalAnswer(agent.hooks, payload);
        if (text) context.emit({ type: 'text', role: 'agent', text });
        return status.finished('end_turn');
      }
      case 'cancelled':
        return status.finished('cancelled');
      case 'error':
        return status.finished('failed', {
          severity: 'error',
          title: `${agent.name} reported an error.`,
          output: errorOf(payload),
        });
    }
  }

  private async prompted(payload: Payload): Promise<object | undefined> {
    const { context, agent } = this;
    let preamble: string | undefined;
    this.tools.forget();
    await this.status.prompted(promptOf(payload), async () => {
      await Promise.race([context.beforeTurn(), sleep(SNAPSHOT_WAIT_MS, undefined, { ref: false })]);
      preamble = agent.hooks.context && context.takePreamble();
    });
    return preamble ? fillJson(agent.hooks.context, { text: preamble }) : undefined;
  }

  /** Keeps the newest conversation's id, and says whether the call belongs to that conversation. */
  private follow(meaning: HookMeaning, payload: Payload): boolean {
    const id = conversationOf(this.agent.hooks, payload);
    if (!id) return true;
    const switches = switchesConversation(payload);
    if (!this.status.isWorking || switches) this.owner = undefined;
    if (this.owner && id !== this.owner) return false;
    if (meaning === 'idle' || meaning === 'cancelled' || meaning === 'error') this.owner = undefined;
    else if (meaning !== 'sessionId') this.owner = id;
    // A conversation that has had no prompt cannot be resumed.
    const isMerelyReady =
      meaning === 'idle' && !this.status.isWorking && reports(this.agent.hooks, 'prompt', 'working');
    const exists = switches || (meaning !== 'sessionId' && !isMerelyReady);
    if (exists && id !== this.conversation && isConversationId(this.agent.terminal, id)) {
      this.conversation = id;
      this.context.emit({ type: 'report', report: { agentSessionId: id } });
    }
    return true;
  }

  private ask({ event, payload, signal }: HookCall): Promise<Verdict | undefined> {
    const { hooks, name } = this.agent;
    const tool = this.tools.asked(payload);
    const toolName = toolNameOf(payload);
    const hasSteps = hooks.answers?.exceptTools?.includes(toolName ?? '');
    const title = tool?.title ?? questionOf(payload) ?? toolName ?? `${name} asks something in its terminal`;
    return new Promise((resolve) => {
      const dialog: Dialog = { title, toolId: tool?.id, hasSteps };
      if (tool && event === hooks.answers?.event && !hasSteps) {
        dialog.release = (verdict) => {
          if (verdict === 'reject') this.tools.rejected(tool.id);
          resolve(verdict);
        };
        signal.addEventListener('abort', () => this.status.withdrawn(dialog));
      } else resolve(undefined);
      this.status.asks(dialog, { inBackground: isSubagent(payload) });
    });
  }
}
