import { valueNameOf, type SessionOption } from './state';

/** By a mode's id: it asks before each change, may act without asking, or asks about nothing. */
export type KnownModes = Record<string, 'asks' | 'may-act' | 'bypasses'>;

// The protocol does not say what a mode does. Where the provider does not either, the words in its id and name decide.
const BYPASSES =
  /bypass|yolo|autopilot|danger|unrestricted|unsafe|(full|all).?access|full.?auto|(allow|approve|accept|trust).?all|auto.?approve(?!.?edit)|brave|skip.?perm|never.?ask/i;
const ASKS_FIRST = /(^|[#/])(default|manual|normal|ask|plan|chat|approve|read.?only)$/i;
const OFF = /^(false|off|no|disabled)$/i;

function kindOf(option: SessionOption, known: KnownModes = {}): KnownModes[string] {
  const { id, name, category } = option;
  const [value, isMode] = [String(option.value), category === 'mode'];
  if (isMode && Object.hasOwn(known, value)) return known[value]!;
  if (BYPASSES.test(value) || (isMode && BYPASSES.test(valueNameOf(option)))) return 'bypasses';
  if (BYPASSES.test(`${id} ${name}`) && !OFF.test(value)) return 'bypasses';
  return isMode && !ASKS_FIRST.test(value) ? 'may-act' : 'asks';
}

/** A mode, or a switch of its own, under which the agent asks about nothing. */
export const bypassesChecks = (option: SessionOption, known?: KnownModes): boolean =>
  kindOf(option, known) === 'bypasses';

/** The option, if any, under which the agent may act without asking, where no rule sees it. */
export const unaskingOption = (options: SessionOption[], known?: KnownModes): SessionOption | undefined =>
  options.find((option) => bypassesChecks(option, known)) ?? options.find((option) => kindOf(option, known) !== 'asks');
