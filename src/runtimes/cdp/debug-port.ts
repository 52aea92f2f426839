import CDP from 'chrome-remote-interface';
import { Emitter } from '../../core/lifecycle';

/** The only host that Muster ever connects to over CDP. */
const LOOPBACK = '127.0.0.1';
/** An IDE answers at once. Something else on its port may never. */
const PROBE_MS = 2000;
/** A window that has not answered by then is frozen. */
const CALL_MS = 15_000;

export interface Page {
  targetId: string;
  type: string;
  url: string;
  title: string;
}

export interface CdpEvent {
  method: string;
  params: unknown;
  sessionId?: string;
}

function within<T>(ms: number, what: string, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`${what} got no answer within ${ms / 1000} s.`)), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** One connection to an IDE's debugging port. */
export class DebugPort {
  private readonly events = new Emitter<CdpEvent>();
  private readonly closed = new Emitter();
  readonly onEvent = this.events.on;
  /** The IDE has quit. */
  readonly onClose = this.closed.on;

  private constructor(
    private readonly client: CDP.Client,
    readonly port: number,
    /** From an Electron app's user agent, such as "Cursor/2.6.19 Chrome/…". */
    readonly appVersion?: string,
  ) {
    client.on('event', (event) => this.events.fire(event));
    client.on('disconnect', () => this.closed.fire());
  }

  static async connect(port: number): Promise<DebugPort> {
    const place = { host: LOOPBACK, port, useHostName: true };
    const about = await within(PROBE_MS, `Port ${port}`, CDP.Version(place));
    // The answer names a host too, which is not followed.
    const target = `ws://${LOOPBACK}:${port}${new URL(about.webSocketDebuggerUrl).pathname}`;
    // Commands go by name, so the library need not fetch a megabyte that describes them.
    const protocol = { version: { major: '1', minor: '3' }, domains: [] };
    const client = await within(PROBE_MS, `Port ${port}`, CDP({ ...place, target, protocol }));
    return new DebugPort(client, port, /\/(\d\S*) Chrome\/.* Electron\//.exec(about['User-Agent'])?.[1]);
  }

  send<Result = void>(method: string, params: object = {}, sessionId?: string): Promise<Result> {
    const send = this.client.send as (method: string, params: object, sessionId?: string) => Promise<Result>;
    return within(CALL_MS, method, send.call(this.client, method, params, sessionId));
  }

  async pages(): Promise<Page[]> {
    const { targetInfos } = await this.send<{ targetInfos: Page[] }>('Target.getTargets');
    return targetInfos.filter(({ type }) => type === 'page');
  }

  /** The IDE and its windows go on. */
  async close(): Promise<void> {
    await within(PROBE_MS, 'Closing', this.client.close()).catch(() => {});
  }
}
