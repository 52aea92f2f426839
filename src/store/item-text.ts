import { stripVTControlCharacters } from 'node:util';
import type { Item, ToolContent } from '../core/items';

function contentTexts(content: ToolContent): (string | undefined)[] {
  if (content.kind === 'diff') return [content.path, content.oldText, content.newText];
  return [content.kind === 'text' ? content.text : content.media.name];
}

function textsOf(item: Item): (string | undefined)[] {
  switch (item.kind) {
    case 'user':
      return [item.text, ...(item.attachments ?? []).map(({ name }) => name)];
    case 'agent':
    case 'thought':
      return [item.text];
    case 'tool': {
      const command = item.command === item.title ? undefined : item.command;
      const output = item.output && stripVTControlCharacters(item.output);
      return [item.title, command, item.input, ...item.content.flatMap(contentTexts), output];
    }
    case 'notice':
      return [item.title, item.detail, item.output];
    case 'media':
      return [item.media.name];
    case 'subagent':
      return [item.title, item.description];
    case 'changes':
      return item.files.map(({ path }) => path);
  }
}

/** What a reader can see of an item once it is unfolded. */
export function itemText(item: Item): string {
  try {
    return textsOf(item).filter(Boolean).join('\n').normalize();
  } catch {
    // Damage can leave valid JSON that is no item, and that one row must not stop the index for good.
    return '';
  }
}
