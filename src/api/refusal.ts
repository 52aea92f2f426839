import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type * as z from 'zod';
import { oneLine } from '../core/excerpt';

/** Enough to recognise a value, and an error stays one line whatever was sent. */
const QUOTED_CHARS = 120;
const MESSAGE_CHARS = 300;

/** An error with its HTTP status. */
export class Refusal extends Error {
  constructor(
    readonly status: ContentfulStatusCode,
    message: string,
  ) {
    super(message);
  }
}

export const quoted = (value: string): string => `"${oneLine(value, QUOTED_CHARS)}"`;

/** Refuses a value that does not fit, naming its field. `whole` names the value itself. */
export function checked<Schema extends z.ZodType>(schema: Schema, value: unknown, whole: string): z.output<Schema> {
  const parsed = schema.safeParse(value, {
    error: (issue) => (issue.code === 'invalid_type' && issue.input === undefined ? 'Required' : undefined),
  });
  if (parsed.success) return parsed.data;
  // A misspelt field also shows as a missing one, and the two together explain it.
  const problems = parsed.error.issues.slice(0, 3).map((issue) => {
    if (issue.code === 'unrecognized_keys') return `${[...issue.path, issue.keys[0]].join('.')}: No such field`;
    return `${issue.path.join('.') || whole}: ${issue.message}`;
  });
  throw new Refusal(400, oneLine(problems.join('; '), MESSAGE_CHARS));
}

/** Parses UTF-8 JSON, with or without a byte-order mark. */
export function jsonIn(bytes: Uint8Array, whole: string): unknown {
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch {
    throw new Refusal(400, `${whole}: Not valid JSON in UTF-8`);
  }
}
