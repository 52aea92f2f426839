import { getRequestListener } from '@hono/node-server';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { PAIRING_PREFIX } from '../core/dashboard';
import type { Disposable } from '../core/lifecycle';
import { Failure, messageOf } from '../core/notice';
import { Access } from './access';
import { createApp } from './app';
import { MAX_SOCKETS, Sockets } from './sockets';
import { TokenFile } from './token';
import type { ServedWindow } from './window';
import { WindowNote } from './window-note';

/** More windows than anyone has open. */
const PORTS_TRIED = 100;
const LAST_PORT = 65_535;
/** A connection that sends no request, or trickles one, gives its place up. */
const HEADERS_MS = 10_000;
const REQUEST_MS = 60_000;
/** As many again as there may be sockets, so that those cannot shut out requests. */
export const MAX_CONNECTIONS = MAX_SOCKETS * 2;

const SERVER_OPTIONS = {
  headersTimeout: HEADERS_MS,
  requestTimeout: REQUEST_MS,
  connectionsCheckingInterval: HEADERS_MS,
  // Java's client and `curl --http2` offer an upgrade to HTTP/2 with an ordinary request. Node heeds this from 22.21.
  shouldUpgradeCallback: ({ headers }: IncomingMessage) => headers.upgrade?.toLowerCase() === 'websocket',
};

export interface ApiOptions extends ServedWindow {
  /** Muster's data folder. */
  home: string;
  /** The folder of the bundled pages. */
  pages: string;
  /** The first port to try. 0 takes any. */
  port: number;
  /** Where the server can be reached other than on loopback. Call `refresh` when that changes. */
  addresses(): URL[];
}

export type ApiServer = Awaited<ReturnType<typeof startApi>>;

async function listen(server: Server, first: number): Promise<number> {
  if (!Number.isInteger(first) || first < 0 || first > LAST_PORT) {
    throw new Failure(`muster.api.port must be a whole number from 0 to ${LAST_PORT}.`);
  }
  const last = Math.min(LAST_PORT, first + PORTS_TRIED - 1);
  for (let port = first; port <= last; port++) {
    try {
      await once(server.listen(port, '127.0.0.1'), 'listening');
      return (server.address() as AddressInfo).port;
    } catch (error) {
      // Windows answers EACCES for a port that is reserved.
      if (!['EADDRINUSE', 'EACCES'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
    }
  }
  throw new Failure(`No port from ${first} to ${last} is free.`, { detail: 'Choose another in muster.api.port.' });
}

/** Serves one window on loopback, until disposed. */
export async function startApi(options: ApiOptions) {
  const { home, log, folders } = options;
  const tokens = new TokenFile(home);
  await tokens.secure();
  const access = new Access(tokens, options.addresses);
  const sockets = new Sockets(options, access);
  const owned: Disposable[] = [sockets];
  const app = createApp(options, access, options.pages, owned);
  const server = createServer(
    SERVER_OPTIONS,
    getRequestListener(app.fetch, {
      // Every extension shares these globals.
      overrideGlobalObjects: false,
      errorHandler: () => Response.json({ error: 'Host: Not a valid host and path.' }, { status: 400 }),
    }),
  );
  server.maxConnections = MAX_CONNECTIONS;
  server.on('upgrade', (request, connection, head) => void sockets.upgrade(request, connection, head));
  owned.push({ dispose: () => server.close().closeAllConnections() });
  const dispose = () => owned.splice(0).forEach((part) => part.dispose());

  try {
    const port = await listen(server, options.port);
    server.on('error', (error) => log.error(`The API's server failed: ${messageOf(error)}`));
    const note = new WindowNote(home, port);
    const unwatched = (error: unknown) => log.warn(`The API token cannot be watched: ${messageOf(error)}`);
    owned.push(
      note,
      tokens.watch(() => void sockets.recheck(), unwatched),
    );
    await note.write(folders());
    await note.sweep();
    return {
      port,
      dispose,
      /** Takes in a change to the window's folders, its addresses or the token. */
      async refresh(): Promise<void> {
        await Promise.all([sockets.recheck(), note.write(folders())]);
        if (owned.length === 0) note.dispose();
      },
      /** A link that signs one browser in, for the dashboard at `base`. Disposing of it voids it. */
      async link(base: URL): Promise<Disposable & { url: URL }> {
        const code = await access.newCode();
        return { url: new URL(`#${PAIRING_PREFIX}${code}`, base), dispose: () => void access.withdraw(code) };
      },
    };
  } catch (error) {
    dispose();
    throw error;
  }
}
