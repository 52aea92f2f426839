// A web server on loopback for registries and archives, and archives to put on it, also ones that no archiver would make.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { crc32, gzipSync } from 'node:zlib';
import { Header } from 'tar';

/** An object is served as JSON, and a function answers by itself. */
export type Served = string | Buffer | object | ((response: ServerResponse) => void);

export const sha256 = (data: string | Buffer) => createHash('sha256').update(data).digest('hex');

/** `files` is by path, and may be changed at any time. */
export async function serveFiles(files: Record<string, Served> = {}) {
  const requests: { path: string; headers: IncomingHttpHeaders; status: number }[] = [];
  const server = createServer(({ url: path = '', headers }, response) => {
    const file = files[path];
    if (typeof file === 'function') file(response);
    else if (file === undefined) response.writeHead(404).end();
    else {
      const body = typeof file === 'string' || Buffer.isBuffer(file) ? file : JSON.stringify(file);
      const etag = `"${sha256(body)}"`;
      if (headers['if-none-match'] === etag) response.writeHead(304).end();
      else response.writeHead(200, { etag, 'content-length': Buffer.byteLength(body) }).end(body);
    }
    requests.push({ path, headers, status: response.statusCode });
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    files,
    requests,
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** By path. `{ linkTo }` is a symbolic link, any other object is JSON, and text that starts with `#!` is executable. */
export type Entries = Record<string, string | Buffer | object>;

function partsOf(content: Entries[string]) {
  const link = (content as { linkTo?: string }).linkTo;
  const data = Buffer.isBuffer(content)
    ? content
    : Buffer.from(link ?? (typeof content === 'string' ? content : JSON.stringify(content)));
  return { link, data, mode: data.toString('latin1', 0, 2) === '#!' ? 0o755 : 0o644 };
}

export function tarGz(entries: Entries): Buffer {
  const blocks = Object.entries(entries).flatMap(([path, content]) => {
    const { link, data, mode } = partsOf(content);
    const header = new Header({
      path,
      mode,
      mtime: new Date(0),
      ...(link ? { type: 'SymbolicLink', linkpath: link, size: 0 } : { type: 'File', size: data.length }),
    });
    header.encode();
    return link ? [header.block!] : [header.block!, data, Buffer.alloc(-data.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

const short = (value: number) => Buffer.from(Uint16Array.of(value).buffer);
const long = (value: number) => Buffer.from(Uint32Array.of(value).buffer);

export function zip(entries: Entries): Buffer {
  const [files, directory]: [Buffer[], Buffer[]] = [[], []];
  for (const [path, content] of Object.entries(entries)) {
    const { link, data, mode } = partsOf(content);
    const name = Buffer.from(path);
    const size = long(data.length);
    const fields = [
      short(20),
      short(0x800),
      short(0),
      long(0),
      long(crc32(data)),
      size,
      size,
      short(name.length),
      short(0),
    ];
    const attributes = long(((link ? 0o120000 : 0o100000) | mode) << 16);
    const offset = long(Buffer.concat(files).length);
    directory.push(long(0x02014b50), short(0x314), ...fields, Buffer.alloc(6), attributes, offset, name);
    files.push(long(0x04034b50), ...fields, name, data);
  }
  const [body, index, count] = [Buffer.concat(files), Buffer.concat(directory), short(Object.keys(entries).length)];
  return Buffer.concat([
    body,
    index,
    long(0x06054b50),
    long(0),
    count,
    count,
    long(index.length),
    long(body.length),
    short(0),
  ]);
}
