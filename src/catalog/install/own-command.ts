// Runs a provider's own install or update command under its elevation policy. Muster never handles a password.
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Failure } from '../../core/notice';
import { findExecutable } from '../../system/executables';
import { remove } from '../../system/files';
import type { Env } from '../provider';
import type { InstallCommand } from '../schema';
import { runTool, ToolFailure, type Job } from './job';

const PERMISSION_ERROR = /\bEACCES\b|\bEPERM\b|permission denied|operation not permitted/i;
const PASSWORD_NEEDED = /^sudo: .*(password|terminal|authentication) is required/im;

/** The command may work under sudo, if the user asks for that. */
export class NeedsElevation extends Failure {}

/** sudo wants a password, which the user can give it in a terminal that runs `command`. */
export class NeedsPassword extends Failure {
  constructor(readonly command: string[]) {
    super('sudo needs your password.', {
      detail: 'Muster does not handle passwords, but you can give it in a terminal.',
    });
  }
}

export interface OwnCommand {
  /** The program is a full path, as sudo has a PATH of its own. */
  command: string[];
  elevation?: InstallCommand['elevation'];
  env: Env;
  platform: NodeJS.Platform;
}

/** `retry` is the user's answer to `NeedsElevation`. */
export async function runOwnCommand(own: OwnCommand, job: Job, retry = false): Promise<void> {
  const { command, env, platform } = own;
  const elevation = platform === 'win32' ? 'never' : own.elevation;
  const elevated = elevation === 'always' || (elevation === 'on-failure' && retry);
  const sudo = await findExecutable('sudo', env);
  // Installers drop files where they run.
  const cwd = await mkdtemp(join(tmpdir(), 'muster-install-'));
  try {
    // With no sudo, as in a container, the user may be root already.
    await runTool(elevated && sudo ? [sudo, '-n', ...command] : command, cwd, env, job);
  } catch (error) {
    const output = (error instanceof ToolFailure && error.notice.output) || '';
    if (sudo && elevated && PASSWORD_NEEDED.test(output)) throw new NeedsPassword([sudo, ...command]);
    if (sudo && !elevated && elevation === 'on-failure' && PERMISSION_ERROR.test(output)) {
      throw new NeedsElevation('The installer was not allowed to write its files.', { output });
    }
    throw error;
  } finally {
    await remove(cwd).catch(() => {}); // What root has left there stays.
  }
}
