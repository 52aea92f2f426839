import { randomUUID } from 'node:crypto';
import { extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { fenced } from '../../core/fenced';
import type { Attachment, Prompt } from '../../core/prompt';
import { writePrivate } from '../../system/files';

const placeOf = (uri: string) => (uri.startsWith('file:') ? fileURLToPath(uri) : uri);

async function saved(folder: string, extension: string, data: string | Buffer): Promise<string> {
  const file = join(folder, randomUUID() + (/^\.\w+$/.test(extension) ? extension : ''));
  await writePrivate(file, data);
  return file;
}

async function attachmentText(attachment: Attachment, folder: string): Promise<string> {
  if (attachment.kind === 'link') return placeOf(attachment.uri);
  if (attachment.kind !== 'text') {
    const extension = extname(attachment.name) || `.${attachment.mimeType.split('/')[1]}`;
    return saved(folder, extension, Buffer.from(attachment.data, 'base64'));
  }
  return `${attachment.name}:\n${fenced(attachment.text, '')}`;
}

/**
 * A prompt as text that a terminal takes for text: a control character would be a key, or end the paste early.
 * What is not text, or does not `fit`, goes into a file in `folder`, and the agent is given its path.
 */
export async function promptText(prompt: Prompt, folder: string, fits: (text: string) => boolean): Promise<string> {
  const attached = await Promise.all((prompt.attachments ?? []).map((it) => attachmentText(it, folder)));
  const whole = [prompt.preamble, prompt.text, ...attached].filter(Boolean).join('\n\n');
  const text = whole.replace(/\r\n?/g, '\n').replace(/[^\P{Cc}\n\t]/gu, '');
  return fits(text)
    ? text
    : `My prompt is in the file ${await saved(folder, '.md', whole)}. Read it and do what it says.`;
}
