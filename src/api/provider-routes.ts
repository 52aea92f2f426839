// The routes for those who write providers.
import { realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Hono } from 'hono';
import type { Catalog, Provider } from '../catalog/catalog';
import { scaffold, scaffoldRequest, whyTaken } from '../catalog/scaffold';
import { readJsonc } from '../system/files';
import { bodyOf, type Env } from './body';
import { Refusal } from './refusal';
import type { ServedWindow } from './window';

/** Asking an agent for its version starts it, and each can take hundreds of MB. */
const ASKED_AT_ONCE = 4;

const scaffoldBody = scaffoldRequest
  .strict()
  .refine(({ category, extensionId }) => category !== 'extension' || extensionId, {
    path: ['extensionId'],
    error: 'Required for an extension',
  });

/** The program behind a link on PATH. An IDE may have been found only as its folder. */
const programAt = async (path: string) => ((await stat(path)).isFile() ? realpath(path) : null);

async function versionOf(catalog: Catalog, { id, name, manifest }: Provider) {
  const path = await catalog.locate(id);
  const version = path && (await catalog.version(id));
  return {
    type: id,
    name,
    category: manifest.category,
    installed: !!path,
    version: version ?? null,
    path: path ?? null,
    binary: path ? await programAt(path).catch(() => null) : null,
  };
}

async function versions(catalog: Catalog) {
  const providers: Awaited<ReturnType<typeof versionOf>>[] = [];
  const waiting = (await catalog.providers()).entries();
  const work = async () => {
    for (const [at, provider] of waiting) providers[at] = await versionOf(catalog, provider);
  };
  await Promise.all(Array.from({ length: ASKED_AT_ONCE }, work));
  const history = (await readJsonc(join(catalog.options.home, 'version-history.json'))) ?? {};
  return {
    total: providers.length,
    installed: providers.filter(({ installed }) => installed).length,
    providers,
    history,
  };
}

export function providerRoutes({ catalog }: ServedWindow): Hono<Env> {
  return new Hono<Env>()
    .get('/providers/versions', async (c) => c.json(await versions(catalog)))
    .post('/scaffold', async (c) => {
      const request = await bodyOf(c, scaffoldBody);
      const taken = await whyTaken(catalog, request.type);
      if (taken) throw new Refusal(409, `type: ${taken}`);
      return c.json({ type: request.type, ...(await scaffold(catalog, request)) }, 201);
    });
}
