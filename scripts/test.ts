// `npm test [name…] [-- --grep text]`. Each test file has a process and a network of its own, so none can disturb another.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { removeFolder, tempFolder } from '../test/support/temp';
import { main } from './main';
import { projectRoot } from './paths.mjs';
import { canSandbox, type CommandLine, sandboxed } from './sandbox';
import { planTests } from './test-plan';
import { installDesktop, installTestTools } from './tools';

/** Several times what the slowest file takes: only a hang reaches it. */
const STEP_TIMEOUT_MS = 10 * 60_000;
/** VS Code in a browser now and then never starts a webview. A file that needed its second try is named at the end. */
const IN_A_BROWSER = ['e2e', 'agents'];
const TYPE_PROJECTS = ['src/core', 'src', 'webview-ui', 'scripts'];

const total = { passed: 0, failed: 0, skipped: 0 };
const failures: string[] = [];
const retried: string[] = [];
const seconds = new Map<string, number>();

const node = (...args: string[]): CommandLine => [process.execPath, ...args];

function fail(step: string, count = 1): void {
  total.failed += count;
  failures.push(step);
}

/** Runs a command and says whether it succeeded. Output that is not `live` is printed in one piece at the end. */
async function execute(title: string, [command, ...args]: CommandLine, { live = false, env = {} } = {}) {
  const started = performance.now();
  let output = '';
  if (live) console.log(`\n▶ ${title}`);
  const child = spawn(command, args, {
    env: { ...process.env, ...env },
    stdio: ['ignore', live ? 'inherit' : 'pipe', live ? 'inherit' : 'pipe'],
    timeout: STEP_TIMEOUT_MS,
    killSignal: 'SIGKILL',
  });
  for (const stream of [child.stdout, child.stderr]) stream?.setEncoding('utf8').on('data', (text) => (output += text));
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  const [code, signal] = await once(child, 'close');
  process.off('exit', kill);
  const time = `${((performance.now() - started) / 1000).toFixed(1)} s`;
  if (output.trim()) console.log(`\n▶ ${title}\n${output.replace(/^\n+/, '').trimEnd()}`);
  console.log(code === 0 ? `✔ ${title} (${time})` : `✘ ${title} (${time}, ${signal ?? `exit code ${code}`})`);
  return code === 0;
}

async function check(title: string, line: CommandLine): Promise<boolean> {
  const succeeded = await execute(title, line);
  if (!succeeded) fail(title);
  return succeeded;
}

async function runFile(file: string, mochaArgs: string[], live: boolean, tries: number): Promise<void> {
  const temp = tempFolder();
  const countsFile = join(temp, 'counts.json');
  const mocha = node('node_modules/mocha/bin/mocha.js', '--reporter=./test/support/reporter.ts', ...mochaArgs, file);
  const succeeded = await execute(file, sandboxed(mocha), {
    live,
    env: { TMPDIR: temp, TEST_COUNTS_FILE: countsFile },
  });
  const counts: Partial<typeof total> = existsSync(countsFile) ? JSON.parse(readFileSync(countsFile, 'utf8')) : {};
  removeFolder(temp);
  if (!succeeded && tries > 1) {
    retried.push(file);
    return runFile(file, mochaArgs, live, tries - 1);
  }
  total.passed += counts.passed ?? 0;
  total.skipped += counts.skipped ?? 0;
  // A file that crashed, or did not load, has no counts.
  if (!succeeded || counts.failed !== 0) fail(file, counts.failed || 1);
}

async function stage(name: string, lanes: number, jobs: (() => Promise<unknown>)[]): Promise<void> {
  if (jobs.length === 0) return;
  const started = performance.now();
  const queue = jobs.values();
  const lane = async () => {
    for (const job of queue) await job();
  };
  await Promise.all(Array.from({ length: lanes }, lane));
  seconds.set(name, (performance.now() - started) / 1000);
}

async function setUp(): Promise<boolean> {
  try {
    if (process.env.TEST_VSCODE) process.env.TEST_VSCODE = await installDesktop(process.env.TEST_VSCODE);
    else installTestTools();
    return true;
  } catch (error) {
    fail(`set-up: ${(error as Error).message}`);
    return false;
  }
}

main(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { grep: { type: 'string', short: 'g' } },
  });
  const { checks, suites } = planTests(projectRoot, positionals);
  const mochaArgs = [...(values.grep ? ['--grep', values.grep] : []), ...(process.env.CI ? ['--forbid-only'] : [])];
  const cores = availableParallelism();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));
  process.setMaxListeners(0);
  // A socket's path holds 103 bytes there, of which the usual temporary folder takes more than half.
  if (process.platform === 'darwin') process.env.TMPDIR = '/tmp';

  let ready = [...suites.keys()].some((suite) => suite !== 'unit') && (await setUp());
  if (suites.size > 0 && !canSandbox()) console.log('No network namespace can be made here: tests share the network.');

  const jobs: (() => Promise<unknown>)[] = [];
  if (checks.includes('lint')) {
    jobs.push(() => check('lint', node('node_modules/eslint/bin/eslint.js', '--cache', '--max-warnings=0', '.')));
  }
  for (const project of checks.includes('types') ? TYPE_PROJECTS : []) {
    jobs.push(() => check(`types of ${project}`, node('node_modules/typescript/bin/tsc', '-p', project)));
  }
  if (ready) jobs.push(async () => (ready = await check('package', node(...process.execArgv, 'scripts/package.ts'))));
  await stage([...checks, ...(ready ? ['package'] : [])].join(', '), cores, jobs);

  for (const [suite, files] of suites) {
    // VS Code and the real agents each fill two cores, so they run one file at a time.
    const lanes = suite === 'unit' ? Math.min(cores, files.length) : 1;
    const fileJobs = files.map(
      (file) => () => runFile(file, mochaArgs, lanes === 1, IN_A_BROWSER.includes(suite) ? 2 : 1),
    );
    if (suite === 'unit' || ready) await stage(suite, lanes, fileJobs);
    else failures.push(`${suite}: not run`);
  }

  console.log();
  for (const [name, time] of seconds) console.log(`${time.toFixed(1).padStart(7)} s  ${name}`);
  for (const file of retried) console.log(`↻ ${file} failed and was run again`);
  for (const failure of failures) console.log(`✘ ${failure}`);
  console.log(`${total.passed} passed, ${total.failed} failed${total.skipped ? `, ${total.skipped} skipped` : ''}`);
  process.exitCode = total.failed > 0 ? 1 : 0;
});
