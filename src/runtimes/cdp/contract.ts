// The results that scripts are documented to give. The bridge accepts more, and the console says where one departs.
import { z } from 'zod';
import type { ScriptName } from './script-code';

const error = z.string().optional();
const point = { x: z.number(), y: z.number() };
const success = z.object({ success: z.boolean(), error });
const word = z.string();

const RESULTS: Record<ScriptName, z.ZodType> = {
  readChat: z.object({
    id: z.string(),
    status: z.enum(['idle', 'generating', 'waiting_approval', 'error', 'panel_hidden']),
    messages: z.array(z.object({ role: z.enum(['user', 'assistant', 'tool', 'system']), content: z.string() })),
    title: z.string().optional(),
    inputContent: z.string().optional(),
    activeModal: z.object({ message: z.string(), buttons: z.array(z.string()) }).nullish(),
  }),
  sendMessage: z.object({
    sent: z.boolean(),
    error,
    needsTypeAndSend: z.boolean().optional(),
    selector: z.string().optional(),
    clickCoords: z.object(point).optional(),
  }),
  stopGeneration: success,
  listSessions: z.object({ sessions: z.array(z.object({ id: z.string(), title: z.string() })) }),
  switchSession: z.object({ switched: z.boolean(), error }),
  newSession: z.object({ created: z.boolean(), error }),
  focusEditor: word,
  openPanel: word,
  resolveAction: z.union(
    [
      z.object({ resolved: z.boolean() }),
      z.object({ found: z.literal(true), ...point }),
      z.object({ found: z.literal(false) }),
    ],
    'Expected "resolved", or "found" with "x" and "y".',
  ),
  listNotifications: z.array(z.object({ index: z.number(), message: z.string() })),
  dismissNotification: z.object({ dismissed: z.boolean(), error }),
  listModels: z.object({ models: z.array(z.string()), current: z.string() }),
  setModel: success,
  listModes: z.object({ modes: z.array(z.string()), current: z.string() }),
  setMode: success,
};

/** A long list repeats its mistake. */
const MAX_BREACHES = 8;

/** The name in the contract of a script such as `webviewReadChat`. */
export function contractName(key: string): ScriptName | undefined {
  const name = key.replace(/^webview(.)/, (_, letter: string) => letter.toLowerCase());
  return Object.hasOwn(RESULTS, name) ? (name as ScriptName) : undefined;
}

/** `raw` is what the page code gave, and `value` that parsed. */
export function breachesOf(name: ScriptName, raw: unknown, value: unknown): string[] {
  const issues = RESULTS[name].safeParse(value).error?.issues ?? [];
  const breaches = issues.map(({ path, message }) => `${z.core.toDotPath(path) || 'The result'}: ${message}`);
  if (typeof raw !== 'string') breaches.unshift('The result is not a JSON string.');
  return breaches.slice(0, MAX_BREACHES);
}
