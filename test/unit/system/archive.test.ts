import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unpack, type ArchiveFormat } from '../../../src/system/archive';
import { download } from '../../../src/system/download';
import { serveFiles, tarGz, zip } from '../../support/downloads';
import { tempFolder } from '../../support/temp';

const MB = 2 ** 20;
/** Holds a/b with the text "hi". Node cannot write bzip2. */
const BZIP2 =
  'QlpoOTFBWSZTWfqkGh8AAG1bgMmAQAD9AAACcGAeAAgIIABURqAAANNBJITTQeoxGmma0IIQXkCEbt51QfjaaBDAxd4iiwi0AS33zqinPET2h2REkACL4u5IpwoSH1SDQ+A=';

function unpacking(archive: Buffer, format: ArchiveFormat) {
  const root = tempFolder({ archive });
  const folder = join(root, 'out');
  return { root, folder, done: unpack(join(root, 'archive'), format, folder, { maxBytes: MB, links: true }) };
}

describe('unpacking', () => {
  it('reads tar.bz2', async () => {
    const { folder, done } = unpacking(Buffer.from(BZIP2, 'base64'), 'tar.bz2');
    await done;
    assert.equal(readFileSync(join(folder, 'a/b'), 'utf8'), 'hi');
  });

  for (const [format, pack] of [
    ['tar', tarGz],
    ['zip', zip],
  ] as const) {
    it(`keeps a ${format} inside its folder`, async () => {
      const elsewhere = tempFolder();
      for (const entries of [
        { '../outside': 'x' },
        { 'a/../../outside': 'x' },
        { '..\\outside': 'x' },
        { [join(elsewhere, 'outside')]: 'x' },
        { up: { linkTo: '..' }, 'up/outside': 'x' },
        { up: { linkTo: elsewhere }, 'up/outside': 'x' },
        // Each link stays inside by its name, and only the two together lead out.
        { 'a/file': 'x', 'a/up': { linkTo: '..' }, top: { linkTo: 'a/up/..' }, 'top/outside': { linkTo: 'x' } },
      ]) {
        const { root, done } = unpacking(pack(entries), format);
        await assert.rejects(done, Error, Object.keys(entries).join());
        assert.deepEqual([readdirSync(root), readdirSync(elsewhere)], [['archive', 'out'], []]);
      }
    });

    it(`refuses a ${format} that is too large, or no archive`, async () => {
      await assert.rejects(unpacking(pack({ a: Buffer.alloc(MB), b: 'x' }), format).done, /more than 1 MB/);
      await assert.rejects(unpacking(Buffer.from('<html>Not found</html>'), format).done);
    });
  }
});

describe('downloading', () => {
  it('refuses more than the limit, declared or not, and anything but HTTP', async () => {
    const server = await serveFiles({
      '/declared': Buffer.alloc(MB + 1),
      '/endless': (response) => response.write(Buffer.alloc(2 * MB)),
    });
    const fetching = (url) => download(url, join(tempFolder(), 'file'), { maxBytes: MB });
    try {
      for (const path of ['/declared', '/endless'])
        await assert.rejects(fetching(server.url + path), /larger than 1 MB/);
      await assert.rejects(fetching(`file://${__filename}`), /not an http or https address/);
    } finally {
      server.stop();
    }
  });
});
