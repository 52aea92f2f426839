import { globSync, statSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';

export const CHECKS = ['lint', 'types'];
export const SUITES = ['unit', 'contract', 'e2e', 'agents'];

/** The unit tests that need no Unix tool, mode or link. Their name is `portable`, and Windows runs them. */
const PORTABLE = `api/limits api/sockets catalog/built-in catalog/ide core demo editor runtimes/acp/options
  runtimes/acp/replay runtimes/acp/requests runtimes/acp/stream runtimes/acp/updates runtimes/cdp
  runtimes/fuzz runtimes/pty/status runtimes/pty/terminal-process sessions/feed sessions/races sessions/session
  store/ownership store/released store/search store/store system/link-target system/platforms system/process-tree
  webview-ui`.split(/\s+/);

const isPortable = (file: string) => PORTABLE.some((name) => new RegExp(`^test/unit/${name}[/.]`).test(file));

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
    if (name === 'portable') return all.filter(isPortable);
    const path = resolve(root, SUITES.includes(name) ? `test/${name}` : name);
    const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
    const wanted = slashed(relative(root, path));
    const files = all.filter((file) => (isFolder ? file.startsWith(`${wanted}/`) : file === wanted));
    if (files.length > 0) return files;
    throw new Error(
      `"${name}" names no tests. Give a test file, a folder or: ${[...CHECKS, ...SUITES, 'portable'].join(', ')}.`,
    );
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
