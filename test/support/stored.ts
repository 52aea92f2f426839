import { randomUUID } from 'node:crypto';
import type { IndexedItem, Item } from '../../src/core/items';
import { blankDetails, type SessionRecord } from '../../src/core/state';
import { Store, type StoreOptions } from '../../src/store/store';
import { builtEntry } from './built';

const quiet = () => {};
export const quietLog = { trace: quiet, info: quiet, warn: quiet, error: quiet };

/** A real store, as one window has it. Two on one home are two windows. */
export const openStore = (home: string, options: Partial<StoreOptions> = {}): Store =>
  new Store({
    home,
    workerPath: builtEntry('store-worker'),
    log: quietLog,
    ...options,
  });

export const sessionRecord = (fields: Partial<SessionRecord> = {}): SessionRecord => ({
  id: randomUUID(),
  providerId: 'demo',
  providerName: 'Demo',
  way: 'chat',
  cwd: '/project',
  folder: '/project',
  number: 1,
  createdAt: 1000,
  updatedAt: 1000,
  open: false,
  ...blankDetails(),
  ...fields,
});

/** Numbers items from 0. A string is something that the agent said. */
export const numbered = (...items: (Item | string)[]): IndexedItem[] =>
  items.map((item, index) => [index, typeof item === 'string' ? { kind: 'agent', text: item } : item]);
