import { readdir, stat } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import type { Message } from 'ollama/browser';
import type { Item } from '../../core/items';
import { Failure, messageOf } from '../../core/notice';
import type { Attachment, Prompt } from '../../core/prompt';
import { wholeMessages } from '../../core/whole-messages';
import { readText } from '../../system/files';

/** About 250,000 tokens, which is the largest context that a local model has. */
const MAX_FILE_BYTES = 1_000_000;

/** A model without tools cannot follow a link, so it is given the file's text or the folder's listing. */
async function linkedText(uri: string): Promise<string> {
  if (!uri.startsWith('file:')) return uri;
  const path = fileURLToPath(uri);
  const stats = await stat(path);
  if (stats.isDirectory()) return (await readdir(path)).join('\n');
  if (stats.size > MAX_FILE_BYTES) throw new Error(`It is larger than ${MAX_FILE_BYTES / 1e6} MB.`);
  const text = stats.isFile() ? await readText(path) : undefined;
  if (text === undefined || text.includes('\0')) throw new Error('It is not a text file.');
  return text;
}

async function attachedText(attachment: Attachment): Promise<string> {
  try {
    if ('data' in attachment) throw new Error('Ollama takes only text and images.');
    const text = attachment.kind === 'text' ? attachment.text : await linkedText(attachment.uri);
    return `<attachment name=${JSON.stringify(attachment.name)}>\n${text}\n</attachment>`;
  } catch (error) {
    throw new Failure(`${attachment.name} cannot be sent.`, { detail: messageOf(error) });
  }
}

/** Rejects if an attachment cannot be sent, unless `instead` says what to put in its place. */
async function userMessage(
  { preamble, text, attachments = [] }: Prompt,
  instead?: (error: unknown) => string,
): Promise<Message> {
  const images = attachments.flatMap((attachment) => (attachment.kind === 'image' ? [attachment.data] : []));
  const others = attachments.filter(({ kind }) => kind !== 'image');
  const texts = await Promise.all(others.map((attachment) => attachedText(attachment).catch(instead)));
  return {
    role: 'user',
    content: [preamble, ...texts, text].filter(Boolean).join('\n\n'),
    ...(images.length > 0 && { images }),
  };
}

/** The server remembers nothing, so the transcript is the context. A file that has gone since does not end the chat. */
export async function conversation(history: Item[], prompt: Prompt): Promise<Message[]> {
  const messages: Message[] = [];
  const add = (message: Message) => {
    // Trying a failed turn again puts its prompt into the transcript twice.
    if (!isDeepStrictEqual(message, messages.at(-1))) messages.push(message);
  };
  for (const item of wholeMessages(history)) {
    if (item.kind === 'user') add(await userMessage(item, messageOf));
    if (item.kind === 'agent') add({ role: 'assistant', content: item.text });
  }
  add(await userMessage(prompt));
  return messages;
}
