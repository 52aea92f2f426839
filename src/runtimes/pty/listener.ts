import { randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { isRecord } from '../../core/is-record';
import type { Disposable } from '../../core/lifecycle';

/** Holds the largest file that a tool reads or writes. A longer payload still counts as its event, with no detail. */
const MAX_PAYLOAD_BYTES = 16_000_000;

/** In a remote window VS Code offers to forward each new port, but package.json has it ignore these. */
export const QUIET_PORTS = { first: 23_810, last: 23_909 };
/** Each window takes one port, so this many are all taken only if something else holds the range. */
const PORT_TRIES = 8;

export type Payload = Record<string, unknown>;

export interface HookCall {
  /** The provider whose config ran the hook, which is another when one agent starts a second. */
  source: string;
  event: string;
  payload: Payload;
  /** Aborted if the agent stops waiting. */
  signal: AbortSignal;
}

/** The agent waits until this resolves, and is given the result. */
export type HookHandler = (call: HookCall) => Promise<object | void>;

async function payloadOf(request: IncomingMessage): Promise<Payload> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    if ((size += chunk.length) <= MAX_PAYLOAD_BYTES) chunks.push(chunk);
  }
  try {
    const value: unknown = JSON.parse(new TextDecoder().decode(Buffer.concat(chunks)));
    return isRecord(value) ? value : {};
  } catch {
    return {};
  }
}

/** Where hooks report: one loopback server for the window, open while it has terminals, and a token for each. */
export class HookListener {
  private readonly handlers = new Map<string, HookHandler>();
  private server?: Promise<Server>;

  constructor(private readonly onError: (error: unknown) => void) {}

  async add(handler: HookHandler): Promise<Disposable & { url: string }> {
    const token = randomBytes(24).toString('hex');
    this.handlers.set(token, handler);
    const dispose = () => void (this.handlers.delete(token) && this.handlers.size === 0 && this.close());
    try {
      const { port } = (await (this.server ??= this.listen())).address() as AddressInfo;
      return { url: `http://127.0.0.1:${port}/${token}`, dispose };
    } catch (error) {
      dispose();
      throw error;
    }
  }

  private close(): void {
    this.server?.then((server) => server.close().closeAllConnections()).catch(() => {});
    this.server = undefined;
  }

  private async listen(): Promise<Server> {
    const server = createServer((request, response) => {
      this.serve(request, response).catch((error: unknown) => {
        this.onError(error);
        response.end();
      });
    });
    const listenOn = (port: number) => once(server.listen(port, '127.0.0.1'), 'listening').then(() => server);
    for (let tries = 0; tries < PORT_TRIES; tries++) {
      if (await listenOn(randomInt(QUIET_PORTS.first, QUIET_PORTS.last + 1)).catch(() => false)) return server;
    }
    return listenOn(0);
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [, token = '', source = '', event = ''] = (request.url ?? '').split('/');
    const { host, origin } = request.headers;
    const handler = this.handlers.get(token);
    if (!handler || request.method !== 'POST' || origin || host !== `127.0.0.1:${request.socket.localPort}`) {
      return void response.writeHead(403, { connection: 'close' }).end();
    }
    const gone = new AbortController();
    response.on('close', () => response.writableEnded || gone.abort());
    const reply = await handler({ source, event, payload: await payloadOf(request), signal: gone.signal });
    response.end(reply && JSON.stringify(reply));
  }
}
