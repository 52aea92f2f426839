import { randomUUID } from 'node:crypto';
import { STATUS_CODES, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer, type WebSocket } from 'ws';
import { closeCode, type FromServer } from '../core/dashboard';
import type { Disposable } from '../core/lifecycle';
import { messageOf } from '../core/notice';
import type { Access } from './access';
import { chatService } from './chat-service';
import { overviewService } from './overview-service';
import { Peer, type Outcome, type Service } from './peer';
import { Recent } from './recent';
import { checked, jsonIn, Refusal } from './refusal';
import { socketMessage } from './schemas';
import { tabOf } from './tabs';
import type { ServedWindow } from './window';

/** Dozens of scripts and pages, each with several sessions. */
export const MAX_SOCKETS = 128;
/** The largest prompt with its attachments. */
const MAX_MESSAGE_BYTES = 32 * 2 ** 20;
/** A page sends its credential at once, and nothing else until it is let in. */
export const SIGN_IN_MS = 5000;
const SIGN_IN_BYTES = 8192;
/** A phone that has left the network never says so. One that misses a whole interval is dropped. */
export const HEARTBEAT_MS = 60_000;
/** A reader that does not take its closing frame is cut off. */
const CLOSE_MS = 1000;
/** Far more calls than can be made while one connection is being replaced. */
const REMEMBERED_CALLS = 2000;

const ROUTE = /^\/ws\/agents(?:\/([^/?]+))?\/?(?:\?|$)/;

interface Guest {
  headers: IncomingHttpHeaders;
  sessionId?: string;
  /** A page's. A script has the token in its headers. */
  credential?: string;
  answeredPing: boolean;
}

const statusOf = (error: unknown): number => (error instanceof Refusal ? error.status : 500);

function refuseUpgrade(connection: Duplex, error: unknown): void {
  const status = statusOf(error);
  const body = JSON.stringify({ error: messageOf(error) });
  const head = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
    'Connection: close',
    'Content-Type: application/json',
    `Content-Length: ${Buffer.byteLength(body)}`,
  ];
  connection.end(`${head.join('\r\n')}\r\n\r\n${body}`, () => connection.destroy());
}

function dismiss(socket: WebSocket, status: number): void {
  socket.close(closeCode(status), STATUS_CODES[status]);
  const timer = setTimeout(() => socket.terminate(), CLOSE_MS).unref();
  socket.once('close', () => clearTimeout(timer));
}

/** A page cannot set headers, so its first message says who it is. */
function credentialFrom(socket: WebSocket, connection: Duplex): Promise<string> {
  return new Promise((resolve, reject) => {
    let bytes = 0;
    const count = (chunk: Buffer) => (bytes += chunk.length) > SIGN_IN_BYTES && socket.terminate();
    const refuse = () => {
      clearTimeout(timer);
      reject(new Refusal(401, 'The first message must hold a credential.'));
    };
    // Not 401, which would sign out a phone that is merely slow.
    const timer = setTimeout(() => reject(new Refusal(408, 'No credential came.')), SIGN_IN_MS);
    connection.on('data', count);
    socket.once('close', refuse).once('message', (data) => {
      try {
        const message = checked(socketMessage, jsonIn(data as Buffer, 'message'), 'message');
        if (message.type !== 'auth') return refuse();
        clearTimeout(timer);
        resolve(message.credential);
      } catch {
        refuse();
      }
    });
    socket.once('admitted', () => connection.off('data', count));
  });
}

/** Lets sockets in, and puts them out when their right to be here ends. */
export class Sockets {
  private readonly server = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });
  private readonly guests = new Map<WebSocket, Guest>();
  private readonly outcomes = new Recent<Promise<Outcome>>(REMEMBERED_CALLS);
  private readonly instance = randomUUID();
  private readonly removals: Disposable;
  private heartbeat?: NodeJS.Timeout;

  constructor(
    private readonly window: ServedWindow,
    private readonly access: Access,
  ) {
    this.removals = window.sessions.onRemoved(({ id }) => {
      for (const [socket, { sessionId }] of this.guests) if (sessionId === id) dismiss(socket, 404);
    });
  }

  async upgrade(request: IncomingMessage, connection: Duplex, head: Buffer): Promise<void> {
    connection.on('error', () => connection.destroy());
    try {
      const { headers } = request;
      this.access.checkSource(headers);
      const route = ROUTE.exec(request.url ?? '');
      // A tunnel's own sign-in may put another kind of Authorization on a page's requests.
      const isPage = headers.origin !== undefined && !/^Bearer\b/i.test(headers.authorization ?? '');
      if (!isPage) await this.access.checkBearer(headers);
      if (!route) throw new Refusal(404, 'path: The sockets are /ws/agents and /ws/agents/:id.');
      const guest: Guest = { headers, sessionId: route[1], answeredPing: true };
      const service = isPage ? undefined : await this.serviceFor(guest);
      if (this.server.clients.size >= MAX_SOCKETS) throw new Refusal(503, `At most ${MAX_SOCKETS} sockets at once.`);
      this.server.handleUpgrade(request, connection, head, (socket) => {
        // ws closes the socket itself, and an error with no listener would be thrown.
        socket.on('error', () => {});
        if (service) this.admit(socket, guest, service);
        else this.signIn(socket, connection, guest).catch((error) => dismiss(socket, statusOf(error)));
      });
    } catch (error) {
      refuseUpgrade(connection, error);
    }
  }

  /** Puts out whoever would no longer be let in. */
  async recheck(): Promise<void> {
    await Promise.all([...this.guests].map(([socket, guest]) => this.recheckOne(socket, guest)));
  }

  dispose(): void {
    this.removals.dispose();
    this.server.close();
    for (const socket of this.server.clients) socket.terminate();
  }

  private async recheckOne(socket: WebSocket, { headers, credential }: Guest): Promise<void> {
    try {
      this.access.checkSource(headers);
      await (credential ? this.access.checkCredential(credential) : this.access.checkBearer(headers));
    } catch (error) {
      dismiss(socket, statusOf(error));
    }
  }

  private async serviceFor({ sessionId, credential }: Guest): Promise<Service> {
    if (!sessionId) return overviewService(this.window);
    return chatService(this.window, await tabOf(this.window, sessionId), credential ? 'page' : 'script');
  }

  private async signIn(socket: WebSocket, connection: Duplex, guest: Guest): Promise<void> {
    guest.credential = await credentialFrom(socket, connection);
    await this.access.checkCredential(guest.credential);
    const service = await this.serviceFor(guest);
    if (socket.readyState !== socket.OPEN) return;
    socket.emit('admitted');
    socket.send(JSON.stringify({ type: 'ready', instance: this.instance } satisfies FromServer));
    this.admit(socket, guest, service);
  }

  private admit(socket: WebSocket, guest: Guest, service: Service): void {
    this.guests.set(socket, guest);
    this.heartbeat ??= setInterval(() => this.beat(), HEARTBEAT_MS);
    socket.on('pong', () => (guest.answeredPing = true));
    socket.on('close', () => {
      this.guests.delete(socket);
      if (this.guests.size > 0) return;
      clearInterval(this.heartbeat);
      this.heartbeat = undefined;
    });
    new Peer(socket, service, this.outcomes);
    // The token may have been replaced while it was on its way in.
    void this.recheckOne(socket, guest);
  }

  private beat(): void {
    for (const [socket, guest] of this.guests) {
      if (guest.answeredPing) socket.ping();
      else socket.terminate();
      guest.answeredPing = false;
    }
    // Credentials expire, and a network file system reports no change made by another machine.
    void this.recheck();
  }
}
