// Unpacks archives that someone else made: nothing is written outside the folder, and the size is limited.
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, realpath, symlink } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { PassThrough, type Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { UnpackSync, type ReadEntry } from 'tar';
import unbzip2 from 'unbzip2-stream';
import { openPromise } from 'yauzl';
import { megabytes } from './download';
import { isInside } from './paths';

/** The largest agents, which ship a Java or Python runtime, have some tens of thousands. */
const MAX_ENTRIES = 200_000;
const FILE_TYPE_BITS = 0o170000;
const LINK_TYPE = 0o120000;

export type ArchiveFormat = 'tar' | 'tar.bz2' | 'zip';

/** Undefined for a file that is no archive. "tar" may be gzipped. */
export function archiveFormat(name: string): ArchiveFormat | undefined {
  if (/\.zip$/i.test(name)) return 'zip';
  if (/\.(tar\.bz2|tbz2?)$/i.test(name)) return 'tar.bz2';
  return /\.(tar|tar\.gz|tgz)$/i.test(name) ? 'tar' : undefined;
}

export interface UnpackOptions {
  /** Of all files together, once unpacked. */
  maxBytes: number;
  /** Leading folders to drop from a tar's paths. */
  strip?: number;
  /** Links that stay inside the folder are allowed. Otherwise any link is refused. */
  links?: boolean;
  signal?: AbortSignal;
}

/** Throws for an entry that may not be unpacked. `link` is where it leads, from the folder. */
type Guard = (name: string, size: number, link?: string) => void;

function guardFor(folder: string, { maxBytes, links }: UnpackOptions): Guard {
  let [bytes, entries] = [0, 0];
  const escapes = (path: string) => !isInside(folder, resolve(folder, path.replaceAll('\\', '/')));
  return (name, size, link) => {
    if (escapes(name)) throw new Error(`The archive’s entry “${name}” lies outside its folder.`);
    if (link !== undefined && !links) throw new Error(`The archive’s entry “${name}” is a link.`);
    if (link !== undefined && escapes(link)) throw new Error(`The archive’s link “${name}” leads out of its folder.`);
    if ((bytes += size) > maxBytes) throw new Error(`The archive unpacks to more than ${megabytes(maxBytes)}.`);
    if (++entries > MAX_ENTRIES) throw new Error(`The archive has more than ${MAX_ENTRIES} entries.`);
  };
}

async function untar(file: string, format: ArchiveFormat, folder: string, guard: Guard, options: UnpackOptions) {
  const decoder = format === 'tar.bz2' ? unbzip2() : new PassThrough();
  let failure: unknown;
  // Each chunk is written before the next is read, so that after a failure nothing is still being written.
  const unpack = new UnpackSync({
    cwd: folder,
    strip: options.strip,
    strict: true,
    preserveOwner: false,
    filter(path, entry) {
      const { type, size, linkpath } = entry as ReadEntry;
      try {
        guard(path, size, linkpath ? resolve(folder, type === 'Link' ? '' : dirname(path), linkpath) : undefined);
      } catch (error) {
        failure ??= error;
      }
      return !failure;
    },
  }).on('error', (error: Error) => (failure ??= new Error(`The archive cannot be unpacked: ${error.message}`)));
  const feed = async (chunks: AsyncIterable<Buffer>) => {
    for await (const chunk of chunks) {
      unpack.write(chunk);
      if (failure) throw failure;
    }
    unpack.end();
    if (failure) throw failure;
  };
  await pipeline(createReadStream(file), decoder, new PassThrough(), feed, { signal: options.signal }).catch(
    (error) => {
      throw failure ?? error; // Leaving the loop early shows as an abort.
    },
  );
}

async function unzip(file: string, folder: string, guard: Guard, { signal }: UnpackOptions) {
  const zip = await openPromise(file, { lazyEntries: true, autoClose: false });
  const links: { name: string; target: string }[] = [];
  try {
    for await (const entry of zip.eachEntry()) {
      const { fileName: name, uncompressedSize, externalFileAttributes } = entry;
      guard(name, uncompressedSize);
      const path = join(folder, name);
      await mkdir(name.endsWith('/') ? path : dirname(path), { recursive: true });
      if (name.endsWith('/')) continue;
      const mode = externalFileAttributes >>> 16;
      const content: Readable = await zip.openReadStreamPromise(entry);
      if ((mode & FILE_TYPE_BITS) === LINK_TYPE) links.push({ name, target: await text(content) });
      else await pipeline(content, createWriteStream(path, { mode: mode & 0o111 ? 0o755 : 0o644 }), { signal });
    }
  } finally {
    zip.close();
  }
  // Links come last, so that no file is written through one.
  for (const { name, target } of links) {
    guard(name, 0, resolve(folder, dirname(name), target));
    await symlink(target, join(folder, name));
  }
}

/** On a rejection `folder` may hold a part of the archive, and is the caller's to remove. */
export async function unpack(file: string, format: ArchiveFormat, into: string, options: UnpackOptions): Promise<void> {
  await mkdir(into, { recursive: true });
  const folder = await realpath(into);
  const guard = guardFor(folder, options);
  await (format === 'zip' ? unzip(file, folder, guard, options) : untar(file, format, folder, guard, options));
}
