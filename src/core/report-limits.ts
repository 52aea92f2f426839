// What an agent reports of itself is stored and drawn whole, so its size is bounded here, for every runtime.
import { oneLine } from './excerpt';
import type { Notice } from './notice';
import type { Reported } from './state';

/** The longest real lists, of models from every vendor or of a user's skills, have a few thousand entries. */
const MAX_LIST_ENTRIES = 10_000;
const MAX_REPORT_CHARS = 4_000_000;
/** Wider than any tab or row. */
const MAX_TITLE_CHARS = 500;

function fits(value: unknown): boolean {
  let entries = 0;
  const json = JSON.stringify(value ?? null, (_key, inner: unknown) =>
    Array.isArray(inner) && (entries += inner.length) > MAX_LIST_ENTRIES ? undefined : inner,
  );
  return entries <= MAX_LIST_ENTRIES && json.length <= MAX_REPORT_CHARS;
}

/** The fields that are within the limits, and what to say of the others, which keep their earlier values. */
export function boundedReport(
  given: Partial<Reported>,
  agent: string,
): { report: Partial<Reported>; refusal?: Notice } {
  const { agentTitle = '' } = given;
  const titled =
    agentTitle.length > MAX_TITLE_CHARS ? { ...given, agentTitle: oneLine(agentTitle, MAX_TITLE_CHARS) } : given;
  const fields = Object.entries(titled);
  const refused = fields.flatMap(([name, value]) => (fits(value) ? [] : name));
  if (refused.length === 0) return { report: titled };
  const [entries, chars] = [MAX_LIST_ENTRIES, MAX_REPORT_CHARS].map((limit) => limit.toLocaleString('en'));
  return {
    report: Object.fromEntries(fields.filter(([name]) => !refused.includes(name))),
    refusal: {
      severity: 'warning',
      title: `${agent} reported more ${refused.join(' and ')} than Muster can show.`,
      detail: `The limit is ${entries} entries or ${chars} characters. What it reported before still shows.`,
    },
  };
}
