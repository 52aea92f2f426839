// Asks programs for their versions, and keeps version-history.json.
import { stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import pLimit from 'p-limit';
import { lock } from 'proper-lockfile';
import { satisfies } from 'semver';
import { parse } from 'shell-quote';
import type { Log } from '../core/lifecycle';
import { messageOf } from '../core/notice';
import { findExecutable } from '../system/executables';
import { ifMissing, privateFolder, readJsonc, readText, writeJson } from '../system/files';
import { runProcess } from '../system/processes';
import type { Env, Provider } from './provider';

const FLAGS = [['--version'], ['-V'], ['-v']];
/** A Node agent can take five seconds to load on a busy machine. */
const PROBE_TIMEOUT_MS = 15_000;
/** Enough to see which update broke something. */
const HISTORY_PER_PROVIDER = 20;

export interface VersionEntry {
  version: string;
  detectedAt: string;
  os: string;
}

export const versionIn = (output: string): string | undefined => /\d+\.\d+(\.\d+)*(-\w+(\.\w+)*)?/.exec(output)?.[0];

/** Whether the manifest lists tested versions, and this is not among them. */
export function isUntested({ manifest: { testedVersions = [] } }: Provider, version: string): boolean {
  const covers = (range: string) => range === version || satisfies(version, range, { loose: true });
  return testedVersions.length > 0 && !testedVersions.some(covers);
}

/** An application's own plist is XML. */
async function bundleVersion(path: string): Promise<string | undefined> {
  const bundle = /^.*?\.app(?=$|\/)/.exec(path)?.[0];
  const plist = bundle && (await readText(join(bundle, 'Contents', 'Info.plist')));
  return plist && /<key>CFBundleShortVersionString<\/key>\s*<string>([^<]+)/.exec(plist)?.[1];
}

export class Versions {
  private readonly known = new Map<string, Promise<string | undefined>>();
  private readonly writing = pLimit(1);

  constructor(
    private readonly home: string,
    private readonly platform: NodeJS.Platform,
    private readonly log: Log,
  ) {}

  /** A file is asked once, and again when it has changed. */
  async ofProgram(file: string, env: Env, attempts = FLAGS): Promise<string | undefined> {
    const stats = await stat(file).catch(ifMissing);
    if (!stats?.isFile()) return undefined;
    const key = JSON.stringify([file, stats.ino, stats.ctimeMs, attempts]);
    const ask = async () => {
      for (const args of attempts) {
        const { code, stdout, stderr } = await runProcess(file, args, {
          env,
          cwd: homedir(),
          timeoutMs: PROBE_TIMEOUT_MS,
        });
        const version = code === 0 ? (versionIn(stdout) ?? versionIn(stderr)) : undefined;
        if (version) return version;
      }
      return undefined;
    };
    if (!this.known.has(key))
      this.known.set(
        key,
        ask().catch((error) => void this.log.warn(messageOf(error))),
      );
    return this.known.get(key);
  }

  private async ask({ manifest, starts }: Provider, file: string, env: Env): Promise<string | undefined> {
    const declared = manifest.versionCommand;
    const line = typeof declared === 'object' ? declared[this.platform as keyof typeof declared] : declared;
    if (line === false) return undefined;
    // An IDE's own executable would open a window. Only its launcher prints a version.
    const isWindowed = manifest.category === 'ide' && Object.values(manifest.paths ?? {}).some((all) => all?.length);
    const isLauncher = manifest.cli !== undefined && file === (await findExecutable(manifest.cli, env));
    if (isWindowed && !isLauncher) return undefined;
    if (!line) return this.ofProgram(file, env, manifest.category === 'ide' ? FLAGS.slice(0, 1) : FLAGS);
    const tokens = parse(line.replace(/\s\d>/, ' >'), env);
    // Whatever follows a pipe or a redirection only trims the output, which is searched anyway.
    const end = tokens.findIndex((token) => typeof token !== 'string');
    const [name = '', ...args] = tokens.slice(0, end < 0 ? undefined : end).map(String);
    const own = [...(manifest.binaries ?? []), manifest.cli, starts.chat?.command, starts.terminal?.command];
    const program = own.includes(name) || name === basename(file) ? file : await findExecutable(name, env);
    return program && this.ofProgram(program, env, [args]);
  }

  async detect(provider: Provider, file: string, env: Env): Promise<string | undefined> {
    const version =
      (await this.ask(provider, file, env)) ?? (this.platform === 'darwin' ? await bundleVersion(file) : undefined);
    if (version) await this.note(provider.id, version);
    return version;
  }

  /** Adds to the history, unless it is the last entry already. */
  async note(id: string, version: string): Promise<void> {
    await this.writing(() => this.append(id, version)).catch((error) =>
      this.log.warn(`version-history.json was not updated: ${messageOf(error)}`),
    );
  }

  private async append(id: string, version: string): Promise<void> {
    const file = join(this.home, 'version-history.json');
    const read = async () => ((await readJsonc(file)) ?? {}) as Record<string, VersionEntry[] | undefined>;
    if ((await read())[id]?.at(-1)?.version === version) return;
    await privateFolder(this.home);
    // Other windows write it too.
    const release = await lock(file, { realpath: false, retries: { retries: 8, minTimeout: 20 }, onCompromised() {} });
    try {
      const history = await read();
      const entries = history[id] ?? [];
      if (entries.at(-1)?.version === version) return;
      entries.push({ version, detectedAt: new Date().toISOString(), os: this.platform });
      await writeJson(file, { ...history, [id]: entries.slice(-HISTORY_PER_PROVIDER) });
    } finally {
      await release();
    }
  }
}
