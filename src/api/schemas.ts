// The shape of everything that comes over the wire.
import * as z from 'zod';
import type { OverviewCalls } from '../core/dashboard';
import { MAX_PROMPT_CHARS } from '../core/prompt';
import type { ChatCalls } from '../core/protocol';

/** Above any path, id or label. */
const NAME_CHARS = 4096;
const MAX_ATTACHMENTS = 1000;
const MAX_PAGE_ITEMS = 200;
/** Below the idle limit of common tunnels and proxies. */
const MAX_WAIT_SECONDS = 55;

const label = z.string().max(NAME_CHARS);
const name = label.min(1);
const text = z.string().max(MAX_PROMPT_CHARS);
/** Many languages write a value that was left out as null. */
const optional = <Schema extends z.ZodType>(schema: Schema) =>
  schema.nullish().transform((given) => given ?? undefined);
const index = z.int().min(0);
const wholeNumber = z.string().regex(/^\d+$/, 'Expected a whole number').transform(Number);

const attachment = z.discriminatedUnion('kind', [
  z.object({
    kind: z.enum(['image', 'audio', 'blob']),
    name: label,
    mimeType: label,
    data: text.regex(/^[A-Za-z\d+/]*={0,2}$/, 'Expected base64'),
    uri: label.optional(),
  }),
  z.object({ kind: z.literal('link'), name: label, uri: name }),
  z.object({ kind: z.literal('text'), name: label, uri: label, text }),
]);

/** It has no `preamble`: those words are Muster's own, and the transcript does not show them. */
const prompt = z.object({ text, attachments: z.array(attachment).max(MAX_ATTACHMENTS).optional() });

const formValue = z.union([text, z.number(), z.boolean(), z.array(label)]);
const replies = [
  z.strictObject({ kind: z.literal('accept'), values: z.record(label, formValue).optional() }),
  z.strictObject({ kind: z.literal('decline') }),
  z.strictObject({ kind: z.literal('cancel') }),
] as const;
const answer = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('choice'), choiceId: name }),
  ...replies,
]);

const newTab = z.strictObject({
  agentId: name,
  cwd: optional(name),
  way: optional(z.enum(['chat', 'terminal', 'ide'])),
});

export const bodies = {
  newTab: newTab.extend({ modeId: optional(name) }),
  prompt: z.strictObject({ text: text.refine((given) => given.trim() !== '', 'Must not be blank') }),
  mode: z.strictObject({ modeId: name }),
  permission: z.strictObject({ optionId: name }),
  question: z.discriminatedUnion('kind', replies),
  pair: z.strictObject({ code: name }),
};

export const tabQuery = z.object({
  from: wholeNumber.pipe(index).optional(),
  limit: wholeNumber.pipe(index.max(MAX_PAGE_ITEMS)).optional(),
  wait: wholeNumber.pipe(index.max(MAX_WAIT_SECONDS)).optional(),
});

export const itemIndex = wholeNumber.pipe(index);

export const socketMessage = z.discriminatedUnion('type', [
  z.object({ type: z.literal('auth'), credential: name }),
  z.object({ type: z.literal('sync') }),
  z.object({ type: z.literal('ping') }),
  z.object({ type: z.literal('visible'), visible: z.boolean() }),
  z.object({
    type: z.literal('call'),
    id: z.int().optional(),
    method: name,
    args: z.array(z.unknown()).default([]),
    key: z.string().max(64).optional(),
  }),
]);

/** A method's parameters by name, in order, so that an error can name one. */
export type Parameters = Record<string, z.ZodType>;

export const chatParameters: Record<keyof ChatCalls, Parameters> = {
  send: { prompt },
  saveDraft: { draft: prompt, keepAttachments: optional(z.boolean()) },
  stop: {},
  answer: { requestId: name, answer },
  setOption: { id: name, value: z.union([label, z.boolean()]) },
  runAction: { action: z.object({ label, name, arg: label.optional(), retries: z.boolean().optional() }) },
  stopTool: { id: name },
  editQueued: { id: name, text },
  moveQueued: { id: name, position: z.int() },
  removeQueued: { id: name },
  steerQueued: { id: name },
  pasteQueued: { id: name },
  resumeQueue: {},
  page: { from: index, to: index },
  item: { index },
  messageText: { index },
  find: { text: label },
  screenshot: {},
};

export const overviewParameters: Record<keyof OverviewCalls, Parameters> = {
  definitions: {},
  create: { tab: newTab },
  close: { sessionId: name },
  answer: { sessionId: name, requestId: name, answer },
};
