import pLimit from 'p-limit';
import * as vscode from 'vscode';
import { parsePublicUrl } from '../../api/access';
import type { ApiServer } from '../../api/server';
import { messageOf } from '../../core/notice';
import { musterHome } from '../../system/paths';
import type { Editor } from '../editor';
import { showError } from '../messages';
import { windowFolders } from '../workspace';

/** Set once a dashboard has been opened, so that after a reload its way in is there again. */
const FORWARDED = 'muster.api.forwarded';

export const apiSettings = () => vscode.workspace.getConfiguration('muster.api');

export const localUrl = ({ port }: ApiServer): URL => new URL(`http://127.0.0.1:${port}/`);

/** Keeps the server as the settings want it. */
export class ApiSwitch {
  private running?: { server: ApiServer; wantedPort: number };
  private publicUrl?: URL;
  private forwardedUrl?: URL;
  private readonly steps = pLimit(1);
  private disposed = false;

  constructor(private readonly editor: Editor) {
    editor.context.subscriptions.push(this);
  }

  /** Applies the settings, one change after another, and gives the server if there is to be one. */
  apply(): Promise<ApiServer | undefined> {
    return this.steps(() => this.step());
  }

  /** As `apply`, for a change that no command is waiting on. */
  follow(): void {
    this.apply().catch((error) => showError(`Muster's API could not start. ${messageOf(error)}`));
  }

  /** Where the user's browser reaches the server. In a remote window, this forwards the port. */
  async forward(server: ApiServer): Promise<URL> {
    const external = await vscode.env.asExternalUri(vscode.Uri.parse(localUrl(server).href));
    const url = new URL(external.toString(true));
    if (!url.pathname.endsWith('/')) url.pathname += '/';
    void this.editor.context.workspaceState.update(FORWARDED, true);
    return (this.forwardedUrl = url);
  }

  dispose(): void {
    this.disposed = true;
    this.stop();
  }

  private stop(): void {
    if (this.running && !this.disposed) this.editor.log.info('The API has stopped.');
    this.running?.server.dispose();
    this.running = this.forwardedUrl = undefined;
  }

  private async step(): Promise<ApiServer | undefined> {
    const settings = apiSettings();
    const enabled = settings.get('enabled') === true && vscode.workspace.isTrusted && !this.disposed;
    const port = settings.get<number>('port')!;
    if (!enabled || port !== this.running?.wantedPort) this.stop();
    if (!enabled) return undefined;
    try {
      this.publicUrl = parsePublicUrl(settings.get('publicUrl'));
    } catch (error) {
      // Scripts and the local dashboard do without it.
      this.publicUrl = undefined;
      showError(error);
    }
    if (this.running) await this.running.server.refresh();
    else await this.start(port);
    return this.running?.server;
  }

  private async start(port: number): Promise<void> {
    const { context, sessions, store, catalog, log } = this.editor;
    const { startApi } = await import('../../api/server');
    const server = await startApi({
      sessions,
      store,
      catalog,
      log,
      port,
      folders: windowFolders,
      home: musterHome(),
      pages: context.asAbsolutePath('dist/webview'),
      addresses: () => [this.publicUrl, this.forwardedUrl].filter((url) => url !== undefined),
    });
    this.running = { server, wantedPort: port };
    if (this.disposed) return this.stop();
    log.info(`The API listens on ${localUrl(server).href}`);
    if (!context.workspaceState.get(FORWARDED)) return;
    this.forward(server).catch((error) => log.warn(`Forwarding the API's port failed: ${messageOf(error)}`));
  }
}
