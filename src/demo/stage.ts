import type * as acp from '@agentclientprotocol/sdk/unstable';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Settings {
  mode: 'ask' | 'auto' | 'plan';
  pace: 'lifelike' | 'instant';
}

/** About the speed of a fast model. */
const CHUNK_MS = 22;
const STEP_MS = 350;
const OUTPUT_LINE_MS = 110;

const CHOICES: acp.PermissionOption[] = [
  { optionId: 'allow', name: 'Allow', kind: 'allow_once' },
  { optionId: 'always', name: 'Always Allow', kind: 'allow_always' },
  { optionId: 'reject', name: 'Reject', kind: 'reject_once' },
];

type Call = Omit<acp.ToolCall, 'toolCallId'>;

/** What a scene can do in one turn. Every step throws once the turn is stopped. */
export class Stage {
  private alwaysAllowed = false;

  constructor(
    private readonly client: acp.AgentContext,
    private readonly sessionId: string,
    private readonly cwd: string,
    private readonly settings: Settings,
    private readonly signal: AbortSignal,
  ) {}

  path(relative: string): string {
    return join(this.cwd, relative);
  }

  /** The same stage for a subagent. */
  of(sessionId: string): Stage {
    return new Stage(this.client, sessionId, this.cwd, this.settings, this.signal);
  }

  async update(update: acp.SessionUpdate, pauseMs = 0): Promise<void> {
    this.signal.throwIfAborted();
    await this.client.notify('session/update', { sessionId: this.sessionId, update });
    if (pauseMs && this.settings.pace === 'lifelike') await sleep(pauseMs, undefined, { signal: this.signal });
  }

  /** Ends a subagent, also in a turn that was stopped. */
  rest(sessionId: string): Promise<void> {
    const update = { sessionUpdate: 'subagent_update', sessionId, state: { state: 'idle' } } as const;
    return this.client.notify('session/update', { sessionId: this.sessionId, update });
  }

  say(text: string): Promise<void> {
    return this.stream('agent_message_chunk', text);
  }

  think(text: string): Promise<void> {
    return this.stream('agent_thought_chunk', text);
  }

  /** The first `done` steps are completed, and the next one is under way unless it is only `proposed`. */
  plan(steps: string[], done: number, { proposed = false } = {}): Promise<void> {
    const entries = steps.map((content, index): acp.PlanEntry => {
      const status = index < done ? 'completed' : index === done && !proposed ? 'in_progress' : 'pending';
      return { content, status, priority: 'medium' };
    });
    return this.update({ sessionUpdate: 'plan', entries });
  }

  async look(call: Call, found: string): Promise<void> {
    const toolCallId = await this.begin({ ...call, status: 'in_progress' });
    const content = [{ type: 'content' as const, content: { type: 'text' as const, text: found } }];
    await this.update({ sessionUpdate: 'tool_call_update', toolCallId, status: 'completed', content });
  }

  /** Shows an edit, and resolves to whether it was allowed. */
  async edit(file: string, oldText: string, newText: string): Promise<boolean> {
    const content = [{ type: 'diff' as const, path: this.path(file), oldText, newText }];
    const toolCallId = await this.begin({ title: `Edit ${file}`, kind: 'edit', content });
    if (!(await this.permitted(toolCallId))) return false;
    await this.update({ sessionUpdate: 'tool_call_update', toolCallId, status: 'completed' }, STEP_MS);
    return true;
  }

  /** Shows a command and its output, and resolves to whether it was allowed. */
  async run(command: string, output: string[]): Promise<boolean> {
    const toolCallId = await this.begin({ title: command, kind: 'execute', rawInput: { command } });
    if (!(await this.permitted(toolCallId))) return false;
    const call = { sessionUpdate: 'tool_call_update', toolCallId } as const;
    for (const line of output) {
      const _meta = { terminal_output_delta: { terminal_id: toolCallId, data: `${line}\n` } };
      await this.update({ ...call, status: 'in_progress', _meta }, OUTPUT_LINE_MS);
    }
    const _meta = { terminal_exit: { terminal_id: toolCallId, exit_code: 0 } };
    await this.update({ ...call, status: 'completed', _meta });
    return true;
  }

  /** Resolves to the answers, or to nothing if the user gives none. */
  async ask(message: string, requestedSchema: acp.ElicitationSchema): Promise<Record<string, unknown> | undefined> {
    const params = { mode: 'form', sessionId: this.sessionId, message, requestedSchema } as const;
    const answer = await this.client.request<acp.CreateElicitationResponse>('elicitation/create', params);
    return answer.action === 'accept' ? ((answer.content ?? {}) as Record<string, unknown>) : undefined;
  }

  private async stream(sessionUpdate: 'agent_message_chunk' | 'agent_thought_chunk', whole: string): Promise<void> {
    const messageId = randomUUID();
    for (const text of whole.match(/\s*\S+(\s+\S+)?|\s+/g) ?? []) {
      await this.update({ sessionUpdate, messageId, content: { type: 'text', text } }, CHUNK_MS);
    }
  }

  private async begin(call: Call): Promise<string> {
    const toolCallId = randomUUID();
    await this.update({ sessionUpdate: 'tool_call', toolCallId, status: 'pending', ...call }, STEP_MS);
    return toolCallId;
  }

  private async permitted(toolCallId: string): Promise<boolean> {
    if (this.settings.mode === 'auto' || this.alwaysAllowed) return true;
    const params = { sessionId: this.sessionId, toolCall: { toolCallId }, options: CHOICES };
    const { outcome } = await this.client.request<acp.RequestPermissionResponse>('session/request_permission', params);
    const chosen = outcome.outcome === 'selected' ? outcome.optionId : 'reject';
    this.alwaysAllowed = chosen === 'always';
    if (chosen === 'reject') await this.update({ sessionUpdate: 'tool_call_update', toolCallId, status: 'failed' });
    return chosen !== 'reject';
  }
}
