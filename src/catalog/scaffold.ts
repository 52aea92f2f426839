// Makes the folder of a new provider in the user's tier.
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { Failure, messageOf } from '../core/notice';
import { privateFolder } from '../system/files';
import type { Catalog } from './catalog';
import { scriptsSource } from './ide/user-copy';
import { check, FieldError } from './schema';

/** Those below belong to the built-in IDEs. */
const FIRST_FREE_PORT = 9357;

const text = z.string().trim().min(1).max(500);

export const scaffoldRequest = z.object({
  type: z.string().regex(/^[a-z\d][a-z\d_-]{0,63}$/i, 'Use up to 64 letters, digits, "-" and "_".'),
  name: text,
  category: z.enum(['ide', 'extension', 'cli', 'acp']),
  cdpPorts: z.array(z.int().min(1).max(65535)).min(1).optional(),
  cli: text.optional(),
  processName: text.optional(),
  installPath: text.optional(),
  extensionId: text.optional(),
  /** The program of a `cli` or `acp` provider. */
  binary: text.optional(),
  args: z.array(z.string()).optional(),
});

export type ScaffoldRequest = z.infer<typeof scaffoldRequest>;

async function freePorts(catalog: Catalog, wanted?: number[]): Promise<number[]> {
  const providers = await catalog.providers();
  const ownerOf = (port: number) => providers.find(({ manifest }) => manifest.cdpPorts?.includes(port));
  const taken = wanted?.find(ownerOf);
  if (taken) throw new Failure(`cdpPorts: Port ${taken} belongs to ${ownerOf(taken)!.name}.`);
  let port = FIRST_FREE_PORT;
  while (ownerOf(port) || ownerOf(port + 1)) port++;
  return wanted ?? [port, port + 1];
}

async function fieldsOf(catalog: Catalog, request: ScaffoldRequest): Promise<object> {
  const { type, category, cli, processName, installPath, extensionId, binary = cli ?? type, args } = request;
  const { platform } = catalog;
  if (category === 'cli' || category === 'acp') {
    return { spawn: { command: binary, args: args ?? (category === 'acp' ? ['--acp'] : []) } };
  }
  if (category === 'extension') {
    if (!extensionId) throw new Failure('An extension provider needs an extensionId, such as "publisher.name".');
    return { extensionId };
  }
  return {
    cli,
    cdpPorts: await freePorts(catalog, request.cdpPorts),
    processNames: processName && { [platform]: processName },
    paths: installPath && { [platform]: [installPath] },
  };
}

/** Why a new provider cannot have this id, if it cannot. */
export async function whyTaken(catalog: Catalog, type: string): Promise<string | undefined> {
  const owner = (await catalog.find(type)) ?? (await catalog.find(type.toLowerCase()));
  return owner && `${owner.name} already has the id "${type}".`;
}

/** Rejects with a `Failure`, having written nothing, if the id, a port or the folder is taken. */
export async function scaffold(catalog: Catalog, given: unknown): Promise<{ folder: string; files: string[] }> {
  let request: ScaffoldRequest;
  try {
    request = check(scaffoldRequest, given);
  } catch (error) {
    throw new Failure(
      error instanceof FieldError && error.field ? `${error.field}: ${error.message}` : messageOf(error),
    );
  }
  const { type, name, category } = request;
  const taken = await whyTaken(catalog, type);
  if (taken) throw new Failure(taken);
  const manifest = { type, name, category, ...(await fieldsOf(catalog, request)) };
  const contents: Record<string, string> = { 'provider.json': `${JSON.stringify(manifest, null, 2)}\n` };
  if (category === 'ide' || category === 'extension') {
    const messages = { user: '.user-message', assistant: '.assistant-message' };
    contents['scripts.js'] = scriptsSource({
      webview: category === 'extension' || undefined,
      root: '.chat',
      input: 'textarea',
      messages,
    });
  }

  const folder = join(catalog.userFolder, category, type);
  await privateFolder(dirname(folder));
  await mkdir(folder, { mode: 0o700 }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EEXIST' ? new Failure(`type: ${folder} exists already.`) : error;
  });
  const files = Object.keys(contents).map((file) => join(folder, file));
  await Promise.all(Object.values(contents).map((content, index) => writeFile(files[index]!, content, { flag: 'wx' })));
  await catalog.reload();
  return { folder, files };
}
