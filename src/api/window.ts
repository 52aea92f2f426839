import type { Catalog } from '../catalog/catalog';
import type { Log } from '../core/lifecycle';
import type { SessionStore } from '../core/storage';
import type { Sessions } from '../sessions/sessions';

/** The window that the API serves. */
export interface ServedWindow {
  sessions: Sessions;
  store: SessionStore;
  catalog: Catalog;
  log: Log;
  folders(): string[];
}
