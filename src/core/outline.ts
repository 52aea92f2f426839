import type { Item, ToolContent } from './items';
import { attachmentChars, type Attachment } from './prompt';
import type { QueuedPrompt } from './state';

/** Bodies up to this size travel with their item, so a small diff or output opens with no round trip. */
const INLINE_CHARS = 6000;
/** Enough of a command's output for a card to show its last lines while it runs. */
const PREVIEW_CHARS = 1500;
/** More than anyone types. Of a longer prompt, such as a pasted log, only the start travels. */
const PROMPT_CHARS = 20_000;

const contentChars = (content: ToolContent): number =>
  content.kind === 'text'
    ? content.text.length
    : content.kind === 'diff'
      ? content.newText.length + (content.oldText?.length ?? 0)
      : attachmentChars(content.media);

const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);

const emptied = (media: Attachment): Attachment =>
  'data' in media ? { ...media, data: '' } : media.kind === 'text' ? { ...media, text: '' } : media;

const areSmall = (attachments: Attachment[] = []): boolean => sum(attachments.map(attachmentChars)) <= INLINE_CHARS;

/** The queue travels at each of its changes, so it does without the bodies of big attachments. */
export const outlineQueue = (queue: QueuedPrompt[]): QueuedPrompt[] =>
  queue.map((prompt) =>
    areSmall(prompt.attachments) ? prompt : { ...prompt, attachments: prompt.attachments?.map(emptied) },
  );

/** An item as it travels to a view: a big one has empty bodies, keeps the end of its output, and is marked `deferred`. */
export function outline(item: Item): Item {
  if (item.kind === 'tool') {
    const { content, input = '', output = '' } = item;
    if (sum([...content.map(contentChars), input.length, output.length]) <= INLINE_CHARS) return item;
    const diffs = content.flatMap((part) =>
      part.kind === 'diff' ? [{ ...part, oldText: undefined, newText: '' }] : [],
    );
    return { ...item, content: diffs, input: undefined, output: item.output?.slice(-PREVIEW_CHARS), deferred: true };
  }
  if (item.kind === 'user') {
    const { text, attachments } = item;
    if (text.length <= PROMPT_CHARS && areSmall(attachments)) return item;
    return { ...item, text: text.slice(0, PROMPT_CHARS), attachments: attachments?.map(emptied), deferred: true };
  }
  if (item.kind === 'media' && attachmentChars(item.media) > INLINE_CHARS) {
    return { ...item, media: emptied(item.media), deferred: true };
  }
  return item;
}
