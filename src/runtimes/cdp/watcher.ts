import type { Driver } from './driver';
import type { Frame } from './ide-window';

export type Topic = 'chat' | 'notifications';

const WHOLE_PAGE = 'html';
const TOASTS = '.notifications-toasts';

interface Watch {
  frame: Frame;
  topic: Topic;
  selector: string;
}

const keyOf = ({ frame, topic }: Watch) => `${frame.sessionId} ${frame.contextId} ${topic}`;

/** Keeps observers in the page that say when to read, so that an idle IDE costs nothing. */
export class Watcher {
  private watches = new Map<string, Watch>();
  private driver?: Driver;
  /** No element is named, so changes that have nothing to do with the chat are signalled too. */
  wholePage = false;

  /** Moves the observers to where the chat now is. Each new one signals once, so nothing is missed meanwhile. */
  async follow(driver: Driver): Promise<void> {
    const places = await driver.watched();
    const wanted = places.map(({ frame, selector = WHOLE_PAGE }): Watch => ({ frame, selector, topic: 'chat' }));
    if (driver.has('listNotifications')) {
      wanted.push({ frame: await driver.window.mainFrame(), topic: 'notifications', selector: TOASTS });
    }
    // A chat's webview holds little else.
    this.wholePage = !driver.inWebview && !places[0]?.selector;
    this.driver = driver;
    await this.set(wanted);
  }

  stop(): Promise<void> {
    return this.set([]);
  }

  private async set(wanted: Watch[]): Promise<void> {
    const { driver, watches: old } = this;
    if (!driver) return;
    const { page, window } = driver;
    const watches = (this.watches = new Map(wanted.map((watch) => [keyOf(watch), watch])));
    const install = ({ frame, topic }: Watch, selector?: string) =>
      page.call(window, frame, 'watch', window.binding!, topic, selector);
    const stale = [...old].filter(([key]) => !watches.has(key));
    const fresh = [...watches].filter(([key, { selector }]) => old.get(key)?.selector !== selector);
    await Promise.all([
      // Most of these have gone with their frame.
      ...stale.map(([, watch]) => install(watch).catch(() => {})),
      ...fresh.map(([key, watch]) =>
        install(watch, watch.selector).catch((error: unknown) => {
          watches.delete(key);
          throw error;
        }),
      ),
    ]);
  }
}
