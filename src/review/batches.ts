/** Enough file calls at once to keep the thread pool busy, and far below any limit on open files. */
const BATCH = 64;

/** Not p-limit, which would queue a promise for each of 200,000 files, and go on with them after a failure. */
export async function inBatches<T, R>(items: T[], task: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (let at = 0; at < items.length; at += BATCH) {
    results.push(...(await Promise.all(items.slice(at, at + BATCH).map(task))));
  }
  return results;
}
