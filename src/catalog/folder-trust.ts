import { join } from 'node:path';
import { readConfig } from '../system/config-file';
import { writeAtomic } from '../system/files';
import { addJson, json } from './hooks/json-syntax';
import { configRoots } from './hooks/roots';
import { lineEndOf, valueAt } from './hooks/syntax';
import { toml, tomlKey, tomlValue } from './hooks/toml-syntax';
import type { ConfigRootSpec } from './terminal-schema';
import type { TrustSpec } from './trust-schema';

/** An agent may keep its history in the same file. */
const MAX_TRUST_FILE_BYTES = 100_000_000;

export interface TrustOffer {
  /** The agent's config file that `accept` changes. */
  file: string;
  accept(): Promise<void>;
}

function addToml(text: string, path: string[], value: unknown): string {
  const lines = ['', `[${path.slice(0, -1).map(tomlKey).join('.')}]`, `${tomlKey(path.at(-1)!)} = ${tomlValue(value)}`];
  const lineEnd = lineEndOf(text);
  return text + (text.endsWith('\n') ? '' : lineEnd) + lines.join(lineEnd) + lineEnd;
}

/** An offer to trust `folder`, if the agent trusts `trusted` and has nothing on record for `folder`. */
export async function offerSameTrust(
  { trust, configRoot }: { trust?: TrustSpec; configRoot?: ConfigRootSpec },
  env: Record<string, string>,
  trusted: string,
  folder: string,
): Promise<TrustOffer | undefined> {
  const root = trust?.root ?? configRoot;
  if (!trust || !root) return undefined;
  const file = join(configRoots(root, env)[0]!, trust.file);
  const [syntax, add] = file.endsWith('.toml') ? [toml, addToml] : [json, addJson];
  const keyOf = (path: string) => trust.key.map((key) => (key === '{folder}' ? path : key));

  async function changed(): Promise<string | undefined> {
    const found = await readConfig(file, MAX_TRUST_FILE_BYTES);
    if (!found) return undefined;
    const { text, mark } = found;
    const config = await syntax.parse(text);
    if (valueAt(config, keyOf(trusted)) !== trust?.value || valueAt(config, keyOf(folder)) !== undefined)
      return undefined;
    const next = add(text, keyOf(folder), trust?.value);
    await syntax.parse(next);
    return mark + next;
  }

  // The agent may write the file while the user thinks, so it is read again.
  const accept = () => changed().then((text) => (text === undefined ? undefined : writeAtomic(file, text)));
  return (await changed()) === undefined ? undefined : { file, accept };
}
