// What a snapshot costs beside `git status` in a large repository, and what it costs in a small folder.
import { appendFileSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { storeFor } from '../../src/review/object-store';
import { Snapshots } from '../../src/review/snapshots';
import { git } from '../../src/system/git';
import { useWatchdog } from '../../src/system/processes';
import { median, timed } from '../figures';
import { pathOf, repository } from '../repository';
import { builtEntry } from '../../test/support/built';
import { tempFolder } from '../../test/support/temp';

const TARGET_RATIO = 1.5;

const { values } = parseArgs({
  options: { files: { type: 'string', default: '50000' }, runs: { type: 'string', default: '15' } },
});
const runs = Number(values.runs);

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
