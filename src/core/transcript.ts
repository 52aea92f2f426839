import type { StopReason, TranscriptEvent } from './events';
import { appendExcerpt, excerptOf } from './excerpt';
import {
  isOpenTool,
  type Item,
  type SubagentItem,
  type TextItem,
  type ToolCall,
  type ToolContent,
  type ToolItem,
} from './items';
import { PartCutter } from './message-parts';
import { CONTINUE, type Notice } from './notice';

/** Larger than any source file that a person would read a diff of. */
const MAX_DIFF_CHARS = 4_000_000;

const ENDINGS: Partial<Record<StopReason, Notice>> = {
  cancelled: { severity: 'info', title: 'Stopped.' },
  interrupted: { severity: 'warning', title: 'This turn was interrupted.', actions: [CONTINUE] },
  max_tokens: { severity: 'warning', title: 'The reply reached the token limit.', actions: [CONTINUE] },
  max_turn_requests: { severity: 'warning', title: 'The agent reached its limit for one turn.', actions: [CONTINUE] },
  refusal: { severity: 'warning', title: 'The agent declined to go on.' },
};

const NEW_TOOL: ToolCall = { title: 'Tool call', toolKind: 'other', status: 'pending', content: [], locations: [] };

type EventOf<Type> = Extract<TranscriptEvent, { type: Type }>;

interface OpenMessage {
  index: number;
  role: TextItem['kind'];
  messageId?: string;
  cutter: PartCutter;
}

/** `appendedAt` is where new text starts, if that is all that changed. */
export type ItemListener = (index: number, item: Item, appendedAt?: number) => void;

const defined = <T extends object>(fields: T): T =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;

function bounded(content: ToolContent): ToolContent {
  if (content.kind === 'text') return { kind: 'text', text: excerptOf(content.text) };
  if (content.kind === 'diff' && content.newText.length + (content.oldText?.length ?? 0) > MAX_DIFF_CHARS) {
    return { kind: 'text', text: `The change to ${content.path} is too large to show.` };
  }
  return content;
}

/** Folds events into items. It holds only the recent ones; older ones are the store's. */
export class Transcript {
  private readonly held = new Map<number, Item>();
  private readonly indexByKey = new Map<string, number>();
  /** By parent, since subagents speak at the same time. */
  private readonly openMessages = new Map<string | undefined, OpenMessage>();
  private turnStart: number;

  constructor(
    private readonly onItem: ItemListener = () => {},
    public total = 0,
    tail: Item[] = [],
  ) {
    this.turnStart = total;
    tail.forEach((item, offset) => this.hold(total - tail.length + offset, item));
  }

  at(index: number): Item | undefined {
    return this.held.get(index);
  }

  items(): Item[] {
    return [...this.held.values()];
  }

  tool(id: string): ToolItem | undefined {
    return this.keyed('tool', id)?.[1];
  }

  subagent(id: string): SubagentItem | undefined {
    return this.keyed('subagent', id)?.[1];
  }

  /** Lets go of the items before `index`, except those that are still being written. */
  forgetBefore(index: number): void {
    const streaming = new Set([...this.openMessages.values()].map((message) => message.index));
    for (const [at, item] of this.held) {
      if (at >= index) break;
      const live = item.kind === 'tool' ? isOpenTool(item) : item.kind === 'subagent' && item.state !== 'idle';
      if (live || streaming.has(at) || at === this.turnStart) continue;
      this.held.delete(at);
      const key = keyOf(item);
      if (key && this.indexByKey.get(key) === at) this.indexByKey.delete(key);
    }
  }

  /** The agent has gone, and with it the subagents and commands that outlived their turn. */
  endBackgroundWork(): void {
    for (const [index, item] of this.held) {
      if (item.kind === 'subagent' && item.state !== 'idle')
        this.put(index, { ...item, state: 'idle', stoppable: false });
      else if (item.kind === 'tool' && (item.stoppable || (item.parent && isOpenTool(item))))
        this.put(index, { ...item, status: isOpenTool(item) ? 'cancelled' : item.status, stoppable: false });
    }
  }

  apply(event: TranscriptEvent, now: number): void {
    switch (event.type) {
      case 'prompt': {
        const { prompt, id, steered, cursor } = event;
        const { text, attachments, preamble } = prompt;
        if (!steered) this.turnStart = this.total;
        this.add(defined({ kind: 'user', text, attachments, preamble, at: now, id, steered, cursor }));
        return;
      }
      case 'cursor': {
        const prompt = this.held.get(this.turnStart);
        if (prompt?.kind === 'user') this.put(this.turnStart, { ...prompt, cursor: event.cursor });
        return;
      }
      case 'text':
        return this.appendText(event);
      case 'message':
        return this.reviseMessage(event, now);
      case 'media':
        return void this.add(defined({ kind: 'media', media: event.media, parent: event.parent }));
      case 'tool':
        return this.updateTool(event);
      case 'tool-output': {
        const [index, tool] = this.keyed('tool', event.id) ?? [undefined, newTool(event.id)];
        return this.upsert(index, { ...tool, output: appendExcerpt(tool.output ?? '', event.text) });
      }
      case 'notice': {
        const { notice, id, parent } = event;
        return this.upsert(this.keyed('notice', id)?.[0], defined({ kind: 'notice', ...notice, id, parent }));
      }
      case 'subagent': {
        const { id, parent, subagent } = event;
        const [index, known] = this.keyed('subagent', id) ?? [];
        const update = defined({ parent, ...subagent });
        return this.upsert(index, { kind: 'subagent', id, title: 'Subagent', state: 'running', ...known, ...update });
      }
      case 'changes':
        return void this.add({ kind: 'changes', ...event.changes });
      case 'turn-end':
        return this.endTurn(event);
    }
  }

  private appendText({ role, text, messageId, parent }: EventOf<'text'>): void {
    if (!text) return;
    const open = this.openMessages.get(parent);
    const continues = open?.role === role && (!messageId || !open.messageId || messageId === open.messageId);
    const message = continues ? open : { index: -1, role, messageId, cutter: new PartCutter() };
    message.messageId ??= messageId;
    for (const { text: piece, cut } of message.cutter.push(text)) {
      const part = cut ? undefined : (this.held.get(message.index) as TextItem | undefined);
      if (part) this.put(message.index, { ...part, text: part.text + piece }, part.text.length);
      else
        message.index = this.add(defined({ kind: role, text: piece, parent, continues: cut && true, lead: cut?.lead }));
    }
    this.openMessages.set(parent, message);
  }

  private reviseMessage({ id, role, text, parent }: EventOf<'message'>, now: number): void {
    const [index, known] = this.keyed(role, id) ?? [];
    if (index === undefined || !known) {
      this.add(defined(role === 'user' ? { kind: role, id, text, parent, at: now } : { kind: role, id, text, parent }));
    } else if (text !== known.text) {
      this.put(index, { ...known, text }, text.startsWith(known.text) ? known.text.length : undefined);
    }
  }

  private updateTool({ id, call, announces, parent }: EventOf<'tool'>): void {
    const known = this.keyed('tool', id);
    const idIsReused = announces && known && known[0] < this.turnStart && !isOpenTool(known[1]);
    const [index, tool] = known && !idIsReused ? known : [undefined, newTool(id)];
    const content = call.content?.map(bounded);
    const [title, input, output] = [call.title, call.input, call.output].map((text) => text && excerptOf(text));
    this.upsert(index, { ...tool, ...defined<Partial<ToolItem>>({ ...call, title, content, input, output, parent }) });
  }

  private endTurn({ reason, notice = ENDINGS[reason] }: EventOf<'turn-end'>): void {
    const finished = reason === 'end_turn';
    for (const [index, item] of this.held) {
      // Subagents outlive a turn that ends of itself.
      if (item.kind === 'tool' && isOpenTool(item) && !(finished && item.parent)) {
        this.put(index, { ...item, status: finished ? 'unfinished' : 'cancelled' });
      } else if (
        item.kind === 'subagent' &&
        item.state !== 'idle' &&
        (reason === 'failed' || reason === 'interrupted')
      ) {
        this.put(index, { ...item, state: 'idle', stoppable: false });
      }
    }
    this.openMessages.delete(undefined);
    if (notice) this.add({ kind: 'notice', ...notice });
  }

  private keyed<Kind extends Item['kind']>(kind: Kind, id?: string): [number, Item & { kind: Kind }] | undefined {
    const index = id === undefined ? undefined : this.indexByKey.get(`${kind}:${id}`);
    return index === undefined ? undefined : [index, this.held.get(index) as Item & { kind: Kind }];
  }

  private upsert(index: number | undefined, item: Item): void {
    if (index === undefined) this.add(item);
    else this.put(index, item);
  }

  private add(item: Item): number {
    const index = this.total++;
    this.openMessages.delete(item.parent);
    this.hold(index, item);
    this.onItem(index, item);
    return index;
  }

  private put(index: number, item: Item, appendedAt?: number): void {
    this.held.set(index, item);
    this.onItem(index, item, appendedAt);
  }

  private hold(index: number, item: Item): void {
    this.held.set(index, item);
    const key = keyOf(item);
    if (key) this.indexByKey.set(key, index);
  }
}

const newTool = (id: string): ToolItem => ({ kind: 'tool', id, ...NEW_TOOL });

const keyOf = (item: Item): string | undefined => ('id' in item && item.id ? `${item.kind}:${item.id}` : undefined);
