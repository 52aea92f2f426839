import { globSync, statSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';

export const CHECKS = ['lint', 'types'];
export const SUITES = ['unit', 'contract', 'e2e', 'agents'];

export interface TestPlan {
  checks: string[];
  /** Suite → its chosen files, relative to `root`. */
  suites: Map<string, string[]>;
}

/** What to run for these names of checks, suites, folders and files. No name means everything. */
export function planTests(root: string, names: string[]): TestPlan {
  const slashed = (path: string) => path.replaceAll(sep, '/');
  const all = globSync('test/**/*.test.{ts,tsx}', { cwd: root }).map(slashed).sort();
  const filesOf = (name: string): string[] => {
    if (CHECKS.includes(name)) return [];
    const path = resolve(root, SUITES.includes(name) ? `test/${name}` : name);
    const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
    const wanted = slashed(relative(root, path));
    const files = all.filter((file) => (isFolder ? file.startsWith(`${wanted}/`) : file === wanted));
    if (files.length > 0) return files;
    throw new Error(`"${name}" names no tests. Give a test file, a folder or: ${[...CHECKS, ...SUITES].join(', ')}.`);
  };

  const everything = names.length === 0;
  const suites = new Map<string, string[]>(SUITES.map((suite) => [suite, []]));
  for (const file of everything ? all : new Set(names.flatMap(filesOf))) {
    const files = suites.get(file.split('/')[1]!);
    if (!files) throw new Error(`${file} is in no suite. Move it into one of test/{${SUITES.join(',')}}.`);
    files.push(file);
  }
  return {
    checks: CHECKS.filter((check) => everything || names.includes(check)),
    suites: new Map([...suites].filter(([, files]) => files.length > 0)),
  };
}
