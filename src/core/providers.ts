import type { Subscribe } from './lifecycle';
import type { KnownModes } from './rules-modes';
import type { RuntimeKind } from './runtime';
import type { Way } from './state';

/** What sessions and pickers need to know of a provider. */
export interface ProviderInfo {
  id: string;
  name: string;
  description?: string;
  ways: Partial<Record<Way, RuntimeKind>>;
  /** Chat and terminal know a conversation by the same id, so it can move between them. */
  sharesSessions?: boolean;
  /** What is known of its modes. */
  modes?: KnownModes;
  /** Its declared settings, as the user has set them. */
  settings: Record<string, unknown>;
}

export interface ProviderDirectory {
  list(): Promise<ProviderInfo[]>;
  /** By id or alias. */
  find(id: string): Promise<ProviderInfo | undefined>;
  /** Why it cannot be opened this way now, such as "Not installed". Starts no agent. */
  whyUnavailable(id: string, way: Way): Promise<string | undefined>;
  onChange: Subscribe<void>;
}
