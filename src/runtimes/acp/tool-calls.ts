import type * as acp from '@agentclientprotocol/sdk/unstable';
import { quote } from 'shell-quote';
import type { SessionEvent } from '../../core/events';
import { indentedJson } from '../../core/excerpt';
import type { FileLocation, ToolCall, ToolContent, ToolKind, ToolStatus } from '../../core/items';
import { SHELL_KINDS, TOOL_KINDS } from '../../core/tool-kinds';
import { mediaOf } from './content';
import { list, number, oneOf, record, text, withLf } from './loose';

const STATUSES = ['pending', 'in_progress', 'completed', 'failed'] as const;
/** A call is updated while it is among the latest few, even with many subagents at work. */
const REMEMBERED_CALLS = 500;

/** What later pieces of a call need to know of earlier ones. */
interface Known {
  kind?: ToolKind;
  status?: ToolStatus;
  /** Until the kind is known, which says whether it holds a command. */
  rawInput?: unknown;
  title?: string;
  hasContent?: boolean;
  /** Its output comes from a terminal, not from its content. */
  streams?: boolean;
}

/** Each subagent numbers its calls for itself. */
export const toolIdOf = (toolCallId: string, subagent?: string): string =>
  subagent ? `${subagent}/${toolCallId}` : String(toolCallId);

const unfenced = (value: string) => /^(`{3,})\w*\n(.*)\n\1\s*$/s.exec(value)?.[2] ?? value;

function inputOf(rawInput: unknown, kind?: ToolKind): Pick<ToolCall, 'command' | 'input'> {
  const { command, cmd, args, ...rest } = record(rawInput);
  const given = command ?? cmd;
  const words = (value: unknown) => (Array.isArray(value) ? quote(value.map(String)) : text(value));
  const line =
    oneOf(SHELL_KINDS, kind) && words(given) ? [words(given), words(args)].filter(Boolean).join(' ') : undefined;
  const other = line ? rest : rawInput;
  const isEmpty = typeof other === 'object' && !Object.keys(record(other)).length;
  return { command: line, input: isEmpty ? undefined : indentedJson(other) };
}

function contentOf(items: acp.ToolCallContent[], locations: FileLocation[] = []): ToolContent[] {
  const diffs = items.filter((item) => item.type === 'diff');
  return items.flatMap((item): ToolContent[] => {
    if (item.type === 'diff' && text(item.path)) {
      // Where there is a location for each hunk, it has the hunk's first line.
      const place = locations.length === diffs.length ? locations[diffs.indexOf(item)] : undefined;
      const [oldText, newText] = [text(item.oldText), text(item.newText) ?? ''];
      const line = place?.path === item.path ? place.line : undefined;
      return [{ kind: 'diff', path: item.path, oldText: oldText && withLf(oldText), newText: withLf(newText), line }];
    }
    if (item.type !== 'content' || !item.content) return [];
    if (item.content.type === 'text') return text(item.content.text) ? [{ kind: 'text', text: item.content.text }] : [];
    const media = mediaOf(item.content);
    return media ? [{ kind: 'media', media }] : [];
  });
}

/** For a call that has no content: an MCP result's blocks, else the raw result as text. */
function resultOf(rawOutput: unknown): ToolContent[] {
  const { content } = record(record(rawOutput).result ?? rawOutput);
  if (Array.isArray(content)) return contentOf(content.map((block) => ({ type: 'content', content: block })));
  return [{ kind: 'text', text: text(rawOutput) ?? indentedJson(rawOutput) }];
}

function exitOf(meta: Record<string, unknown>, rawOutput: unknown): ToolCall['exit'] {
  const [exit, raw] = [record(meta.terminal_exit), record(rawOutput)];
  const code = number(exit.exit_code ?? raw.exitCode ?? raw.exit_code ?? record(raw.metadata).exit);
  const signal = text(exit.signal);
  return code !== undefined || signal ? { code, signal } : undefined;
}

/** Turns the pieces in which agents tell of tool calls into events. */
export class ToolCalls {
  private readonly known = new Map<string, Known>();

  constructor(
    private readonly emit: (event: SessionEvent) => void,
    /** Shows a terminal that Muster runs in this call's card. */
    private readonly embed: (terminalId: string, toolId: string) => void,
  ) {}

  /** `tool_call`, `tool_call_update` and the call in a permission request are all upserts. */
  upsert(update: acp.ToolCallUpdate, subagent: string | undefined, announces: boolean): string {
    const id = toolIdOf(update.toolCallId, subagent);
    const known = this.remember(id);
    const meta = record(update._meta);
    const items = update.content ? list(update.content) : undefined;
    const terminals = items?.filter((item) => item.type === 'terminal') ?? [];
    const streamed = text(record(meta.terminal_output_delta ?? meta.terminal_output ?? meta.mcp_output_delta).data);
    const call: Partial<ToolCall> = {
      title: text(update.title) || (known.title ? undefined : text(update.name)),
      toolKind: update.kind ? (oneOf(TOOL_KINDS, update.kind) ?? 'other') : undefined,
      status: oneOf(STATUSES, update.status),
      locations: update.locations
        ? list(update.locations).flatMap(({ path, line }) => (text(path) ? { path, line: number(line) } : []))
        : undefined,
      exit: exitOf(meta, update.rawOutput),
    };
    known.kind = call.toolKind ?? known.kind;
    known.status = call.status ?? known.status;
    known.title = call.title ?? known.title;
    known.streams ||= terminals.length > 0 || !!streamed;

    const rawInput = update.rawInput ?? known.rawInput;
    if (rawInput != null) Object.assign(call, inputOf(rawInput, known.kind));
    known.rawInput = known.kind ? undefined : rawInput;

    call.content = items && contentOf(items, call.locations);
    if (call.content) known.hasContent = call.content.length > 0;
    if (update.rawOutput && !known.hasContent && !known.streams) call.content = resultOf(update.rawOutput);
    // Until a command runs, its text describes it. From then on, that is its output.
    if (known.kind === 'execute' && !known.streams && known.status && known.status !== 'pending' && call.content) {
      const printed = call.content.flatMap((part) => (part.kind === 'text' ? unfenced(part.text) : []));
      if (printed.length) call.output = printed.join('\n');
      call.content = call.content.filter((part) => part.kind !== 'text');
    }

    this.emit({ type: 'tool', id, call, announces, parent: parentOf(update, subagent) });
    if (streamed) this.emit({ type: 'tool-output', id, text: streamed });
    for (const { terminalId } of terminals) this.embed(terminalId, id);
    return id;
  }

  titleOf(id: string): string | undefined {
    return this.known.get(id)?.title;
  }

  /** A later turn may use the same ids for other calls. */
  forgetFinished(): void {
    for (const [id, { status }] of this.known) if (status === 'completed' || status === 'failed') this.known.delete(id);
  }

  private remember(id: string): Known {
    const known = this.known.get(id) ?? {};
    this.known.set(id, known);
    if (this.known.size > REMEMBERED_CALLS) this.known.delete(this.known.keys().next().value!);
    return known;
  }
}

/** The subagent, or else the tool call, under which an update is shown. */
export const parentOf = (update: { _meta?: Record<string, unknown> | null }, subagent?: string): string | undefined =>
  subagent ?? (update._meta ? text(record(update._meta.claudeCode).parentToolUseId) : undefined);
