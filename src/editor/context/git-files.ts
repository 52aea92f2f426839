import { entriesOf, git } from '../../system/git';

/** Above the largest monorepo that opens in one window, and a bound on a home folder. */
export const MAX_FILES = 200_000;
const LISTING_MS = 10_000;

/** Git knows what is ignored, which VS Code's file search does not tell extensions. */
export async function listWithGit(cwd: string): Promise<string[]> {
  const list = async (...which: string[]) =>
    entriesOf(await git(['ls-files', '-z', ...which], { cwd, timeoutMs: LISTING_MS }));
  const [files, deleted] = await Promise.all([list('--cached', '--others', '--exclude-standard'), list('--deleted')]);
  const gone = new Set(deleted);
  return files.filter((file) => !gone.has(file)).slice(0, MAX_FILES);
}
