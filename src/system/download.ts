// On `fetch` and not a download package, since VS Code gives `fetch` the user's proxy and certificates.
import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { ReadableStream } from 'node:stream/web';

/** A server that sends nothing for this long is taken to be gone. A slow download has no limit. */
const STALL_MS = 30_000;

export interface DownloadOptions {
  maxBytes: number;
  hash?: 'sha256' | 'sha512';
  headers?: Record<string, string>;
  signal?: AbortSignal;
  onProgress?(received: number, total: number | undefined): void;
}

export interface Downloaded {
  digest: Buffer;
  etag?: string;
}

export const megabytes = (bytes: number): string => `${Math.round(bytes / 2 ** 20)} MB`;

/** Saves a URL to a file. Resolves to undefined if `If-None-Match` was sent and nothing has changed. */
export async function download(url: string, file: string, options: DownloadOptions): Promise<Downloaded | undefined> {
  const { maxBytes, headers, onProgress } = options;
  const address = URL.parse(url);
  if (!address || !/^https?:$/.test(address.protocol)) throw new Error(`“${url}” is not an http or https address.`);
  // A query or a user name may hold a token, and errors are shown and logged.
  const shown = address.origin + address.pathname;
  if (address.username) throw new Error(`The address of ${shown} cannot hold a user name or a password.`);
  const stalled = new AbortController();
  const timer = setTimeout(() => stalled.abort(new Error(`nothing came for ${STALL_MS / 1000} s`)), STALL_MS);
  const signal = AbortSignal.any([stalled.signal, ...(options.signal ? [options.signal] : [])]);
  try {
    const response = await fetch(address, { headers, signal });
    if (response.status === 304) return undefined;
    if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
    const total = Number(response.headers.get('content-length')) || undefined;
    const checkSize = (bytes = 0) => {
      if (bytes > maxBytes) throw new Error(`it is larger than ${megabytes(maxBytes)}`);
    };
    checkSize(total);
    const hash = createHash(options.hash ?? 'sha256');
    const measured = async function* (body: AsyncIterable<Uint8Array>) {
      let received = 0;
      for await (const chunk of body) {
        timer.refresh();
        checkSize((received += chunk.length));
        hash.update(chunk);
        onProgress?.(received, total);
        yield chunk;
      }
    };
    await pipeline(
      measured(Readable.fromWeb(response.body as ReadableStream)),
      createWriteStream(file, { mode: 0o600 }),
      { signal },
    );
    return { digest: hash.digest(), etag: response.headers.get('etag') ?? undefined };
  } catch (error) {
    options.signal?.throwIfAborted();
    const { message, cause } = (stalled.signal.reason ?? error) as Error;
    throw new Error(`${shown} could not be downloaded: ${(cause as Error)?.message || message}.`, { cause: error });
  } finally {
    clearTimeout(timer);
    stalled.abort(); // Lets go of a body that was not read.
  }
}
