import { randomUUID } from 'node:crypto';
import { relative, resolve } from 'node:path';
import { isRecord } from '../../core/is-record';
import { valueAt } from '../../catalog/hooks/syntax';
import type { HooksSpec } from '../../catalog/terminal-schema';
import type { SessionEvent } from '../../core/events';
import { indentedJson, oneLine } from '../../core/excerpt';
import type { ToolCall, ToolContent, ToolKind } from '../../core/items';
import { isInside } from '../../system/paths';
import type { Payload } from './listener';
import { textAt } from './payload';

const TITLE_CHARS = 200;

type Diff = Extract<ToolContent, { kind: 'diff' }>;

/** The files of a `*** Begin Patch` envelope, each as its old and new lines. */
function patchDiffs(patch: string): Diff[] {
  const sections = patch.split(/^\*\*\* (?=(?:Add|Update|Delete) File: |Move to: )/m).slice(1);
  return sections.map((section) => {
    const [head = '', ...lines] = section.split(/\r?\n/);
    const side = (sign: string) =>
      lines.flatMap((line) => (line[0] === ' ' || line[0] === sign ? `${line.slice(1)}\n` : [])).join('');
    const oldText = head.startsWith('Add') ? undefined : side('-');
    return { kind: 'diff', path: head.slice(head.indexOf(': ') + 2), oldText, newText: side('+') };
  });
}

function diffsOf(input: unknown, path: string | undefined): Diff[] {
  const patch = textAt(input, 'patch', 'patchText', 'command');
  if (patch?.startsWith('*** Begin Patch')) return patchDiffs(patch);
  if (!path) return [];
  const edits = valueAt(input, ['edits']);
  return (Array.isArray(edits) ? edits : [input]).flatMap((edit) => {
    const oldText = textAt(edit, 'old_string', 'oldString', 'old_str', 'originalContent');
    const newText = textAt(edit, 'new_string', 'newString', 'new_str', 'newContent', 'content', 'new_source');
    return newText === undefined ? [] : [{ kind: 'diff', path, oldText, newText }];
  });
}

export const toolNameOf = (payload: Payload) => textAt(payload, 'tool_name', 'toolName');

/** Without the tag in which some agents hand it to their model. */
const outputOf = (payload: Payload) =>
  textAt(payload, 'error', 'tool_response.error.message', 'tool_response', 'tool_response.llmContent')?.replace(
    /^<untrusted_context>\n|\n<\/untrusted_context>$/g,
    '',
  ) ?? [textAt(payload, 'tool_response.stdout'), textAt(payload, 'tool_response.stderr')].filter(Boolean).join('\n');

interface OpenCall {
  id: string;
  /** What it acts on, by which a later payload with no id is paired with it. */
  subject: string;
  started?: boolean;
  asked?: boolean;
}

/** Turns tool payloads into transcript rows, and pairs each call's start, request and end. */
export class ToolCalls {
  private open: OpenCall[] = [];

  constructor(
    private readonly kinds: HooksSpec['toolKinds'],
    private readonly cwd: string,
    private readonly emit: (event: SessionEvent) => void,
  ) {}

  start(payload: Payload): void {
    const described = this.describe(payload);
    if (!described) return;
    // Some agents ask first and announce the call afterwards.
    const asked = this.open.find((it) => it.subject === described.subject && !it.started);
    const id = asked?.id ?? textAt(payload, 'tool_use_id') ?? randomUUID();
    if (asked) asked.started = true;
    else this.open.push({ id, subject: described.subject, started: true });
    this.emit({ type: 'tool', id, announces: true, call: { ...described.call, status: 'in_progress' } });
  }

  /** The call that a request is about. Its row takes the request's own input, which is what would be approved. */
  asked(payload: Payload): { id: string; title: string } | undefined {
    const described = this.describe(payload);
    if (!described) return undefined;
    const { subject, call } = described;
    let open = this.open.find((it) => it.subject === subject && !it.asked);
    const known = open && !toolNameOf(payload) ? { content: call.content.length ? call.content : undefined } : call;
    if (!open) this.open.push((open = { id: randomUUID(), subject }));
    open.asked = true;
    this.emit({ type: 'tool', id: open.id, call: { ...known, status: 'pending' } });
    return { id: open.id, title: call.title };
  }

  /** Gives the call's id. */
  end(payload: Payload, failed: boolean): string | undefined {
    const described = this.describe(payload);
    if (!described) return undefined;
    const given = textAt(payload, 'tool_use_id');
    const open = this.open.find(({ id }) => id === given) ?? this.open.find((it) => it.subject === described.subject);
    const id = open?.id ?? given ?? randomUUID();
    const status = failed || valueAt(payload, ['tool_response', 'error']) ? 'failed' : 'completed';
    const output =
      status === 'failed' || described.call.toolKind !== 'edit' ? outputOf(payload) || undefined : undefined;
    this.emit({ type: 'tool', id, call: { ...(open ? {} : described.call), status, output } });
    // A call that merely wraps this one may never report its own end.
    const wrapper = this.open.find((it) => it.id === textAt(payload, 'parent_tool_use_id'));
    if (wrapper) this.emit({ type: 'tool', id: wrapper.id, call: { status } });
    this.open = this.open.filter((it) => it !== open && it !== wrapper);
    return id;
  }

  rejected(id: string): void {
    this.open = this.open.filter((it) => it.id !== id);
    this.emit({ type: 'tool', id, call: { status: 'cancelled' } });
  }

  forget(): void {
    this.open = [];
  }

  private describe(payload: Payload): { subject: string; call: Omit<ToolCall, 'status'> } | undefined {
    const name = toolNameOf(payload);
    const input = payload.tool_input ?? payload.details ?? valueAt(payload, ['properties', 'metadata']);
    const named = textAt(input, 'file_path', 'filePath', 'filepath', 'notebook_path', 'path');
    const listed = Object.entries(this.kinds ?? {}).find(([, names]) => name && names?.includes(name));
    const toolKind = (listed?.[0] ?? 'other') as ToolKind;
    const base = textAt(payload, 'cwd') ?? this.cwd;
    const diffs = toolKind === 'execute' ? [] : diffsOf(input, named);
    const content = diffs.map((diff) => ({ ...diff, path: resolve(base, diff.path) }));
    const paths = [...new Set([...(named ? [resolve(base, named)] : []), ...content.map(({ path }) => path)])];
    const command = content.length || (listed && toolKind !== 'execute') ? undefined : textAt(input, 'command', 'cmd');
    if (!name && !command && !paths.length) return undefined;
    const json = isRecord(input) && !content.length ? indentedJson(input) : undefined;
    const shown = paths.map((path) => (isInside(this.cwd, path) ? relative(this.cwd, path) : path)).join(', ');
    const what = command ?? textAt(input, 'pattern', 'url', 'query') ?? shown;
    const verb = content.length ? 'Edit' : command && (!name || listed) ? '' : (name ?? '');
    return {
      subject: command ?? (paths.join() || `${name} ${json}`),
      call: {
        title: oneLine(`${verb} ${what}`, TITLE_CHARS),
        toolKind,
        content,
        locations: paths.map((path) => ({ path })),
        // Rules trust a command, so a tool that merely has an argument of that name gives none.
        command: listed || !this.kinds || !name ? command : undefined,
        input: json,
      },
    };
  }
}
