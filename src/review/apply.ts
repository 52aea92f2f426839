import { join } from 'node:path';
import { messageOf } from '../core/notice';
import { isText, LINK, sameBytes, sameContent, sameVersion, type Change, type Content, type Version } from './content';
import { readContent, replaceContent } from './disk';
import { merge, type Merged } from './merge';
import type { Contents, ObjectStore } from './object-store';
import { inBatches } from './batches';

/** The editor's unsaved text, as the bytes that saving it would write. Files are named by their real paths. */
export interface Buffers {
  unsaved(file: string): Promise<Buffer | undefined>;
  /** Leaves it unsaved. False if the user has typed since `expected` was read. */
  replace(file: string, expected: Buffer, next: Buffer): Promise<boolean>;
}

export const NO_BUFFERS: Buffers = { unsaved: async () => undefined, replace: async () => false };

/** What happened to a file, and to its unsaved text if it had any. */
export interface Step extends Change {
  unsaved?: Change;
}

export interface Conflict {
  path: string;
  /** Why it was left as it is. Without one, both sides are in the file between conflict markers. */
  reason?: string;
  /** What a file that was left was to become. */
  wanted?: Version;
}

export interface Outcome {
  changed: string[];
  conflicts: Conflict[];
}

interface Write {
  path: string;
  disk: [now?: Content, next?: Content];
  unsaved?: [now: Content, next: Content];
}

export interface Plan {
  writes: Write[];
  conflicts: Conflict[];
}

export interface Workplace {
  store: ObjectStore;
  folder: string;
  buffers: Buffers;
}

/** Joins each file's changes where one starts from the last one's result, so that nothing in between can conflict. */
export function chainsOf(steps: Step[]): Map<string, Step[]> {
  const chains = new Map<string, Step[]>();
  for (const step of steps) {
    const chain = chains.get(step.path) ?? [];
    const joined = chain.length > 0 && sameVersion(chain.at(-1)?.after, step.before) ? chain.pop() : undefined;
    chains.set(step.path, [...chain, joined ? { ...step, before: joined.before } : step]);
  }
  return chains;
}

function mergeChain(start: Content | undefined, chain: Change[], contents: Contents, label: string): Merged {
  const result: Merged = { content: start };
  for (const { before, after } of chain) {
    const { content, conflict } = merge(result.content, contents(before), contents(after), { label });
    if (conflict === 'left') return { content: start, conflict };
    result.content = content;
    result.conflict ??= conflict;
  }
  return result;
}

const whyLeft = (now?: Content): string => (now ? 'it has been changed since' : 'it has been deleted since');

/** Works out how these changes merge onto what is there now. Nothing is written. */
export async function planChanges({ store, folder, buffers }: Workplace, steps: Step[], label: string): Promise<Plan> {
  const contents = await store.read(steps.flatMap((s) => [s.before, s.after, s.unsaved?.before, s.unsaved?.after]));
  const plan: Plan = { writes: [], conflicts: [] };

  async function planFile(path: string, chain: Step[]): Promise<void> {
    const now = await readContent(folder, path);
    // Text that was unsaved at an undo may have been saved by the time of its redo.
    const saved = (step: Step) =>
      [step, step.unsaved].find((change) => change && sameBytes(now, contents(change.before))) ?? step;
    const disk = mergeChain(now, chain.map(saved), contents, label);
    if (disk.conflict === 'left') throw new Error(whyLeft(now));
    const write: Write = { path, disk: [now, disk.content] };
    const bytes = now && (await buffers.unsaved(join(folder, path)));
    let { conflict }: Merged = disk;
    if (now && bytes) {
      const typed = { bytes, mode: now.mode };
      const changes = chain.map((step) => step.unsaved ?? step);
      const merged = mergeChain(typed, changes, contents, label);
      if (!isText(merged.content) || !disk.content || merged.conflict === 'left')
        throw new Error('it has unsaved text');
      write.unsaved = [typed, merged.content];
      conflict ??= merged.conflict;
    }
    if (conflict) plan.conflicts.push({ path });
    if (!sameContent(...write.disk) || (write.unsaved && !sameBytes(...write.unsaved))) plan.writes.push(write);
  }

  const chains = chainsOf(steps);
  await inBatches([...chains], ([path, chain]) =>
    planFile(path, chain).catch(
      (error) => void plan.conflicts.push({ path, reason: messageOf(error), wanted: chain.at(-1)?.after }),
    ),
  );
  return spareMoved(plan, chains);
}

/** A file that is being moved stays where it is if it cannot go to its new place. */
function spareMoved({ writes, conflicts }: Plan, chains: Map<string, Step[]>): Plan {
  const blocked = new Map(
    conflicts.flatMap(({ path, wanted }) => (wanted && !chains.get(path)?.[0]?.before ? [[wanted.id, path]] : [])),
  );
  const plan: Plan = { writes: [], conflicts: [...conflicts] };
  for (const write of writes) {
    const target = !write.disk[1] && blocked.get(chains.get(write.path)?.at(-1)?.before?.id ?? '');
    if (target) plan.conflicts.push({ path: write.path, reason: `it cannot be moved to ${target}` });
    else plan.writes.push(write);
  }
  return plan;
}

/** Stores both sides of every write, so that nothing that is about to be replaced exists only on disk. */
export function storeSteps(store: ObjectStore, { writes }: Plan): Promise<Step[]> {
  const stored = async (path: string, [now, next]: Write['disk']) => ({
    path,
    before: await store.put(now),
    after: await store.put(next),
  });
  return inBatches(writes, async ({ path, disk, unsaved }) => ({
    ...(await stored(path, disk)),
    unsaved: unsaved && (await stored(path, unsaved)),
  }));
}

export async function carryOut({ folder, buffers }: Workplace, plan: Plan): Promise<Outcome> {
  const changed: string[] = [];
  const conflicts = new Map(plan.conflicts.map((conflict) => [conflict.path, conflict]));
  async function write({ path, disk, unsaved }: Write): Promise<void> {
    try {
      if (unsaved && !(await buffers.replace(join(folder, path), unsaved[0].bytes, unsaved[1].bytes))) {
        throw new Error('it is being typed in');
      }
      // The editor refuses to save over a file that is newer than its text, and this text already has the change.
      if (!sameContent(...disk)) await replaceContent(folder, path, disk[0], disk[1], { keepTime: Boolean(unsaved) });
      changed.push(path);
    } catch (error) {
      conflicts.set(path, { path, reason: messageOf(error) });
    }
  }
  // An edit in place changes no other path, so those go side by side.
  const isEdit = ({ disk }: Write) => disk.every((content) => content && content.mode !== LINK);
  // Of the others deletions go first, since a file may come back where a folder now is.
  const others = plan.writes.filter((each) => !isEdit(each));
  for (const each of others.sort((a, b) => Number(Boolean(a.disk[1])) - Number(Boolean(b.disk[1])))) await write(each);
  await inBatches(plan.writes.filter(isEdit), write);
  return { changed: changed.sort(), conflicts: [...conflicts.values()].sort((a, b) => (a.path < b.path ? -1 : 1)) };
}
