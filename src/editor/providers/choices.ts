// Writes the user's choices for a provider into the `muster.providers` setting.
import pLimit from 'p-limit';
import * as vscode from 'vscode';
import type { ProviderChoices } from '../../catalog/provider';

const writing = pLimit(1);

/** Drops what is empty, so that settings.json holds only what the user has chosen. */
const pruned = (_key: string, value: unknown): unknown =>
  value === '' ||
  (value && typeof value === 'object' && Object.values(value).every((inner) => pruned('', inner) === undefined))
    ? undefined
    : value;

/** One write at a time, as each replaces the whole setting. */
export function changeChoices(id: string, change: (old: ProviderChoices) => ProviderChoices): Promise<void> {
  return writing(async () => {
    const settings = vscode.workspace.getConfiguration('muster');
    const all = settings.get<Record<string, ProviderChoices>>('providers', {});
    const old = all[id] ?? {};
    const text: string | undefined = JSON.stringify({ ...all, [id]: { ...old, ...change(old) } }, pruned);
    await settings.update('providers', text && JSON.parse(text), vscode.ConfigurationTarget.Global);
  });
}
