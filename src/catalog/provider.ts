import type { RuntimeKind } from '../core/runtime';
import type { Way } from '../core/state';
import type { Manifest, Spawn } from './schema';

/** Where a provider comes from. `settings` is an entry of `muster.agents` that has no folder. */
export type Tier = 'built-in' | 'upstream' | 'user' | 'settings';

export type Env = Record<string, string>;

/** One agent, IDE or model server, with every folder and setting that speaks of it applied. */
export interface Provider {
  id: string;
  name: string;
  manifest: Manifest;
  /** The folder and file of its manifest. Empty for a provider that has none. */
  folder: string;
  file: string;
  tier: Tier;
  /** The text of its icon's file, where that has been read already. */
  svg?: string;
  ways: Partial<Record<Way, RuntimeKind>>;
  /** What each way starts, with `{folder}` filled in. */
  starts: Partial<Record<Way, Spawn>>;
  /** Variables that the user has set for it in `muster.agents`. */
  env?: Env;
  /** There the user has also given it another program for chat, of which `requires` and `adapter.node` say nothing. */
  ownChat?: boolean;
}

/** Why a folder or an entry of `muster.agents` did not load. */
export interface Problem {
  /** A path, or the name of a setting. */
  file: string;
  field?: string;
  reason: string;
}

/** Why a value does not fit its schema. */
export class FieldError extends Error {
  constructor(
    readonly field: string,
    reason: string,
  ) {
    super(reason);
  }
}

export const describeProblem = ({ file, field, reason }: Problem): string =>
  [file, field, reason].filter(Boolean).join(': ');

/** What the user has chosen for one provider, in `muster.providers`. */
export interface ProviderChoices {
  /** A path or a command name, in place of Auto. */
  executable?: string;
  /** Names or patterns of further variables that it inherits. */
  passEnv?: string[];
  settings?: Record<string, unknown>;
}

/** The user's settings, as they are in the file: `agents` is checked when it is used. */
export interface CatalogSettings {
  agents?: Record<string, unknown>;
  providers?: Record<string, ProviderChoices | undefined>;
  /** Names or patterns of further variables that every agent inherits. */
  passEnv?: string[];
  upstream?: UpstreamSettings;
}

/** URLs. An empty one turns its source off. */
export interface UpstreamSettings {
  registry?: string;
  archive?: string;
}

/** In place of a command: the provider starts only from a copy that Muster has installed. */
export const MUSTERS_COPY = '{installed}';

export interface Program {
  command: string;
  args: string[];
  env: Env;
}

/** `meta` is for the `_meta` of the ACP requests that open a session. */
export type Launch = (Program | { url: string; headers?: Env }) & {
  meta?: Record<string, unknown>;
  /** The keys that the user has stored for it. */
  secrets?: string[];
};

/** Whether Muster starts a program for it, which IDEs, model servers and remote agents do without. */
export const hasProgram = (provider: Provider): boolean => Boolean(provider.starts.chat ?? provider.starts.terminal);

export const NOT_INSTALLED = 'Not installed';
