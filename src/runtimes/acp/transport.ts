import { stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import type { Program } from '../../catalog/provider';
import { Failure, messageOf, RETRY, SHOW_LOG } from '../../core/notice';
import { findExecutable, missingInterpreter } from '../../system/executables';
import { drained, startProcess } from '../../system/processes';
import { asksForSignIn, SignInNeeded } from './errors';
import { LineSplitter } from './lines';

/** Text to and from one agent. */
export interface Transport {
  input: AsyncIterable<string>;
  send(line: string): void;
  /** The last lines of its stderr. */
  lastWords(): string | undefined;
  /** Once `input` has ended: what happened. */
  whyEnded(): Promise<Failure>;
  close(): Promise<void>;
}

/** An exit this soon means that the agent never came up. */
const EARLY_EXIT_MS = 3000;
/** As much as fits a notice. The log has the rest. */
const STDERR_LINES = 20;
const STDERR_LINE_CHARS = 1000;
/** A sign-in error further up than this was survived, so it is not why the agent ended. */
const SIGN_IN_LINES = 8;
/** A longer line on stderr is a data dump. */
const MAX_STDERR_LINE_CHARS = 1024 * 1024;
/** Closing its input makes an agent save and exit. One that needs longer is then told to. */
const EXIT_WAIT_MS = 500;

async function whyUnstartable(name: string, { command, env }: Program, cwd: string): Promise<Failure | undefined> {
  const actions = [RETRY];
  const [folder, file] = await Promise.all([stat(cwd).catch(() => undefined), findExecutable(command, env)]);
  if (!folder?.isDirectory()) {
    return new Failure(`${name} cannot start, because its folder is gone.`, { output: cwd, actions });
  }
  if (!file) {
    const detail = 'Its program is missing or not executable. Install it, or correct its path in muster.agents.';
    return new Failure(`${name} is not installed.`, { detail, output: command, actions });
  }
  const interpreter = await missingInterpreter(file, env);
  if (!interpreter) return undefined;
  const detail = `Install ${interpreter}, or add its folder to PATH in your shell’s start-up file.`;
  return new Failure(`${name} needs ${interpreter}, which was not found.`, { detail, output: file, actions });
}

/** `onStderr` gives each line back as it may be shown. */
export async function startStdio(
  name: string,
  program: Program,
  cwd: string,
  onStderr: (line: string) => string,
): Promise<Transport> {
  const unstartable = await whyUnstartable(name, program, cwd);
  if (unstartable) throw unstartable;
  const running = await startProcess(program.command, program.args, { cwd, env: program.env }).catch((error) => {
    throw new Failure(`${name} could not be started.`, { output: messageOf(error), actions: [RETRY] });
  });
  const { stdin, stdout, stderr } = running.child;
  // An agent that has closed its input can be told nothing more, not even to stop.
  stdin.on('error', () => void close());
  const startedAt = Date.now();

  const tail: string[] = [];
  const splitter = new LineSplitter(() => {}, MAX_STDERR_LINE_CHARS);
  const keep = (lines: string[]) => {
    const plain = lines.map((line) => stripVTControlCharacters(line).trimEnd()).filter(Boolean);
    for (const line of plain) tail.push(onStderr(line).slice(0, STDERR_LINE_CHARS));
    tail.splice(0, tail.length - STDERR_LINES);
  };
  stderr.setEncoding('utf8').on('data', (chunk: string) => keep(splitter.push(chunk)));
  const lastWords = () => tail.join('\n') || undefined;

  const ended = drained(running).then((exit) => {
    keep(splitter.end());
    // What it left behind may hold the pipe open.
    if (!stdout.readableEnded) stdout.push(null);
    return exit;
  });
  const close = async () => {
    stdin.end();
    await Promise.race([running.exited, sleep(EXIT_WAIT_MS)]);
    await running.kill();
  };

  return {
    input: stdout.setEncoding('utf8'),
    send: (line) => void stdin.write(`${line}\n`),
    lastWords,
    close,
    async whyEnded() {
      const early = Date.now() - startedAt < EARLY_EXIT_MS;
      void close();
      const { code, signal } = await ended;
      const output = lastWords();
      const how = signal ? `was ended by ${signal}` : `exited with code ${code}`;
      if (asksForSignIn(tail.slice(-SIGN_IN_LINES).join('\n')))
        return new SignInNeeded(name, `${output}\n(It ${how}.)`);
      const detail = early ? undefined : 'The chat is kept, and your next prompt starts it again.';
      return new Failure(`${name} ${how}.`, { detail, output, actions: [RETRY, SHOW_LOG] });
    },
  };
}
