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
  /** Each loads a runtime's code, for its feature to set up and add to the sessions. */
  runtimes: {
    acp(): Promise<typeof import('../runtimes/acp/acp-runtime')>;
    pty(): Promise<typeof import('../runtimes/pty/runtime')>;
    cdp(): Promise<typeof import('../runtimes/cdp')>;
    ollama(): Promise<typeof import('../runtimes/ollama/ollama-runtime')>;
  };
}
