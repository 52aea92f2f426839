// What the Providers page and its host say to each other. No key's value ever travels to the page.
import type { Way } from './state';

export const WAY_NAMES: Record<Way, string> = { chat: 'Chat', terminal: 'Terminal', ide: 'IDE' };

export interface ProviderRow {
  id: string;
  name: string;
  description?: string;
  aliases: string[];
  /** `data:` URLs. */
  icon: { light: string; dark: string };
  group: 'ready' | 'available' | 'ide';
  /** `reason` says why it cannot be opened that way. */
  ways: { way: Way; reason?: string; installable: boolean }[];
  /** In a few words. */
  status: string;
  /** Something stands between the user and an agent that they have. */
  needsAttention: boolean;
  tested: boolean;
  installing?: boolean;
}

export type SettingValue = string | number | boolean;

export interface SettingField {
  key: string;
  type: 'boolean' | 'number' | 'string' | 'select';
  label: string;
  description?: string;
  options?: { value: string; label: string }[];
  value?: SettingValue;
}

export interface KeyField {
  name: string;
  label?: string;
  link?: string;
  isKey: boolean;
  /** Where the value that the agent gets comes from. */
  source?: 'stored' | 'shell' | 'settings';
}

export interface HookState {
  state: 'none' | 'at-launch' | 'installed' | 'pending' | 'blocked';
  files: string[];
  problem?: string;
}

export const HOOK_WORDS: Record<HookState['state'], string> = {
  none: 'This agent has none',
  'at-launch': 'Passed at launch, so there is nothing to install',
  installed: 'Installed',
  pending: 'Not installed',
  blocked: 'Blocked',
};

export interface ProviderDetails {
  /** Where it is defined, in words. */
  origin: string;
  hasFile: boolean;
  homepage?: string;
  testedVersions: string[];
  /** For each way, the file or address that it would use, or why there is none. */
  starts: { way: Way; target?: string; fault?: string }[];
  /** The version of the copy under `agents/`, and that of a newer one. */
  copy?: { version: string; update?: string };
  updatesItself: boolean;
  /** Absent where there is no program to choose. */
  executable?: { value: string; auto: string };
  keys: KeyField[];
  /** Names only. `added` are the user's own names and patterns for this provider. */
  environment?: { passed: string[]; withheld: string[]; added: string[] };
  settings: SettingField[];
  hooks?: HookState;
}

export interface Overview {
  rows: ProviderRow[];
  problems: { file: string; text: string }[];
  /** How many files of the provider archive wait for consent. */
  pendingChanges: number;
  /** The global default, then each folder's own. */
  defaults: { folder?: string; label: string; id: string }[];
}

export interface ProvidersCalls {
  overview(): Promise<Overview>;
  details(id: string): Promise<ProviderDetails>;
  /** Starts the program, so it is asked for apart. */
  version(id: string): Promise<{ version: string; untested: boolean } | undefined>;
  /** Asks the shell and the upstream sources again. */
  refresh(): Promise<void>;
  open(id: string, way: Way): Promise<void>;
  install(id: string, way: Way): Promise<void>;
  update(id: string, what: 'copy' | 'self'): Promise<void>;
  uninstall(id: string): Promise<void>;
  /** Rejects, and saves nothing, if it would not start. Empty is Auto. */
  setExecutable(id: string, executable: string): Promise<void>;
  /** Empty removes it. */
  setKey(id: string, name: string, value: string): Promise<void>;
  /** Empty brings back the default. */
  setSetting(id: string, key: string, value: string | boolean): Promise<void>;
  setPassed(id: string, pattern: string, passed: boolean): Promise<void>;
  setHooks(id: string, installed: boolean): Promise<void>;
  /** An empty `folder` is the global default, and an empty `id` is none. */
  setDefault(folder: string, id: string): Promise<void>;
  openManifest(id: string): Promise<void>;
  openProblem(file: string): Promise<void>;
  reviewUpstream(): Promise<void>;
  newProvider(): Promise<void>;
  doctor(): Promise<void>;
}

export type ToProvidersPage =
  | { type: 'changed' }
  | { type: 'reveal'; id: string }
  | { type: 'result'; id: number; value?: unknown; error?: string };
