import { setTimeout as sleep } from 'node:timers/promises';

type Nothing = false | 0 | '' | null | undefined;

/** Long enough for two busy cores, and shorter than a test's own limit, so that the failure says what it waited for. */
const DEFAULT_TIMEOUT_MS = 15_000;
const PROBE_INTERVAL_MS = 25;

/** Calls `probe` until it returns something truthy, and returns that. */
export async function until<T>(
  what: string,
  probe: () => T | Nothing | Promise<T | Nothing>,
  timeoutMs = DEFAULT_TIMEOUT_MS,
): Promise<T> {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(PROBE_INTERVAL_MS)) {
    const found = await probe();
    if (found) return found;
  }
  throw new Error(`Timed out after ${timeoutMs} ms waiting for ${what}.`);
}
