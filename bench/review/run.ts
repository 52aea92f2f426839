// What a snapshot costs beside `git status` in a large repository, and what it costs in a small folder.
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { storeFor } from '../../src/review/object-store';
import { Snapshots } from '../../src/review/snapshots';
import { git } from '../../src/system/git';
import { useWatchdog } from '../../src/system/processes';
import { median, timed } from '../figures';
import { builtEntry } from '../../test/support/built';
import { tempFolder } from '../../test/support/temp';

const TARGET_RATIO = 1.5;
const FILES_PER_FOLDER = 20;
/** Git reads again any file that is as new as its index, and counts in seconds. */
const SETTLE_MS = 1100;

const { values } = parseArgs({
  options: { files: { type: 'string', default: '50000' }, runs: { type: 'string', default: '15' } },
});
const runs = Number(values.runs);

const pathOf = (index: number) => {
  const folder = Math.floor(index / FILES_PER_FOLDER);
  return `package-${folder % 50}/module-${folder}/file-${index}.ts`;
};

async function repository(files: number): Promise<string> {
  const folder = tempFolder({ '.gitignore': 'node_modules/\n*.log\n' });
  for (let index = 0; index < files; index++) {
    if (index % FILES_PER_FOLDER === 0) mkdirSync(join(folder, pathOf(index), '..'), { recursive: true });
    writeFileSync(join(folder, pathOf(index)), `export const value${index} = ${index};\n`.repeat(30));
  }
  await sleep(SETTLE_MS);
  const identity = ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.invalid', '-c', 'gc.auto=0'];
  for (const args of [
    ['init', '-q'],
    ['add', '-A'],
    ['commit', '-qm', 'Start'],
    ['repack', '-adq', '--window=0'],
  ]) {
    execFileSync('git', [...identity, ...args], { cwd: folder });
  }
  return folder;
}

/** `git status` and a snapshot take turns, each after the same change. */
async function compare(snapshots: Snapshots, change: (run: number) => void) {
  const [status, snapshot]: [number[], number[]] = [[], []];
  for (let run = 0; run < runs; run++) {
    change(run);
    status.push(await timed(() => git(['status', '--porcelain'], { cwd: snapshots.folder })));
    snapshot.push(await timed(() => snapshots.take()));
  }
  const round = (value: number) => Number(value.toFixed(2));
  return {
    'git status, ms': round(median(status)),
    'snapshot, ms': round(median(snapshot)),
    ratio: round(median(snapshot) / median(status)),
  };
}

async function main(): Promise<void> {
  process.env.HOME = tempFolder();
  useWatchdog(builtEntry('watchdog'));
  const root = tempFolder();
  const snapshotsOf = (folder: string) => new Snapshots(storeFor(root, folder), folder);
  const files = Number(values.files);
  const [small, large] = [snapshotsOf(await repository(100)), snapshotsOf(await repository(files))];
  const first = await timed(() => large.take());
  const reopened = await timed(() => snapshotsOf(large.folder).take());
  await small.take();
  const edit = (run: number) => {
    for (const index of [1, 2, 3])
      appendFileSync(join(large.folder, pathOf(((run * 3 + index) * 997) % files)), '// Edited\n');
    writeFileSync(join(large.folder, `new-${run}.ts`), `${run}\n`);
  };
  const results = {
    [`${files} files, unchanged`]: await compare(large, () => {}),
    [`${files} files, 3 edited and 1 new`]: await compare(large, edit),
    '100 files, unchanged': await compare(small, () => {}),
  };
  console.log(`${cpus().length} × ${cpus()[0]?.model}, ${(await git(['version'])).stdout.trim()}, medians of ${runs}`);
  console.table(results);
  console.log(`First snapshot: ${Math.round(first)} ms. First in a new window: ${Math.round(reopened)} ms.`);
  if (Object.values(results).some(({ ratio }) => ratio > TARGET_RATIO)) {
    console.log(`A warm snapshot is over its target of ${TARGET_RATIO} × git status.`);
    process.exitCode = 1;
  }
}

void main();
