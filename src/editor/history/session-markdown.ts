import { structuredPatch } from 'diff';
import { stripVTControlCharacters } from 'node:util';
import { fenced } from '../../core/fenced';
import type { Item, ToolContent, ToolItem } from '../../core/items';
import { wholeMessages } from '../../core/whole-messages';
import { titleOf, type SessionSummary } from '../../core/state';
import { inert, literal } from './inert-markdown';

/** Comparing two unrelated large files takes minutes, on the thread that all extensions share. */
const DIFF_MS = 200;

const quoted = (text: string): string => text.replace(/^/gm, '> ');

function contentBlock(content: ToolContent): string {
  if (content.kind === 'text') return fenced(content.text);
  if (content.kind === 'media') return `Attached: ${literal(content.media.name)}`;
  const { path, oldText = '', newText } = content;
  const patch = structuredPatch('', '', oldText, newText, '', '', { stripTrailingCr: true, timeout: DIFF_MS });
  const hunks = patch?.hunks.map(({ lines }) => lines.filter((line) => !line.startsWith('\\')).join('\n'));
  return `${literal(path)}\n\n${hunks ? fenced(hunks.join('\n@@\n'), 'diff') : fenced(newText)}`;
}

function toolBlocks({ title, status, decision, command, input, content, output }: ToolItem): (string | undefined)[] {
  const facts = [status.replace('_', ' '), decision?.choice].filter(Boolean).join(', ');
  return [
    `**Tool:** ${literal(title)} (${literal(facts)})`,
    command ? fenced(command, 'sh') : input && fenced(input, 'json'),
    ...content.map(contentBlock),
    output && fenced(stripVTControlCharacters(output)),
  ];
}

function blocksOf(item: Item): (string | undefined)[] {
  switch (item.kind) {
    case 'user':
      return [inert(item.text), ...(item.attachments ?? []).map(({ name }) => `Attached: ${literal(name)}`)];
    case 'agent':
      return [inert(item.text)];
    case 'thought':
      return [quoted(`**Thinking**\n\n${inert(item.text)}`)];
    case 'tool':
      return toolBlocks(item);
    case 'notice':
      return [quoted(literal([item.title, item.detail].filter(Boolean).join(' '))), item.output && fenced(item.output)];
    case 'media':
      return [contentBlock(item)];
    case 'subagent':
      return [`**Subagent:** ${literal(item.title)}`, item.description && literal(item.description)];
    case 'changes':
      return [
        '**Changed files**',
        item.files
          .map(({ path, change, added, removed }) => `- ${literal(path)}: ${change}, +${added} −${removed}`)
          .join('\n'),
      ];
  }
}

/** A conversation as one Markdown document. What a subagent did is quoted. */
export function sessionMarkdown(session: SessionSummary, items: Item[]): string {
  const begun = new Date(session.createdAt).toISOString().slice(0, 16).replace('T', ' ');
  const blocks = [`# ${literal(titleOf(session))}`, literal(`${session.providerName} · ${session.cwd} · ${begun} UTC`)];
  let speaker: string | undefined;
  for (const item of wholeMessages(items)) {
    const speaks = item.kind === 'user' && !item.parent ? 'You' : session.providerName;
    if (speaks !== speaker) blocks.push(`## ${literal((speaker = speaks))}`);
    const text = blocksOf(item).filter(Boolean).join('\n\n');
    if (text) blocks.push(item.parent ? quoted(text) : text);
  }
  return `${blocks.join('\n\n')}\n`;
}
