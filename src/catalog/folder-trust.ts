import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ifMissing, writeAtomic } from '../system/files';
import { addJson, json } from './hooks/json-syntax';
import { configRoots } from './hooks/roots';
import { lineEndOf, valueAt } from './hooks/syntax';
import { toml, tomlKey, tomlValue } from './hooks/toml-syntax';
import type { ConfigRootSpec } from './terminal-schema';
import type { TrustSpec } from './trust-schema';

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
    const bytes = await readFile(file).catch(ifMissing);
    if (!bytes) return undefined;
    // Bytes of another encoding would not survive being written back.
    const whole = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
    const text = whole.replace(/^\uFEFF/, '');
    const config = await syntax.parse(text);
    if (valueAt(config, keyOf(trusted)) !== trust?.value || valueAt(config, keyOf(folder)) !== undefined)
      return undefined;
    const next = add(text, keyOf(folder), trust?.value);
    await syntax.parse(next);
    return whole.slice(0, whole.length - text.length) + next;
  }

  // The agent may write the file while the user thinks, so it is read again.
  const accept = () => changed().then((text) => (text === undefined ? undefined : writeAtomic(file, text)));
  return (await changed()) === undefined ? undefined : { file, accept };
}
