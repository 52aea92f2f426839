// Turns a script and its parameters into page code, such that the parameters stay text.
import { randomBytes } from 'node:crypto';
import type { Script } from '../../catalog/ide/scripts';

export const SCRIPT_NAMES = [
  'readChat',
  'sendMessage',
  'stopGeneration',
  'listSessions',
  'switchSession',
  'newSession',
  'focusEditor',
  'openPanel',
  'resolveAction',
  'listNotifications',
  'dismissNotification',
  'listModels',
  'setModel',
  'listModes',
  'setMode',
] as const;

export type ScriptName = (typeof SCRIPT_NAMES)[number];

/** One text, in the forms in which scripts take it. */
export interface Parameter {
  text: string;
  object(text: string): Record<string, unknown>;
  /** Unless set, the script may also take the bare text. */
  only?: 'object' | 'bare';
}

/** A word, a number or a plain title. It can end no literal or comment, and scripts may compute with it. */
const HARMLESS = /^[\w .-]*$/;

/** Means the same between any kind of quotes, and nothing in a comment. */
const escapeAll = (text: string) =>
  text.replace(/[^a-z\d ]/gi, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

const newMarker = () => `Muster${randomBytes(12).toString('hex')}Text`;

function codeOf(script: Script, argument?: unknown): string {
  const code = script.make(argument);
  if (typeof code !== 'string' || !code) throw new Error('It gave no page code.');
  return code;
}

/** The form of the parameter that the script takes: the one whose text shows up in its code. */
function formFor(script: Script, { object, only }: Parameter, marker: string): (text: string) => unknown {
  const bare = (text: string) => text;
  if (only) return only === 'bare' ? bare : object;
  const forms = script.takesObject ? [object, bare] : [bare, object];
  const codes = forms.map((form) => {
    try {
      return codeOf(script, form(marker)).toLowerCase();
    } catch {
      return undefined;
    }
  });
  const showing = codes.findIndex((code) => code?.includes(marker.toLowerCase()));
  return forms[showing] ?? forms[codes.findIndex(Boolean)] ?? bare;
}

/**
 * Many scripts put their parameter into the code with a plain `replace`, even inside comments.
 * So a script is given a marker, and the text takes the marker's place afterwards, escaped.
 */
export function pageCode(script: Script, parameter?: Parameter): string {
  if (!parameter) return codeOf(script, script.takesObject ? {} : undefined);
  const { text } = parameter;
  const marker = newMarker();
  const form = formFor(script, parameter, marker);
  if (HARMLESS.test(text)) return codeOf(script, form(text));
  const marked = codeOf(script, form(marker));
  const code = marked
    .replaceAll(marker, () => escapeAll(text))
    .replaceAll(marker.toLowerCase(), () => escapeAll(text.toLowerCase()));
  if (code === marked && marked !== codeOf(script, form(newMarker()))) {
    throw new Error('It recodes its parameter. Put the parameter into the page code with JSON.stringify.');
  }
  return code;
}

/** The parameter of each script that takes one, under every name by which providers look for it. */
export const parameters = {
  sendMessage: (text: string): Parameter => ({ text, object: (text) => ({ text, message: text }) }),
  setModel: (text: string): Parameter => ({ text, object: (model) => ({ model }) }),
  setMode: (text: string): Parameter => ({ text, object: (mode) => ({ mode }) }),
  switchSession: (text: string, index?: number): Parameter => ({
    text,
    object: (value) => ({ sessionId: value, id: value, title: value, index }),
  }),
  dismissNotification: (text: string, index: number): Parameter => ({
    text,
    object: (message) => ({ index, message }),
    only: 'object',
  }),
  readChat: (since: number): Parameter => ({ text: '', object: () => ({ since }), only: 'object' }),
  /** `byWord` is for scripts that know only "approve" and "reject". */
  resolveAction: (label: string, action: 'approve' | 'reject', byWord: boolean): Parameter => ({
    text: byWord ? action : label.toLowerCase(),
    object: (button) => ({ action, button, buttonText: button }),
    only: byWord ? 'bare' : 'object',
  }),
};
