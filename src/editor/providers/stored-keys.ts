// The variables that the user has stored for a provider: one entry of SecretStorage each.
import type { SecretStorage } from 'vscode';
import type { Env } from '../../catalog/provider';

const entryName = (id: string) => `provider.${id}`;

export async function storedVariables(secrets: SecretStorage, id: string): Promise<Env> {
  return JSON.parse((await secrets.get(entryName(id))) ?? '{}') as Env;
}

/** An empty value removes the variable. */
export async function storeVariable(secrets: SecretStorage, id: string, name: string, value: string): Promise<void> {
  const { [name]: _old, ...others } = await storedVariables(secrets, id);
  await secrets.store(entryName(id), JSON.stringify(value ? { ...others, [name]: value } : others));
}
