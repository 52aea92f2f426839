// An entry of `muster.agents`. It is checked without the schema, whose loading would hold up a window's first chat.
import { isRecord } from '../core/is-record';
import { FieldError, type Env } from './provider';

/** An id becomes a folder's name under `agents/`, so it can hold no separator. */
export const ID_RULE = {
  pattern: /^[\p{L}\p{N}][\p{L}\p{N}._ -]{0,99}(?<![. ])$/u,
  advice: 'Use up to 100 letters and digits, with "-", "_", "." or spaces between them.',
};

export const URL_RULE = { pattern: /^(wss?|tcp):\/\/./i, advice: 'Use a ws://, wss:// or tcp:// address.' };

export interface AgentEntry {
  name?: string;
  command?: string;
  args?: string[];
  env?: Env;
  url?: string;
  headers?: Env;
}

const isText = (value: unknown) => typeof value === 'string';

type Rule = [fits: (value: unknown) => boolean, advice: string];

const WORDS: Rule = [(value) => isText(value) && value !== '', 'Use text that is not empty.'];
const VARIABLES: Rule = [
  (value) => isRecord(value) && Object.values(value).every(isText),
  'Use an object whose values are text, in quotes.',
];
const RULES: Record<keyof AgentEntry, Rule> = {
  name: WORDS,
  command: WORDS,
  args: [(value) => Array.isArray(value) && value.every(isText), 'Use a list of texts, each in quotes.'],
  env: VARIABLES,
  url: [(value) => isText(value) && URL_RULE.pattern.test(value), URL_RULE.advice],
  headers: VARIABLES,
};

/** Throws a `FieldError` for the first field at fault. */
export function checkEntry(id: string, entry: unknown): AgentEntry {
  if (!ID_RULE.pattern.test(id)) throw new FieldError('', ID_RULE.advice);
  if (!isRecord(entry)) throw new FieldError('', 'Use an object, such as { "command": "acme" }.');
  for (const [field, [fits, advice]] of Object.entries(RULES)) {
    if (entry[field] !== undefined && !fits(entry[field])) throw new FieldError(field, advice);
  }
  return entry;
}
