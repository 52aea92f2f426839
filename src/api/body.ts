import type { HttpBindings } from '@hono/node-server';
import type { Context } from 'hono';
import type * as z from 'zod';
import { checked, jsonIn, Refusal } from './refusal';

/** About a million tokens of prompt. */
const MAX_BODY_BYTES = 4 * 2 ** 20;

export type Env = { Bindings: HttpBindings };

/** Any content type is read as JSON, since `curl -d` calls it a form. */
export async function bodyOf<Schema extends z.ZodType>(
  { env: { incoming } }: Context<Env>,
  schema: Schema,
  maxBytes = MAX_BODY_BYTES,
): Promise<z.output<Schema>> {
  const tooLarge = () => new Refusal(413, `body: At most ${maxBytes} bytes`);
  if (Number(incoming.headers['content-length']) > maxBytes) throw tooLarge();
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge();
    chunks.push(chunk);
  }
  return checked(schema, size > 0 ? jsonIn(Buffer.concat(chunks), 'body') : {}, 'body');
}
