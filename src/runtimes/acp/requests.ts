import type * as acp from '@agentclientprotocol/sdk/unstable';
import { randomUUID } from 'node:crypto';
import type { SessionEvent } from '../../core/events';
import type { ToolCall } from '../../core/items';
import type { Disposable } from '../../core/lifecycle';
import type { Answer, Choice, Request } from '../../core/requests';
import type { Agent } from './agent';
import { CODES, RpcError } from './errors';
import { fieldsOf } from './forms';
import { list, oneOf, text } from './loose';
import { ToolCalls } from './tool-calls';

type Question = Request extends infer Each ? (Each extends Request ? Omit<Each, 'id'> : never) : never;

const CANCEL: Answer = { kind: 'cancel' };
/** Dozens of subagents may ask at once. More than this is an agent in a loop, and each is a row and a card. */
const MAX_OPEN_REQUESTS = 500;
const CHOICE_KINDS = ['allow_once', 'allow_always', 'reject_once', 'reject_always'] as const;

/** No rule and no plain Allow may pick an option whose meaning is unknown, so it counts as a standing permission. */
const choiceOf = ({ optionId, name, kind }: acp.PermissionOption): Choice => ({
  id: optionId,
  name: text(name) ?? optionId,
  kind: oneOf(CHOICE_KINDS, kind) ?? (/^(reject|deny)/.test(kind) ? 'reject_once' : 'allow_always'),
});

/** The open requests of all sessions, by id, since some come while their session has no link. */
export type OpenRequests = Map<string, (answer: Answer) => void>;

/** Puts an agent's questions to the user of one session. */
export class Requests implements Disposable {
  /** After Stop, nothing more is asked until the turn has ended. */
  refusing = false;
  /** By id, with the subagent that asks. */
  private readonly mine = new Map<string, string | undefined>();
  private readonly pages = new Map<string, AbortController>();
  private readonly completions: Disposable;

  constructor(
    private readonly agent: Agent,
    private readonly open: OpenRequests,
    private readonly emit: (event: SessionEvent) => void,
    private readonly tools = new ToolCalls(emit, () => {}),
  ) {
    this.completions = agent.elicitationCompleted.on((id) => this.leavePage(id));
  }

  get waiting(): boolean {
    return this.mine.size > 0;
  }

  async permit(
    { toolCall, options }: acp.RequestPermissionRequest,
    signal: AbortSignal,
    parent?: string,
  ): Promise<acp.RequestPermissionResponse> {
    const choices = list(options).map(choiceOf);
    if (!toolCall || !choices.length) throw new RpcError(CODES.invalid, 'A toolCall and options are required.');
    const toolId = this.tools.upsert({ ...toolCall, toolCallId: toolCall.toolCallId ?? randomUUID() }, parent, true);
    const title = text(toolCall.title) ?? this.tools.titleOf(toolId) ?? 'Tool call';
    const answer = await this.ask({ kind: 'permission', title, choices, toolId, parent }, signal);
    if (answer.kind !== 'choice') return { outcome: { outcome: 'cancelled' } };
    return { outcome: { outcome: 'selected', optionId: answer.choiceId } };
  }

  async elicit(
    params: acp.CreateElicitationRequest,
    signal: AbortSignal,
    parent?: string,
  ): Promise<acp.CreateElicitationResponse> {
    const title = text(params.message) ?? `${this.agent.name} has a question.`;
    const { mode = 'form', requestedSchema, ...page } = params as Partial<acp.ElicitationFormMode> & { mode?: string };
    const fields = mode === 'form' && requestedSchema && fieldsOf(requestedSchema);
    if (!fields && mode !== 'url') throw new RpcError(CODES.invalid, 'Muster cannot show this kind of elicitation.');
    const answer = await (fields
      ? this.ask({ kind: 'form', title, fields, parent }, signal)
      : this.visit(title, page as acp.ElicitationUrlMode, signal, parent));
    if (answer.kind === 'accept') return { action: 'accept', content: answer.values };
    return { action: answer.kind === 'decline' ? 'decline' : 'cancel' };
  }

  /** Muster's own question about a file, with a card of its own. Resolves to the chosen id. */
  async consent(call: Partial<ToolCall> & { title: string }, choices: Choice[], signal: AbortSignal, parent?: string) {
    const toolId = randomUUID();
    this.emit({ type: 'tool', id: toolId, call, parent });
    const question = { kind: 'permission', title: call.title, choices, toolId, parent, neverByRule: true } as const;
    const answer = await this.ask(question, signal);
    const chosen = choices.find(({ id }) => answer.kind === 'choice' && id === answer.choiceId);
    const status = chosen?.kind.startsWith('allow') ? 'completed' : 'cancelled';
    this.emit({ type: 'tool', id: toolId, call: { status } });
    return chosen?.id;
  }

  /** Those of one subagent, or all. */
  cancelAll(subagent?: string): void {
    for (const [id, parent] of [...this.mine]) if (!subagent || parent === subagent) this.withdraw(id);
  }

  dispose(): void {
    this.refusing = true;
    this.cancelAll();
    for (const id of this.pages.keys()) this.leavePage(id);
    this.completions.dispose();
  }

  /** The view in which the user accepts opens the page, since that may be on another device. */
  private async visit(title: string, page: acp.ElicitationUrlMode, signal: AbortSignal, parent?: string) {
    const { url, elicitationId } = page;
    const address = URL.parse(url);
    if (!address || !/^https?:$/.test(address.protocol))
      throw new RpcError(CODES.invalid, 'Only web pages are opened.');
    const completed = new AbortController();
    this.pages.set(elicitationId, completed);
    const answer = await this.ask({ kind: 'url', title, url, parent }, AbortSignal.any([signal, completed.signal]));
    if (answer.kind === 'accept') {
      // The message can hold a code to type there, so it stays in sight.
      const notice = { severity: 'info', title: `Finish at ${address.host}.`, detail: title } as const;
      this.emit({ type: 'banner', key: `page:${elicitationId}`, notice });
    } else this.pages.delete(elicitationId);
    return answer;
  }

  private leavePage(elicitationId: string): void {
    this.pages.get(elicitationId)?.abort();
    if (this.pages.delete(elicitationId)) this.emit({ type: 'banner', key: `page:${elicitationId}` });
  }

  private ask(question: Question, signal: AbortSignal): Promise<Answer> {
    if (this.refusing || signal.aborted) return Promise.resolve(CANCEL);
    if (this.mine.size >= MAX_OPEN_REQUESTS) return Promise.reject(this.tooMany());
    const id = randomUUID();
    const withdraw = () => this.withdraw(id);
    return new Promise((resolve) => {
      this.mine.set(id, question.parent);
      this.open.set(id, (answer) => {
        this.mine.delete(id);
        this.open.delete(id);
        signal.removeEventListener('abort', withdraw);
        resolve(answer);
      });
      signal.addEventListener('abort', withdraw);
      this.emit({ type: 'request', request: { ...question, id } });
    });
  }

  private tooMany(): RpcError {
    const title = `${this.agent.name} asked more than ${MAX_OPEN_REQUESTS} questions at once.`;
    const detail = 'The later ones were refused. Stop cancels those that wait.';
    this.emit({ type: 'banner', key: 'requests', notice: { severity: 'warning', title, detail } });
    return new RpcError(CODES.internal, `Refused: ${MAX_OPEN_REQUESTS} requests are waiting for the user already.`);
  }

  private withdraw(id: string): void {
    this.open.get(id)?.(CANCEL);
    this.emit({ type: 'request-gone', id });
  }
}
