import type { ContentBlock, PromptCapabilities } from '@agentclientprotocol/sdk/unstable';
import { Failure } from '../../core/notice';
import type { Attachment, Prompt } from '../../core/prompt';
import { list, text } from './loose';

function blockOf(attachment: Attachment, takes: PromptCapabilities): ContentBlock | undefined {
  const { name } = attachment;
  if (attachment.kind === 'link') return { type: 'resource_link', name, uri: attachment.uri };
  if (attachment.kind === 'text') {
    const { uri, text } = attachment;
    if (takes.embeddedContext) return { type: 'resource', resource: { uri, text } };
    return { type: 'text', text: `<context name=${JSON.stringify(name)} ref="${uri}">\n${text}\n</context>` };
  }
  const { kind, data, mimeType, uri } = attachment;
  if (kind !== 'blob' && takes[kind]) return { type: kind, data, mimeType };
  if (kind === 'blob' && takes.embeddedContext) {
    const resource = { uri: uri ?? `attachment:///${encodeURIComponent(name)}`, blob: data, mimeType };
    return { type: 'resource', resource };
  }
  return uri?.startsWith('file:') ? { type: 'resource_link', name, uri, mimeType } : undefined;
}

/** A prompt in the richest form that the agent takes. Throws rather than leave an attachment out. */
export function promptBlocks(prompt: Prompt, agentName: string, takes: PromptCapabilities = {}): ContentBlock[] {
  const words = [prompt.preamble, prompt.text];
  const attachments = (prompt.attachments ?? []).map((attachment) => {
    const block = blockOf(attachment, takes);
    if (block) return block;
    const detail = 'Remove it from the prompt, or save it as a file and mention that.';
    throw new Failure(`${agentName} cannot take the attachment ${attachment.name}.`, { detail });
  });
  return [...words.flatMap((text) => (text ? [{ type: 'text' as const, text }] : [])), ...attachments];
}

const nameOf = (uri: string) => uri.split('/').findLast(Boolean) ?? uri;

/** Any block but text. */
export function mediaOf(block: ContentBlock): Attachment | undefined {
  if (block.type === 'image' || block.type === 'audio') {
    const [data, mimeType] = [text(block.data), text(block.mimeType)];
    return data && mimeType ? { kind: block.type, name: block.type, data, mimeType } : undefined;
  }
  if (block.type === 'resource_link') {
    const uri = text(block.uri);
    return uri ? { kind: 'link', uri, name: text(block.title) ?? text(block.name) ?? nameOf(uri) } : undefined;
  }
  const uri = block.type === 'resource' && text(block.resource?.uri);
  if (!uri) return undefined;
  const { resource } = block;
  const name = nameOf(uri);
  if ('text' in resource) return { kind: 'text', name, uri, text: text(resource.text) ?? '' };
  const mimeType = text(resource.mimeType) ?? 'application/octet-stream';
  return {
    kind: mimeType.startsWith('image/') ? 'image' : 'blob',
    name,
    uri,
    mimeType,
    data: text(resource.blob) ?? '',
  };
}

export const textOf = (blocks: ContentBlock[] | null | undefined): string =>
  list(blocks)
    .map((block) => (block.type === 'text' ? (text(block.text) ?? '') : ''))
    .join('');
