import { closeCode, type FromServer, type ToServer } from '../../src/core/dashboard';

/** Quick for a blip, and light on the battery while the laptop sleeps. */
const RETRY_MS = [200, 500, 1000, 2000, 5000];
/** A connection that died with the network never closes, so a quiet one is asked whether it is there. */
const QUIET_MS = 20_000;
const ANSWER_MS = 10_000;
/** Connecting again would not help after these. */
const FINAL_STATUSES = [401, 403, 404];

export interface SocketEvents<In> {
  credential(): string;
  ready(instance: string): void;
  message(message: In): void;
  lost(): void;
  /** For good, with the HTTP status that says why. */
  refused(status: number): void;
}

/** A signed-in socket that replaces itself until it is closed or refused. */
export class ReconnectingSocket<In extends { type: string }> {
  private socket?: WebSocket;
  private failures = 0;
  private timer?: ReturnType<typeof setTimeout>;
  private readonly closed = new AbortController();

  constructor(
    private readonly path: string,
    private readonly events: SocketEvents<In>,
  ) {
    const { signal } = this.closed;
    const wake = () => (this.socket ? this.probe() : this.connect());
    addEventListener('online', wake, { signal });
    document.addEventListener('visibilitychange', () => document.hidden || wake(), { signal });
    this.connect();
  }

  send(message: ToServer): void {
    this.socket?.send(JSON.stringify(message));
  }

  close(): void {
    this.closed.abort();
    this.letGo();
  }

  private after(ms: number, step: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(step, ms);
  }

  private connect(): void {
    const url = new URL(this.path, location.href);
    url.protocol = url.protocol.replace('http', 'ws');
    const socket = (this.socket = new WebSocket(url));
    this.after(ANSWER_MS, () => this.retry());
    socket.onopen = () => this.send({ type: 'auth', credential: this.events.credential() });
    socket.onmessage = ({ data }: MessageEvent<string>) => {
      const message = JSON.parse(data) as FromServer;
      this.failures = 0;
      this.after(QUIET_MS, () => this.probe());
      if (message.type === 'ready') this.events.ready(message.instance);
      else if (message.type !== 'pong') this.events.message(message as unknown as In);
    };
    socket.onclose = ({ code }) => {
      const status = FINAL_STATUSES.find((final) => closeCode(final) === code);
      if (!status) return this.retry();
      this.close();
      this.events.refused(status);
    };
  }

  private probe(): void {
    const { socket } = this;
    if (socket?.readyState !== WebSocket.OPEN) return;
    const unsent = socket.bufferedAmount;
    this.send({ type: 'ping' });
    // Behind a big upload the question waits its turn, which is fine for as long as the upload moves.
    this.after(ANSWER_MS, () => (socket.bufferedAmount < unsent ? this.probe() : this.retry()));
  }

  private retry(): void {
    this.letGo();
    this.after(RETRY_MS[Math.min(this.failures++, RETRY_MS.length - 1)]!, () => this.connect());
    this.events.lost();
  }

  private letGo(): void {
    clearTimeout(this.timer);
    if (!this.socket) return;
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    this.socket = undefined;
  }
}
