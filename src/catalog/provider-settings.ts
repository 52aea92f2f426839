// A provider's declared settings, and how their values reach its agent. Muster never interprets one.
import { expandHome } from '../system/paths';
import type { Env, Provider, ProviderChoices } from './provider';
import type { Setting } from './schema';

export type SettingValues = Record<string, unknown>;

const ALERTS: Record<string, Setting> = {
  approvalAlert: { type: 'boolean', default: true, label: 'Notify me when it needs approval' },
  longGeneratingAlert: { type: 'boolean', default: true, label: 'Notify me of a long turn' },
  longGeneratingThresholdSec: { type: 'number', default: 180, min: 1, label: 'Seconds after which a turn is long' },
};

const AUTO_APPROVE: Setting = {
  type: 'boolean',
  default: false,
  label: 'Approve everything in the terminal',
  description: 'The agent edits files and runs commands without asking.',
};

const MODEL: Setting = { type: 'string', label: 'Model in the terminal' };

/** The manifest's settings, then those that follow from what the provider can do. */
export function declaredSettings({ manifest: { settings, terminal } }: Provider): Record<string, Setting> {
  const implied = {
    ...((terminal?.modelArgs ?? terminal?.modelEnv) ? { model: MODEL } : {}),
    ...((terminal?.autoApproveArgs ?? terminal?.autoApproveEnv) ? { autoApprove: AUTO_APPROVE } : {}),
    ...ALERTS,
  };
  return { ...settings, ...implied, ...settings };
}

export function settingValues(provider: Provider, choices: ProviderChoices): SettingValues {
  const defaults = Object.entries(declaredSettings(provider)).flatMap(([key, setting]) =>
    setting.default === undefined ? [] : [[key, setting.default]],
  );
  return { ...Object.fromEntries(defaults), ...choices.settings };
}

export const isSet = (value: unknown): boolean => value !== undefined && value !== null && value !== '';

/** No shell stands between Muster and the agent, so a path's `~` is expanded here. */
export const settingText = (value: unknown): string => expandHome(String(value));

export function deliverSettings({ manifest }: Provider, values: SettingValues) {
  const env: Env = {};
  const args: string[] = [];
  let meta: Record<string, unknown> | undefined;
  for (const [key, setting] of Object.entries(manifest.settings ?? {})) {
    const value = values[key];
    if (!isSet(value)) continue;
    const text = settingText(value);
    if (setting.env && value !== false) env[setting.env] = text;
    if (setting.args && value !== false) args.push(...setting.args.map((arg) => arg.replaceAll('{value}', () => text)));
    if (setting.meta) meta = withPath(meta, setting.meta.split('.'), value) as Record<string, unknown>;
  }
  return { env, args, meta };
}

function withPath(tree: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  const branch = (tree ?? {}) as Record<string, unknown>;
  return { ...branch, [key]: withPath(branch[key], rest, value) };
}
