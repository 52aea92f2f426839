import { join } from 'node:path';
import type { Catalog, Provider } from '../../catalog/catalog';
import { loadScripts } from '../../catalog/ide/scripts';
import { DebugPort } from './debug-port';
import { Driver } from './driver';
import type { IdeWindow } from './ide-window';
import { PageFunctions } from './page-functions';
import { isWebviewOf, webviewsIn } from './webviews';
import { findWindow, openWindow, windowPages, type Finder, type Target } from './windows';

export interface BridgeOptions {
  catalog: Catalog;
  /** Resolves to the id of an element that only Muster's own window holds. */
  ownMark?(): Promise<string>;
  /** The user's ports for an IDE, in place of its `cdpPorts`. */
  ports?(providerId: string): number[] | undefined;
}

/** A chat that Muster can attach to: an IDE's own, or that of an extension in one of its windows. */
export interface FoundChat {
  provider: Provider;
  ide: Provider;
  target: Target;
  windowTitle: string;
  /** The window works on another machine, so its workspace is no path here. */
  remote: boolean;
}

export interface Survey {
  ide: Provider;
  /** Whether something answers on one of its ports, if only Muster's own window. */
  listening: boolean;
  chats: FoundChat[];
}

/** A connection to one window. */
export interface Attachment {
  window: IdeWindow;
  /** Loads the provider's scripts as they are now. */
  driver(): Promise<Driver>;
  close(): Promise<void>;
}

/** Finds other IDEs and connects to them. It does nothing unasked. */
export class Bridge implements Finder {
  readonly page: PageFunctions;
  readonly catalog: Catalog;
  readonly ownMark: BridgeOptions['ownMark'];

  constructor(private readonly options: BridgeOptions) {
    this.catalog = options.catalog;
    this.ownMark = options.ownMark;
    this.page = new PageFunctions(join(this.catalog.options.extensionRoot, 'providers', '_helpers'));
  }

  portsOf({ id, manifest }: Provider): number[] {
    return this.options.ports?.(id) ?? manifest.cdpPorts ?? [];
  }

  /** Probes the ports of every IDE provider. */
  async survey(): Promise<Survey[]> {
    const ides = (await this.catalog.providers()).filter(({ manifest }) => manifest.category === 'ide');
    return Promise.all(ides.map((ide) => this.surveyOne(ide)));
  }

  async surveyOne(ide: Provider): Promise<Survey> {
    const found = await Promise.all(this.portsOf(ide).map((port) => this.chatsAt(ide, port).catch(() => undefined)));
    return { ide, listening: found.some(Boolean), chats: found.flatMap((chats) => chats ?? []) };
  }

  /** After a restart the IDE may listen on its other port. `binding` is as for `IdeWindow.attach`. */
  async attach(providerId: string, target: Target, binding?: string): Promise<Attachment> {
    const ide = await this.catalog.provider(target.ide);
    let failure: unknown;
    for (const number of new Set([target.port, ...this.portsOf(ide)])) {
      let port: DebugPort | undefined;
      try {
        port = await DebugPort.connect(number);
        const { window } = await findWindow(this, port, ide.manifest, target, binding);
        return this.attachment(providerId, ide, port, window);
      } catch (error) {
        await port?.close();
        if (port || !failure) failure = port ? error : new Error(`Nothing answers on port ${number}.`);
      }
    }
    throw failure;
  }

  private attachment(providerId: string, ide: Provider, port: DebugPort, window: IdeWindow): Attachment {
    const driver = async () => {
      const provider = await this.catalog.provider(providerId);
      // Ranges in a manifest are of what the command prints, which in some IDEs is not the app's own number.
      const version = (await this.catalog.version(ide.id).catch(() => undefined)) ?? port.appVersion;
      const scripts = loadScripts(provider, this.page.helpers, version);
      return new Driver(window, this.page, provider, scripts, `${ide.name} ${version ?? '(version unknown)'}`);
    };
    return { window, driver, close: () => port.close() };
  }

  private async chatsAt(ide: Provider, number: number): Promise<FoundChat[]> {
    const extensions = (await this.catalog.providers()).filter(({ manifest }) => manifest.category === 'extension');
    const port = await DebugPort.connect(number);
    try {
      const inWindows = windowPages(await port.pages(), ide.manifest).map(async (page) => {
        const { own, workspace, remote, window } = await openWindow(this, port, page);
        if (own) return [];
        const webviews = webviewsIn(await window.frames());
        const open = extensions.filter(({ manifest }) => webviews.some((webview) => isWebviewOf(manifest, webview)));
        const target = { ide: ide.id, port: number, targetId: page.targetId, workspace };
        return [ide, ...open].map((provider) => ({ provider, ide, target, windowTitle: page.title, remote }));
      });
      // One frozen window does not hide the others.
      return (await Promise.allSettled(inWindows)).flatMap((found) =>
        found.status === 'fulfilled' ? found.value : [],
      );
    } finally {
      await port.close();
    }
  }
}
