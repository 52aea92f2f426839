// The registry's three forms of an agent. Each fills a folder, and gives the program's path in it.
import { chmod, readdir, rename, stat } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { Failure } from '../../core/notice';
import { archiveFormat, unpack } from '../../system/archive';
import { download, megabytes } from '../../system/download';
import { ifMissing, privateFolder, readJsonc, remove, writeJson } from '../../system/files';
import { isInside } from '../../system/paths';
import { realPathOf } from '../../system/real-path';
import type { Env } from '../provider';
import type { BinarySpec } from '../registry';
import { MAX_DOWNLOAD_BYTES, MAX_UNPACKED_BYTES, runTool, type Job } from './job';

export async function fillWithBinary(folder: string, { archive, cmd, sha256 }: BinarySpec, job: Job): Promise<string> {
  const program = join(folder, cmd.replaceAll('\\', '/'));
  const checkInside = async () => {
    if (isInside(await realPathOf(folder), await realPathOf(program))) return;
    throw new Failure(`The registry’s command “${cmd}” lies outside the download.`);
  };
  await checkInside();
  const file = join(folder, '.download');
  const { signal } = job;
  const got = await download(archive, file, {
    signal,
    maxBytes: MAX_DOWNLOAD_BYTES,
    onProgress: (received, total) =>
      job.report(megabytes(received) + (total ? ` of ${megabytes(total)}` : ''), total && received / total),
  });
  if (sha256 && got?.digest.toString('hex') !== sha256.toLowerCase()) {
    throw new Failure('The download does not match the registry’s checksum.', { detail: 'Nothing was installed.' });
  }
  const format = archiveFormat(new URL(archive).pathname);
  if (format) {
    job.report('Unpacking');
    await unpack(file, format, folder, { signal, links: true, maxBytes: MAX_UNPACKED_BYTES });
    await remove(file);
    await checkInside(); // Links that each stay inside can lead out together.
  } else {
    await privateFolder(dirname(program));
    await rename(file, program);
  }
  if (!(await stat(program).catch(ifMissing))?.isFile()) throw new Failure(`The download has no “${cmd}”.`);
  await chmod(program, 0o755);
  return relative(folder, program);
}

export interface PackageInstall {
  /** The path of npm or uv. */
  tool: string;
  /** A name with its version. */
  spec: string;
  /** Names that the agent's program is known by, for a package that has several. */
  preferred: string[];
  env: Env;
  platform: NodeJS.Platform;
}

const packageName = (spec: string) => spec.replace(/(?<=.)(@|==).*/, '');

function chooseProgram(programs: string[], { spec, preferred }: PackageInstall): string {
  const named = (name: string) => programs.find((program) => program.replace(/\.exe$/i, '') === name);
  const program = [...preferred, basename(packageName(spec))].map(named).find(Boolean) ?? programs[0];
  if (!program) throw new Failure(`${spec} has no program.`);
  return program;
}

export async function fillWithNpm(folder: string, install: PackageInstall, job: Job): Promise<string> {
  const { tool, spec, env, platform } = install;
  await writeJson(join(folder, 'package.json'), { private: true });
  await runTool(
    [tool, 'install', '--prefix', folder, '--no-audit', '--no-fund', '--loglevel=http', spec],
    folder,
    env,
    job,
  );
  const name = packageName(spec);
  const { bin = {} } = (await readJsonc(join(folder, 'node_modules', name, 'package.json'))) as {
    bin?: object | string;
  };
  const program = chooseProgram(typeof bin === 'string' ? [basename(name)] : Object.keys(bin), install);
  return join('node_modules', '.bin', platform === 'win32' ? `${program}.cmd` : program);
}

export async function fillWithUv(folder: string, install: PackageInstall, job: Job): Promise<string> {
  const places = { UV_TOOL_DIR: join(folder, 'tools'), UV_TOOL_BIN_DIR: join(folder, 'bin') };
  await runTool(
    [install.tool, 'tool', 'install', install.spec.replace('@', '==')],
    folder,
    { ...install.env, ...places },
    job,
  );
  return join('bin', chooseProgram((await readdir(places.UV_TOOL_BIN_DIR).catch(ifMissing)) ?? [], install));
}
