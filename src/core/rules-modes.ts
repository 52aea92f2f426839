import { valueNameOf, type SessionOption } from './state';

// The protocol does not say what a mode does, so these go by the words that agents use in the ids and names of theirs.
const BYPASSES =
  /bypass|yolo|autopilot|danger|unrestricted|unsafe|(full|all).?access|full.?auto|(allow|approve|accept|trust).?all|auto.?approve(?!.?edit)|brave|skip.?perm|never.?ask/i;
const ASKS_FIRST = /(^|[#/])(default|manual|normal|ask|plan|chat|approve|read.?only)$/i;
const OFF = /^(false|off|no|disabled)$/i;

/** A mode, or a switch of its own, under which the agent asks about nothing. */
export function bypassesChecks(option: SessionOption): boolean {
  const { id, name, category, value } = option;
  if (BYPASSES.test(String(value)) || (category === 'mode' && BYPASSES.test(valueNameOf(option)))) return true;
  return BYPASSES.test(`${id} ${name}`) && !OFF.test(String(value));
}

/** The option, if any, under which the agent may act without asking, where no rule sees it. */
export const unaskingOption = (options: SessionOption[]): SessionOption | undefined =>
  options.find(bypassesChecks) ??
  options.find(({ category, value }) => category === 'mode' && !ASKS_FIRST.test(String(value)));
