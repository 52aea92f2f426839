import type * as vscode from 'vscode';
import type { Catalog } from '../catalog/catalog';
import type { Sessions } from '../sessions/sessions';
import type { Store } from '../store/store';
import type { ChatViews } from './chat/chat-views';

/** The parts of one window, as each feature is given them. */
export interface Editor {
  context: vscode.ExtensionContext;
  log: vscode.LogOutputChannel;
  catalog: Catalog;
  store: Store;
  sessions: Sessions;
  views: ChatViews;
}
