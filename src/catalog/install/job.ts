// What all ways of installing share: progress, cancelling, running a tool, and a folder that appears whole or not at all.
import { mkdtemp, readdir, rmdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { lock } from 'proper-lockfile';
import { Failure } from '../../core/notice';
import { privateFolder, remove, writeJson } from '../../system/files';
import { drained, startProcess } from '../../system/processes';
import { agentFolder, readInstalled, recordFile, type Installed } from '../installed';
import type { Env } from '../provider';

/** The largest agent is some 400 MB unpacked. */
export const MAX_DOWNLOAD_BYTES = 2 ** 30;
export const MAX_UNPACKED_BYTES = 4 * 2 ** 30;
/** An installer says why it failed at the end of its output. */
const OUTPUT_TAIL = 4000;

export interface Job {
  signal: AbortSignal;
  /** `fraction` is from 0 to 1, where it is known. */
  report(message: string, fraction?: number): void;
}

export class ToolFailure extends Failure {}

/** Runs an installer with no input. Rejects with the end of its output if it fails. */
export async function runTool([program, ...args]: string[], cwd: string, env: Env, job: Job): Promise<void> {
  job.signal.throwIfAborted();
  const running = await startProcess(program!, args, { cwd, env });
  const { stdin, stdout, stderr } = running.child;
  let output = '';
  const onOutput = (chunk: string) => {
    output = (output + chunk).slice(-OUTPUT_TAIL);
    const line = stripVTControlCharacters(chunk)
      .trim()
      .split(/[\r\n]/)
      .at(-1);
    if (line) job.report(line);
  };
  for (const stream of [stdout, stderr]) stream.setEncoding('utf8').on('data', onOutput);
  stdin.end();
  const cancel = () => void running.kill();
  job.signal.addEventListener('abort', cancel);
  if (job.signal.aborted) cancel();
  const { code, signal } = await drained(running);
  job.signal.removeEventListener('abort', cancel);
  if (code === 0 && !job.signal.aborted) return running.forget();
  await running.kill();
  job.signal.throwIfAborted();
  throw new ToolFailure(`${basename(program!)} ended with ${code === null ? signal : `exit code ${code}`}.`, {
    output: stripVTControlCharacters(output).trim(),
  });
}

async function withAgentFolder(home: string, id: string, work: (folder: string) => Promise<void>): Promise<void> {
  const folder = await privateFolder(agentFolder(home, id));
  const release = await lock(folder, { onCompromised() {} }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'ELOCKED' ? new Failure('Another window is installing this agent.') : error;
  });
  try {
    await work(folder);
  } finally {
    await rmdir(folder).catch(() => {}); // Only if it is empty.
    await release();
  }
}

/** `fill` puts the agent into a new folder. Until it has succeeded, the copy before stays in use. */
export function installCopy(
  home: string,
  id: string,
  job: Job,
  fill: (folder: string) => Promise<Omit<Installed, 'folder'>>,
): Promise<void> {
  return withAgentFolder(home, id, async (parent) => {
    const previous = await readInstalled(home, id);
    const folder = await mkdtemp(join(parent, 'copy-'));
    try {
      const record = await fill(folder);
      job.signal.throwIfAborted();
      await writeJson(recordFile(home, id), { ...record, folder: basename(folder) });
    } catch (error) {
      await remove(folder);
      throw error;
    }
    // Running sessions may still load files from the copy before. Older ones, and what a crash left, go.
    const stale = (name: string) => name.startsWith('copy-') && ![basename(folder), previous?.folder].includes(name);
    for (const name of (await readdir(parent)).filter(stale)) await remove(join(parent, name)).catch(() => {});
  });
}

export const removeCopy = (home: string, id: string): Promise<void> =>
  withAgentFolder(home, id, async (folder) => {
    await remove(recordFile(home, id));
    await remove(folder);
  });
