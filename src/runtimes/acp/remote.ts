import { once } from 'node:events';
import { connect } from 'node:net';
import { PassThrough } from 'node:stream';
import { WebSocket } from 'ws';
import { Failure, messageOf, RETRY } from '../../core/notice';
import { MAX_LINE_CHARS } from './lines';
import type { Transport } from './transport';

/** A host that drops packets would otherwise take minutes to fail. */
const CONNECT_TIMEOUT_MS = 10_000;
/** Makes the system notice a peer that vanished, as after sleep or a lost VPN. */
const KEEP_ALIVE_MS = 15_000;

type Wire = Pick<Transport, 'input' | 'send'> & {
  opened: Promise<unknown>;
  destroy(): void;
  whyLost?(): string | undefined;
};

function tcp({ hostname, port }: URL, signal: AbortSignal): Wire {
  const host = hostname.replace(/^\[|\]$/g, '');
  const socket = connect({ host, port: Number(port), noDelay: true }).setKeepAlive(true, KEEP_ALIVE_MS);
  return {
    input: socket.on('error', () => {}).setEncoding('utf8'),
    send: (line) => void socket.write(`${line}\n`),
    opened: once(socket, 'connect', { signal }),
    destroy: () => socket.destroy(),
  };
}

function webSocket(url: URL, signal: AbortSignal, headers?: Record<string, string>): Wire {
  const socket = new WebSocket(url, { headers, maxPayload: MAX_LINE_CHARS });
  const input = new PassThrough({ objectMode: true });
  let tooLong = false;
  socket
    .on('upgrade', (response) => response.socket.setKeepAlive(true, KEEP_ALIVE_MS))
    // A frame is one message, in which line breaks can only be JSON's white space.
    .on('message', (data) => input.write(`${String(data).replaceAll('\n', ' ')}\n`))
    .on('error', ({ code }: NodeJS.ErrnoException) => (tooLong ||= code === 'WS_ERR_UNSUPPORTED_MESSAGE_LENGTH'))
    .on('close', () => input.end());
  const opened = once(socket, 'open', { signal });
  const whyLost = () =>
    tooLong ? `It sent a message of more than ${MAX_LINE_CHARS.toLocaleString('en')} bytes.` : undefined;
  return { input, send: (line) => socket.send(line), opened, destroy: () => socket.terminate(), whyLost };
}

/** Connects to an agent that is already running, at a `tcp://`, `ws://` or `wss://` address. */
export async function connectRemote(name: string, address: string, headers?: Record<string, string>) {
  const url = URL.parse(address);
  if (!url || !(url.protocol === 'tcp:' ? url.port : /^wss?:$/.test(url.protocol))) {
    const detail = 'Its url must be tcp://host:port, or start with ws:// or wss://.';
    throw new Failure(`${name} has an address that Muster cannot use.`, { detail });
  }
  const signal = AbortSignal.timeout(CONNECT_TIMEOUT_MS);
  const { opened, destroy, whyLost, ...wire } =
    url.protocol === 'tcp:' ? tcp(url, signal) : webSocket(url, signal, headers);
  // Only the host is ever shown: the rest of an address can hold a token.
  await opened.catch((error: NodeJS.ErrnoException) => {
    destroy();
    throw new Failure(`${name} cannot be reached at ${url.host}.`, {
      detail: 'Check that it is running there.',
      output: signal.aborted ? `No answer within ${CONNECT_TIMEOUT_MS / 1000} s.` : messageOf(error) || error.code,
      actions: [RETRY],
    });
  });
  return {
    ...wire,
    lastWords: () => undefined,
    close: async () => destroy(),
    whyEnded: async () =>
      new Failure(`The connection to ${name} at ${url.host} was lost.`, { detail: whyLost?.(), actions: [RETRY] }),
  } satisfies Transport;
}
