// The dashboard's page and files, which hold no secret, and the exchange of a link's code for a credential.
import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { Hono } from 'hono';
import { compress } from 'hono/compress';
import { etag } from 'hono/etag';
import { ifMissing } from '../system/files';
import type { Access } from './access';
import { bodyOf, type Env } from './body';
import { bodies } from './schemas';

/** Anyone may post a code, so it is read only if it is about the size of one. */
const MAX_PAIRING_BYTES = 1024;

/** The dashboard's own bundles, what they load later, and fonts, whose names end in a hash. */
const DASHBOARD_FILE = /^(dashboard(-worker)?|lazy-[\w-]+|[\w-]+-[A-Z\d]{8})\.\w+$/;

const CONTENT_TYPES: Record<string, string> = {
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.ttf': 'font/ttf',
  '.woff': 'font/woff',
  '.woff2': 'font/woff2',
  '.png': 'image/png',
  '.svg': 'image/svg+xml',
};

const POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'font', 'connect', 'worker'].map((kind) => `${kind}-src 'self'`),
  "img-src 'self' data:",
  'media-src data:',
  "form-action 'none'",
  "base-uri 'none'",
  // No other page may lay its own buttons over an approval's.
  "frame-ancestors 'none'",
].join('; ');

/** Its addresses are relative, since a proxy may serve it under a path of its own. */
const PAGE = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1, viewport-fit=cover, interactive-widget=resizes-content">
<meta name="color-scheme" content="light dark">
<title>Muster</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="assets/dashboard.css">
<script type="module" src="assets/dashboard.js"></script>
</head>
<body></body>
</html>`;

/** `pages` is the folder of the bundled pages. */
export function dashboardRoutes(access: Access, pages: string): Hono<Env> {
  return new Hono<Env>()
    .get('/', (c) => c.html(PAGE, 200, { 'Content-Security-Policy': POLICY }))
    .get('/assets/:name{[\\w-]+\\.\\w+}', compress(), etag(), async (c) => {
      const name = c.req.param('name');
      const type = DASHBOARD_FILE.test(name) && CONTENT_TYPES[extname(name)];
      const bytes = type && (await readFile(join(pages, name)).catch(ifMissing));
      if (!type || !bytes) return c.notFound();
      return c.body(bytes, 200, { 'Content-Type': type, 'Cache-Control': 'no-cache' });
    })
    .post('/pair', async (c) => {
      const { code } = await bodyOf(c, bodies.pair, MAX_PAIRING_BYTES);
      return c.json({ credential: await access.redeem(code) });
    });
}
