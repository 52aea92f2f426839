/** An agent in debug mode writes a few hundred lines as it starts. Each line is a message to the editor's window. */
const MAX_LINES = 1000;
const PERIOD_MS = 10_000;

/** Wraps a log so that an agent that writes without end cannot hold up the editor. */
export function withBudget(write: (line: string) => void, now = Date.now): (line: string) => void {
  let periodEnd = 0;
  let count = 0;
  return (line) => {
    if (now() >= periodEnd) [periodEnd, count] = [now() + PERIOD_MS, 0];
    if (++count <= MAX_LINES) write(line);
    else if (count === MAX_LINES + 1)
      write(`Over ${MAX_LINES} lines in ${PERIOD_MS / 1000} s. The rest of those are left out.`);
  };
}
