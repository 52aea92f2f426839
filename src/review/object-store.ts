import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { deflate } from 'node:zlib';
import pLimit from 'p-limit';
import { privateFolder, writeAtomic } from '../system/files';
import { git, type GitOptions } from '../system/git';
import type { Content, Version } from './content';

/** These outrank every `.gitattributes`, so git stores the very bytes that are on disk. */
const ATTRIBUTES = '* -text -crlf -filter -ident -working-tree-encoding !eol !diff\n';

/** Only for a folder that is no repository, where nobody has had a reason to ignore it. */
const EXCLUDES = 'node_modules/\n';

export const storeConfig = (platform: NodeJS.Platform): string => `[core]
	repositoryFormatVersion = 0
	bare = true
	fileMode = ${platform !== 'win32'}
	precomposeUnicode = ${platform === 'darwin'}
	longPaths = true
	symlinks = true
	ignoreCase = false
	protectNTFS = false
	protectHFS = false
	looseCompression = 1
	splitIndex = true
[index]
	version = 4
[gc]
	auto = 0
	packRefs = false
	writeCommitGraph = false
[repack]
	writeBitmaps = false
[pack]
	threads = 1
`;

/** So many of the largest files still fit what is taken of a program's output. */
const SHARED_READ_OBJECTS = 24;

/** Looks up what `ObjectStore.read` has fetched. */
export type Contents = (version?: Version) => Content | undefined;

export const storeFor = (root: string, realFolder: string): ObjectStore =>
  new ObjectStore(join(root, createHash('sha256').update(realFolder).digest('hex').slice(0, 24)));

/** The private git directory of one folder. Objects never change, so any number of windows can write to it at once. */
export class ObjectStore {
  /** Tells this window's files in the store from another's. */
  readonly user = randomUUID();
  private readonly reads = pLimit(1);
  private nextRead?: { ids: string[]; objects: Promise<(Buffer | undefined)[]> };

  constructor(readonly path: string) {}

  /** By hand rather than with `git init`, which would bring in the user's templates, hooks and formats. */
  async create(): Promise<void> {
    if (existsSync(join(this.path, 'HEAD'))) return;
    await Promise.all([
      ...['objects', 'refs', 'windows'].map((name) => privateFolder(join(this.path, name))),
      writeAtomic(join(this.path, 'config'), storeConfig(process.platform)),
      writeAtomic(join(this.path, 'info', 'attributes'), ATTRIBUTES),
      writeAtomic(join(this.path, 'info', 'exclude'), EXCLUDES),
    ]);
    await writeAtomic(join(this.path, 'HEAD'), 'ref: refs/heads/none\n');
  }

  git(args: string[], options: GitOptions = {}): ReturnType<typeof git> {
    const isolated = { GIT_DIR: this.path, GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: join(this.path, 'none') };
    return git(args, { cwd: this.path, ...options, env: { ...isolated, ...options.env } });
  }

  /** Writes a loose object itself, since an undo stores many files and a process for each would take seconds. */
  async putBytes(bytes: Buffer): Promise<string> {
    const object = Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes]);
    const id = createHash('sha1').update(object).digest('hex');
    const file = join(this.path, 'objects', id.slice(0, 2), id.slice(2));
    // A fresh time keeps pruning away from an object that is already there.
    await utimes(file, new Date(), new Date()).catch(async () => writeAtomic(file, await promisify(deflate)(object)));
    return id;
  }

  async put(content?: Content): Promise<Version | undefined> {
    return content && { id: await this.putBytes(content.bytes), mode: content.mode };
  }

  /** By id or as `tree:path`. */
  async readBytes(names: string[], options?: GitOptions): Promise<Buffer[]> {
    return (await this.find(names, options)).map((bytes, at) => bytes ?? this.lost(names[at]!));
  }

  /** Those that are asked for while git is busy share its next run, since a diff editor asks for each file on its own. */
  async readOne(id: string): Promise<Buffer> {
    if (!this.nextRead || this.nextRead.ids.length === SHARED_READ_OBJECTS) {
      const ids: string[] = [];
      const read = () => {
        if (this.nextRead?.ids === ids) this.nextRead = undefined;
        return this.find(ids);
      };
      this.nextRead = { ids, objects: this.reads(read) };
    }
    const { ids, objects } = this.nextRead;
    const place = ids.push(id) - 1;
    return (await objects)[place] ?? this.lost(id);
  }

  async read(versions: (Version | undefined)[]): Promise<Contents> {
    const ids = [...new Set(versions.flatMap((version) => version?.id ?? []))];
    const byId = new Map((await this.readBytes(ids)).map((bytes, index) => [ids[index], bytes]));
    return (version) => version && { bytes: byId.get(version.id)!, mode: version.mode };
  }

  private async find(names: string[], options?: GitOptions): Promise<(Buffer | undefined)[]> {
    if (names.length === 0) return [];
    const { bytes } = await this.git(['cat-file', '--batch'], { ...options, input: `${names.join('\n')}\n` });
    let at = 0;
    return names.map(() => {
      const start = bytes.indexOf('\n', at) + 1;
      const size = Number(bytes.toString('latin1', at, start).split(' ')[2]);
      const isMissing = Number.isNaN(size);
      at = isMissing ? start : start + size + 1;
      return isMissing ? undefined : bytes.subarray(start, start + size);
    });
  }

  private lost(name: string): never {
    throw new Error(`The snapshot store in ${this.path} has lost ${name}.`);
  }
}
