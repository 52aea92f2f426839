import type { SessionOption } from './state';

// The protocol does not say what a mode does, so these go by the words that agents use in the ids of theirs.
const BYPASSES =
  /bypass|yolo|autopilot|danger|unrestricted|unsafe|(full|all).?access|full.?auto|(allow|approve|accept|trust).?all|skip.?perm|never.?ask/i;
const ASKS_FIRST = /(^|[#/])(default|manual|normal|ask|plan|chat|approve|read.?only)$/i;
const OFF = /^(false|off|no|disabled)$/i;

type Chosen = Pick<SessionOption, 'id' | 'category' | 'value'>;

/** A mode, or a switch of its own, under which the agent asks about nothing. */
export const bypassesChecks = ({ id, value }: Chosen): boolean =>
  BYPASSES.test(String(value)) || (BYPASSES.test(id) && !OFF.test(String(value)));

/** The option, if any, under which the agent may act without asking, where no rule sees it. */
export const unaskingOption = <T extends Chosen>(options: T[]): T | undefined =>
  options.find(bypassesChecks) ??
  options.find(({ category, value }) => category === 'mode' && !ASKS_FIRST.test(String(value)));
