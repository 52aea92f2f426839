/** What the user's input may have done to the agent. */
export type Key =
  /** Esc or Ctrl+C. */
  | 'interrupt'
  | 'enter'
  /** Picks an option in a dialog, and is text elsewhere. */
  | 'digit'
  | 'slash'
  | 'text';

/** What a terminal sends by itself (answers to queries, focus, the mouse), key releases and Shift+Tab. */
const NOT_TYPING =
  /\x1b\[[?>]?[\d;]*(?:[cnRt]|\$y)|\x1b\[\?\d*u|\x1b\[[IOZ]|\x1b\[<[\d;]+[Mm]|\x1b\[M[^]{3}|\x1b[\]P][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b\[[\d:]*;\d+:3[u~A-Z]|\x1b\[9;2u/g;

/** Each in its plain form, and as the kitty and xterm keyboard protocols spell it. */
const KEYS: [Key, RegExp][] = [
  ['interrupt', /^(?:\x1b+|\x03+|\x1b\[27(?:;1(?::\d)?)?u|\x1b\[99;5(?::\d)?u|\x1b\[27;5;99~)$/],
  ['enter', /(?<!\x1b)\r$|\x1b\[13(?:;1(?::\d)?)?u$/],
  ['digit', /^\d$/],
  ['slash', /^(?:\x1b\[200~)?\//],
];

export function keyOf(input: string): Key | undefined {
  const typed = input.replace(NOT_TYPING, '');
  return typed ? (KEYS.find(([, pattern]) => pattern.test(typed))?.[0] ?? 'text') : undefined;
}
