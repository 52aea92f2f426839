import type { ToolCall } from '../core/items';
import { Failure } from '../core/notice';
import { allows, type Answer, type PermissionRequest, type Request } from '../core/requests';
import type { RuleDecision } from './observer';

export interface RequestPorts {
  tool(id: string): ToolCall | undefined;
  decide(request: PermissionRequest): Promise<RuleDecision | undefined>;
  deliver(id: string, answer: Answer): Promise<void>;
  record(toolId: string, decision: NonNullable<ToolCall['decision']>): void;
  /** The requests that wait for the user have changed. */
  show(requests: Request[]): void;
}

/** What the agent is waiting for. Each request is answered once, by whoever comes first. */
export class OpenRequests {
  private readonly open = new Map<string, { request: Request; shown: boolean }>();
  /** Answers on their way. One that fails brings its request back, unless the request has gone meanwhile. */
  private readonly answering = new Set<string>();

  constructor(private readonly ports: RequestPorts) {}

  async add(asked: Request): Promise<void> {
    const entry = { request: this.withTool({ ...asked, at: Date.now() }), shown: false };
    const { request } = entry;
    this.open.set(request.id, entry);
    const ruled = request.kind === 'permission' && !request.neverByRule && (await this.ports.decide(request));
    if (ruled) await this.answer(request.id, { kind: 'choice', choiceId: ruled.choice.id }, ruled.rule).catch(() => {});
    entry.shown = true;
    if (this.open.has(request.id)) this.publish();
  }

  /** A tool call's title, input and diff may come after its request. */
  toolChanged(toolId: string): void {
    for (const entry of this.open.values()) {
      if (entry.request.kind !== 'permission' || entry.request.toolId !== toolId) continue;
      entry.request = this.withTool(entry.request);
      this.publish();
    }
  }

  async answer(id: string, answer: Answer, rule?: string): Promise<boolean> {
    const request = this.open.get(id)?.request;
    if (!request || this.answering.has(id)) return false;
    const decision = decisionOf(request, answer);
    this.answering.add(id);
    this.publish();
    try {
      await this.ports.deliver(id, answer);
      this.open.delete(id);
    } finally {
      this.answering.delete(id);
      if (this.open.has(id)) this.publish();
    }
    if (decision && request.kind === 'permission' && request.toolId) {
      this.ports.record(request.toolId, rule ? { ...decision, rule } : decision);
    }
    return true;
  }

  async cancelAll(): Promise<void> {
    await Promise.allSettled([...this.open.keys()].map((id) => this.answer(id, { kind: 'cancel' })));
  }

  /** Forgets one request, or all, without answering. */
  drop(id?: string): void {
    if (id === undefined) this.open.clear();
    else this.open.delete(id);
    this.publish();
  }

  private withTool(request: Request): Request {
    const tool = request.kind === 'permission' && request.toolId && this.ports.tool(request.toolId);
    return tool ? { ...request, tool } : request;
  }

  private publish(): void {
    const waiting = [...this.open.values()].filter(({ request, shown }) => shown && !this.answering.has(request.id));
    this.ports.show(waiting.map(({ request }) => request));
  }
}

/** Refuses an answer that does not fit its request. */
function decisionOf(request: Request, answer: Answer): ToolCall['decision'] {
  if (answer.kind === 'cancel') return undefined;
  if (request.kind !== 'permission') {
    if (answer.kind === 'choice') throw new Failure('This request has no options to choose from.');
    return undefined;
  }
  const choice = request.choices.find(({ id }) => answer.kind === 'choice' && id === answer.choiceId);
  if (!choice) throw new Failure('That is not one of the options of this request.');
  return { choice: choice.name, allowed: allows(choice) };
}
