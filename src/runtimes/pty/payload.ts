// Reads what a hook's payload says. Agents borrow one another's field names, so one reader serves all.
import { valueAt } from '../../catalog/hooks/syntax';
import type { HookMeaning, HooksSpec } from '../../catalog/terminal-schema';
import type { Payload } from './listener';

/** Where an event has several meanings, the first counts. */
const MEANINGS: HookMeaning[] = [
  'cancelled',
  'error',
  'needsApproval',
  'prompt',
  'toolStart',
  'toolEnd',
  'toolFailed',
  'working',
  'idle',
  'sessionId',
];

/** The first of these dotted paths that holds text, even none. */
export function textAt(value: unknown, ...fields: string[]): string | undefined {
  return fields.map((field) => valueAt(value, field.split('.'))).find((found) => typeof found === 'string');
}

export function fits(payload: Payload, when: Record<string, string> = {}): boolean {
  return Object.entries(when).every(([field, pattern]) => {
    const value = valueAt(payload, field.split('.')) ?? '';
    return new RegExp(pattern, 'u').test(typeof value === 'string' ? value : JSON.stringify(value));
  });
}

const triggersOf = (hooks: HooksSpec | undefined, meaning: HookMeaning) => [
  ...(hooks?.events[meaning] ?? []),
  ...(hooks?.second?.events[meaning] ?? []),
];

export const reports = (hooks: HooksSpec | undefined, ...meanings: HookMeaning[]): boolean =>
  meanings.some((meaning) => triggersOf(hooks, meaning).length > 0);

export const meaningOf = (hooks: HooksSpec, event: string, payload: Payload): HookMeaning | undefined =>
  MEANINGS.find((meaning) =>
    triggersOf(hooks, meaning).some((it) =>
      typeof it === 'string' ? it === event : it.event === event && fits(payload, it.when),
    ),
  );

export const conversationOf = ({ sessionIdFields = ['session_id', 'sessionId'] }: HooksSpec, payload: Payload) =>
  textAt(payload, ...sessionIdFields) || undefined;

/** The user has gone to another conversation inside the agent, as opposed to a second agent having started. */
export const switchesConversation = (payload: Payload): boolean =>
  /^(clear|compact|resume)$/.test(textAt(payload, 'source') ?? '');

/** A subagent's tool calls go on after the turn that started it. */
export const isSubagent = (payload: Payload): boolean => Boolean(textAt(payload, 'agent_id'));

/** Claude wraps a long paste in a tag. */
export const promptOf = (payload: Payload) =>
  textAt(payload, 'prompt', 'user_prompt')?.replace(/<\/?pasted_content\b[^<>]*>\n?/g, '');

export const questionOf = (payload: Payload) => textAt(payload, 'details.title', 'message', 'title');

export const errorOf = (payload: Payload) =>
  textAt(payload, 'error_details', 'last_assistant_message', 'error', 'error.message', 'properties.error.data.message');
