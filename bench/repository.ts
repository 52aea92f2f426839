// A committed git repository of any number of files of about 1 KB.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tempFolder } from '../test/support/temp';

const FILES_PER_FOLDER = 20;
/** Git reads again any file that is as new as its index, and counts in seconds. */
const SETTLE_MS = 1100;

export const pathOf = (index: number) => {
  const folder = Math.floor(index / FILES_PER_FOLDER);
  return `package-${folder % 50}/module-${folder}/file-${index}.ts`;
};

export async function repository(files: number): Promise<string> {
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
