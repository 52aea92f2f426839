// The copy of a provider that the user may edit, and the scripts that the console's wizard writes into it.
import { applyEdits, modify } from 'jsonc-parser';
import { existsSync } from 'node:fs';
import { cp, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { inspect } from 'node:util';
import { Failure } from '../../core/notice';
import { ifMissing, privateFolder, readText, writeAtomic } from '../../system/files';
import type { Catalog, Provider } from '../catalog';

export const scriptsSource = (chat: object): string =>
  `const { chatScripts } = require('../../_helpers');

// "Muster: Provider Console" finds these selectors and tries them. Saving this file reloads it.
module.exports = chatScripts(${inspect(JSON.parse(JSON.stringify(chat)), { depth: null, compact: false, breakLength: Infinity })});
`;

/** The provider as it is in the user's tier, to which it is copied first if it is another tier's. */
export async function userCopy(catalog: Catalog, id: string): Promise<Provider> {
  const provider = await catalog.provider(id);
  if (provider.tier === 'user') return provider;
  const folder = join(catalog.userFolder, provider.manifest.category, provider.manifest.type);
  if (existsSync(folder)) {
    throw new Failure(`${folder} exists, but did not load.`, {
      detail: '"Muster: Providers" says what is wrong with it.',
    });
  }
  await privateFolder(dirname(folder));
  await cp(provider.folder, folder, { recursive: true, force: false });
  await catalog.reload();
  return catalog.provider(id);
}

/** Replaces a provider's scripts, and sets or removes fields of its manifest. The old scripts.js is kept beside the new. */
export async function rewriteProvider(
  catalog: Catalog,
  id: string,
  chat: object,
  fields: Record<string, unknown>,
): Promise<string> {
  const { folder, file } = await userCopy(catalog, id);
  if (/\.js$/i.test(file))
    throw new Failure(`The wizard writes only providers that have a provider.json, and this is ${file}.`);
  let manifest = (await readText(file)) ?? '';
  for (const [name, value] of Object.entries(fields)) {
    const formattingOptions = { insertSpaces: true, tabSize: 2 };
    manifest = applyEdits(manifest, modify(manifest, [name], value, { formattingOptions }));
  }
  const scripts = join(folder, 'scripts.js');
  let number = 1;
  while (existsSync(join(folder, `scripts.old-${number}.js`))) number++;
  await rename(scripts, join(folder, `scripts.old-${number}.js`)).catch(ifMissing);
  await writeAtomic(scripts, scriptsSource(chat));
  await writeAtomic(file, manifest);
  await catalog.reload();
  return scripts;
}
