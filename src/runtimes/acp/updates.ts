import type * as acp from '@agentclientprotocol/sdk/unstable';
import { randomUUID } from 'node:crypto';
import type { SessionEvent } from '../../core/events';
import type { Subagent } from '../../core/items';
import type { Notice } from '../../core/notice';
import type { Plan, Reported, Usage } from '../../core/state';
import { mediaOf, textOf } from './content';
import { list, number, oneOf, record, text } from './loose';
import { Options } from './options';
import { isAgentsOwn, squeeze } from './replay';
import { parentOf, ToolCalls } from './tool-calls';

type UpdateOf<Kind> = Extract<acp.SessionUpdate, { sessionUpdate: Kind }>;

export interface UpdateSink {
  emit(event: SessionEvent): void;
  embedTerminal(terminalId: string, toolId: string): void;
  /** Traffic under this id is a subagent's from now on. */
  addSubagent(id: string): void;
}

const COMPACTIONS: Record<string, Notice> = {
  in_progress: { severity: 'info', title: 'Compacting the conversation…' },
  completed: { severity: 'info', title: 'The conversation was compacted.' },
  failed: { severity: 'warning', title: 'The conversation could not be compacted.' },
  cancelled: { severity: 'info', title: 'Compaction was cancelled.' },
};

/** Each is a card above the composer, where a few fit. Past this, the oldest goes. */
const MAX_CARDS = 20;

const entriesOf = (entries: acp.PlanEntry[]): Plan['entries'] =>
  list(entries).map(({ content, status }) => ({
    text: text(content) ?? '',
    status: oneOf(['in_progress', 'completed'], status) ?? 'pending',
  }));

/** Turns one session's updates, and those of its subagents, into events. It does no input or output. */
export class Updates {
  readonly options = new Options();
  readonly tools: ToolCalls;
  readonly subagents = new Map<string, Partial<Subagent>>();
  /** The point at the end of the conversation from which the agent can fork. */
  private endCursor?: string;
  /** The agent has the prompt and has said nothing yet, so a cursor now lies just before that prompt. */
  private justPrompted = false;
  private inTurn = false;
  private lastPrompt = '';
  private userMessage?: { id: string; messageId?: string; subagent?: string; text: string };
  private usage?: Usage;
  private readonly plans = new Map<string, Plan>();
  private readonly notices = new Set<string>();
  private readonly compactions = new Map<string, { status: string; summary: string; error?: string }>();
  private readonly letters = new Map<string, { title: string; text: string; hidden: boolean }>();

  constructor(private readonly sink: UpdateSink) {
    this.tools = new ToolCalls(
      (event) => sink.emit(event),
      (terminalId, toolId) => sink.embedTerminal(terminalId, toolId),
    );
  }

  /** Gives the cursor before this prompt, if the agent has named one. */
  beginTurn(prompt: acp.ContentBlock[]): string | undefined {
    const cursor = this.endCursor;
    this.endCursor = this.userMessage = undefined;
    this.inTurn = this.justPrompted = true;
    this.lastPrompt = textOf(prompt);
    this.tools.forgetFinished();
    for (const key of this.notices) this.sink.emit({ type: 'banner', key });
    this.notices.clear();
    return cursor;
  }

  endTurn(): void {
    this.inTurn = this.justPrompted = false;
  }

  /** Kinds that Muster does not know are ignored. */
  apply(update: acp.SessionUpdate, subagent?: string): void {
    if (update.sessionUpdate !== 'user_message_chunk') this.userMessage = undefined;
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
      case 'agent_thought_chunk':
        return this.chunk(update, subagent);
      case 'user_message_chunk':
        return this.userChunk(update, subagent);
      case 'tool_call':
      case 'tool_call_update':
        if (update.toolCallId == null) return;
        if (!subagent && update.sessionUpdate === 'tool_call') this.movedOn();
        return void this.tools.upsert(update, subagent, update.sessionUpdate === 'tool_call');
      case 'subagent_update':
        return this.subagent(update, subagent);
      case 'session_message':
      case 'session_message_chunk':
        return this.letter(update, subagent);
      case 'compaction_update':
      case 'compaction_summary_chunk':
        return this.compaction(update, subagent);
      case 'notice':
        return this.notice(update);
      default:
        // A subagent's plan, mode and usage are not the session's.
        if (!subagent) this.applyState(update);
    }
  }

  private applyState(update: acp.SessionUpdate): void {
    switch (update.sessionUpdate) {
      case 'plan':
        return this.setPlan('plan', { entries: entriesOf(update.entries) });
      case 'plan_update': {
        const { plan } = update;
        if (plan.type === 'items') this.setPlan(plan.planId, { entries: entriesOf(plan.entries) });
        if (plan.type === 'markdown') this.setPlan(plan.planId, { markdown: text(plan.content) });
        return;
      }
      case 'plan_removed':
        return this.setPlan(update.planId, {});
      case 'available_commands_update': {
        const commands = list(update.availableCommands).flatMap(({ name, description, input }) =>
          text(name)
            ? { name: name.replace(/^\//, ''), description: text(description) ?? '', hint: text(input?.hint) }
            : [],
        );
        return this.report({ commands });
      }
      case 'config_option_update':
        this.options.offer({ configOptions: update.configOptions });
        return this.report({ options: this.options.all });
      case 'current_mode_update':
        this.options.setMode(update.currentModeId);
        return this.report({ options: this.options.all });
      case 'session_info_update':
        return update.title === undefined ? undefined : this.report({ agentTitle: text(update.title) || undefined });
      case 'usage_update': {
        const [amount, currency] = [number(update.cost?.amount), text(update.cost?.currency)];
        const cost = amount !== undefined && currency ? { amount, currency } : this.usage?.cost;
        this.usage = { used: number(update.used), size: number(update.size) || undefined, cost };
        return this.report({ usage: this.usage });
      }
      case 'prompt_suggestions_update': {
        const suggestions = list(update.suggestions).map(({ prompt }) => textOf(prompt));
        return this.report({ suggestions: suggestions.filter(Boolean) });
      }
      case 'cursor_update':
        return this.cursor(update);
    }
  }

  private report(report: Partial<Reported>): void {
    this.sink.emit({ type: 'report', report });
  }

  private movedOn(): void {
    this.justPrompted = false;
    this.endCursor = undefined;
  }

  private cursor({ cursorId, capabilities, anchor }: UpdateOf<'cursor_update'>): void {
    if (!capabilities?.fork || !anchor) return;
    if (this.justPrompted) this.sink.emit({ type: 'cursor', cursor: cursorId });
    else if ('position' in anchor && anchor.position === 'after') this.endCursor = cursorId;
  }

  private chunk(update: UpdateOf<'agent_message_chunk' | 'agent_thought_chunk'>, subagent?: string): void {
    const { content } = update;
    const parent = parentOf(update, subagent);
    if (content.type !== 'text') {
      const media = mediaOf(content);
      if (media) this.sink.emit({ type: 'media', media, parent });
    } else if (text(content.text)) {
      if (!parent) this.movedOn();
      const role = update.sessionUpdate === 'agent_message_chunk' ? 'agent' : 'thought';
      this.sink.emit({ type: 'text', role, text: content.text, messageId: text(update.messageId), parent });
    }
  }

  /** A replayed prompt, one that came from another client, or a subagent's task. */
  private userChunk(update: UpdateOf<'user_message_chunk'>, subagent?: string): void {
    const parent = parentOf(update, subagent);
    const said = textOf([update.content]);
    const isEcho = !parent && (this.inTurn || squeeze(this.lastPrompt).includes(squeeze(said)));
    if (!said || isEcho || isAgentsOwn(said)) return;
    const messageId = text(update.messageId);
    const open = this.userMessage;
    const continues = open && open.subagent === subagent && open.messageId === messageId;
    // Without ids, the chunks of a replay are whole blocks or whole prompts.
    const message = continues
      ? { ...open, text: open.text + (messageId ? '' : '\n\n') + said }
      : { id: randomUUID(), messageId, subagent, text: said };
    this.userMessage = message;
    this.sink.emit({ type: 'message', role: 'user', id: message.id, text: message.text, parent });
  }

  private setPlan(id: string, plan: Omit<Plan, 'id'>): void {
    if (!text(id)) return;
    if (plan.markdown || plan.entries?.length) this.plans.set(id, { id, ...plan });
    else this.plans.delete(id);
    if (this.plans.size > MAX_CARDS) this.plans.delete(this.plans.keys().next().value!);
    this.report({ plans: [...this.plans.values()] });
  }

  private notice({ severity, title, description }: UpdateOf<'notice'>): void {
    if (!text(title)) return;
    const key = `notice:${title}`;
    const [oldest = key] = this.notices.add(key);
    if (this.notices.size > MAX_CARDS && this.notices.delete(oldest)) this.sink.emit({ type: 'banner', key: oldest });
    const notice = { severity: oneOf(['warning', 'error'], severity) ?? 'info', title, detail: text(description) };
    this.sink.emit({ type: 'banner', key, notice: notice as Notice });
  }

  private compaction(update: UpdateOf<'compaction_update' | 'compaction_summary_chunk'>, parent?: string): void {
    const id = `compaction:${update.compactionId}`;
    const known = this.compactions.get(id) ?? { status: 'in_progress', summary: '' };
    this.compactions.set(id, known);
    if (update.sessionUpdate === 'compaction_summary_chunk') known.summary += textOf([update.content]);
    else {
      known.status = update.status;
      if (update.error !== undefined) known.error = text(update.error);
      if (update.summary !== undefined) known.summary = textOf(update.summary);
    }
    const heading = COMPACTIONS[known.status] ?? COMPACTIONS.in_progress!;
    const notice = { ...heading, detail: known.error, output: known.summary || undefined };
    this.sink.emit({ type: 'notice', id, notice, parent });
  }

  private subagent(update: UpdateOf<'subagent_update'>, parent?: string): void {
    const id = update.sessionId;
    if (!text(id)) return;
    const known = this.subagents.get(id);
    const state = oneOf(['running', 'idle', 'requires_action'], update.state?.state) ?? 'unknown';
    // Null takes back a state that was reported.
    const hasState = known ? update.state !== undefined : update.state;
    const subagent = {
      title: text(update.title) ?? known?.title,
      description: text(update.description) ?? known?.description,
      state: hasState ? state : (known?.state ?? 'running'),
      stoppable: update.capabilities === undefined ? known?.stoppable : !!update.capabilities?.cancel,
    } satisfies Partial<Subagent>;
    this.subagents.set(id, subagent);
    const stoppable = !!subagent.stoppable && subagent.state !== 'idle';
    this.sink.emit({ type: 'subagent', id, subagent: { ...subagent, stoppable }, parent });
    if (!known) this.sink.addSubagent(id);
    const { stopReason, error } = record(update.state);
    if (stopReason !== 'error') return;
    const notice: Notice = { severity: 'warning', title: 'The subagent failed.', detail: text(record(error).message) };
    this.sink.emit({ type: 'notice', notice, parent: id });
  }

  /** A message between a session and a subagent, shown as a card of its own. */
  private letter(update: UpdateOf<'session_message' | 'session_message_chunk'>, parent?: string): void {
    const id = `message:${parent ?? ''}/${update.messageId}`;
    // The sender's copy of a message that its recipient shows.
    const hidden = 'recipientMessageId' in update && !!update.recipientMessageId;
    const known = this.letters.get(id) ?? { title: 'Message', text: '', hidden };
    this.letters.set(id, known);
    if (known.hidden) return;
    if (update.sessionUpdate === 'session_message_chunk') known.text += textOf([update.content]);
    else {
      const nameOf = (other?: string | null) => (other && other !== parent && this.subagents.get(other)?.title) || '';
      const [to, from] = [nameOf(update.recipientSessionId), nameOf(update.senderSessionId)];
      if (to || from) known.title = to ? `Message to ${to}` : `Message from ${from}`;
      else if (parent && update.recipientSessionId) {
        known.title = update.recipientSessionId === parent ? 'Message received' : 'Message sent';
      }
      if (update.content !== undefined) known.text = textOf(update.content);
    }
    const content = [{ kind: 'text' as const, text: known.text }];
    this.sink.emit({ type: 'tool', id, call: { title: known.title, status: 'completed', content }, parent });
  }
}
