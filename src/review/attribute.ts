import { join } from 'node:path';
import { USER, type Claims } from './claims';
import { changesBetween, renamesBetween, type CountedChange } from './compare';
import { statOf } from './disk';
import { inBatches } from './batches';
import type { Snapshot, Snapshots } from './snapshots';

/** File systems stamp by a coarser clock than ours, so a new file can seem this much older than it is. */
const CLOCK_SLACK_MS = 50;

/** Reasons to think that a change is not the agent's. Undo leaves such a file out unless the user picks it. */
export const DOUBTS = {
  saved: 'changed by you during the turn',
  session: 'edited by another session',
  head: 'HEAD moved during the turn',
  older: 'older than the turn',
  unwatched: 'the window closed during the turn',
};

export type Doubt = keyof typeof DOUBTS;

export interface TurnFile extends CountedChange {
  /** The agent said that it edited the file. */
  reported: boolean;
  doubt?: Doubt;
}

export interface Span {
  sessionId: string;
  before: Snapshot;
  after: Snapshot;
  reported: Set<string>;
  /** Nobody saw it end, so anything may have happened since. */
  unwatched?: boolean;
}

/** What changed in a turn, with what is known of who did it. */
export async function attribute(snapshots: Snapshots, claims: Claims, span: Span): Promise<TurnFile[]> {
  const { sessionId, before, after, reported } = span;
  const changes = await changesBetween(snapshots, before.tree, after.tree);
  if (changes.length === 0) return [];
  const claimantsOf = await claims.since(before.at);
  const repositories = Object.keys({ ...before.heads, ...after.heads });
  const moved = repositories.filter((prefix) => before.heads[prefix] !== after.heads[prefix]);
  const mayHaveRenames = changes.some((change) => !change.after) && changes.some((change) => !change.before);
  const renames = mayHaveRenames ? await renamesBetween(snapshots.store, before.tree, after.tree) : undefined;

  async function doubtOf({ path, before: existed }: CountedChange): Promise<Doubt | undefined> {
    // Were only the old name left out, undoing the new one would delete the file.
    const names = [path, renames?.get(path) ?? []].flat();
    const claimants = names.flatMap((name) => claimantsOf(join(snapshots.folder, name)));
    if (claimants.includes(USER)) return 'saved';
    if (claimants.some((who) => who !== sessionId)) return 'session';
    if (moved.some((prefix) => names.some((name) => name.startsWith(prefix)))) return 'head';
    if (span.unwatched) return 'unwatched';
    // Moved here from where snapshots do not look: deleting it would delete the only copy.
    const born = existed || renames?.has(path) ? undefined : (await statOf(snapshots.folder, path))?.birthtimeMs;
    return born && born < before.at - CLOCK_SLACK_MS ? 'older' : undefined;
  }

  return inBatches(changes, async (change) => ({
    ...change,
    reported: reported.has(change.path),
    doubt: await doubtOf(change),
  }));
}
