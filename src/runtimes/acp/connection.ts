// The only file that loads the SDK, which it does while the agent is starting.
import { client, RequestError, type AnyMessage, type SessionNotification } from '@agentclientprotocol/sdk/unstable';
import { stripVTControlCharacters } from 'node:util';
import { messageOf } from '../../core/notice';
import type { Redactor } from '../../core/redactor';
import { CODES, RpcError } from './errors';
import { LineSplitter, MAX_LINE_CHARS } from './lines';
import { withoutCredentials } from './redact';
import type { Transport } from './transport';

export interface Peer {
  /** Unchecked, and called in wire order with everything else. */
  onUpdate(notification: SessionNotification): void;
  onNotification(method: string, params: unknown): void;
  onRequest(method: string, params: unknown, signal: AbortSignal): Promise<unknown>;
  /** A line was too long to read. */
  onDropped?(): void;
  warn(text: string): void;
  tracing(): boolean;
  trace(text: string): void;
  redactor: Redactor;
}

export interface Connection {
  /** Rejects with an `RpcError` if the agent answers so. Aborting withdraws the request, which is still answered. */
  request(method: string, params: unknown, signal?: AbortSignal): Promise<unknown>;
  notify(method: string, params: unknown): void;
  signal: AbortSignal;
  close(): void;
}

/** The SDK checks these against the schema. It would refuse others whole for one value that it does not know. */
const CHECKED_REQUESTS = [
  'fs/read_text_file',
  'fs/write_text_file',
  'terminal/create',
  'terminal/output',
  'terminal/wait_for_exit',
  'terminal/kill',
  'terminal/release',
] as const;

type Message = { jsonrpc?: unknown; method?: unknown; params?: SessionNotification };

function parse(line: string): Message | undefined {
  try {
    // A byte-order mark, or a terminal's title sequence, can lead an otherwise good line.
    const message = JSON.parse(line[0] === '{' ? line : stripVTControlCharacters(line).trim()) as Message | null;
    return message?.jsonrpc === '2.0' && ('method' in message || 'id' in message) ? message : undefined;
  } catch {
    return undefined;
  }
}

/** The text block of a chunk that says nothing else, so that the next one can be joined to it. */
function plainChunk({ update }: SessionNotification) {
  if (update.sessionUpdate !== 'agent_message_chunk' && update.sessionUpdate !== 'agent_thought_chunk') return;
  const { content, _meta } = update;
  return !_meta && content?.type === 'text' && typeof content.text === 'string' ? { update, content } : undefined;
}

function joinChunks(first: SessionNotification, next: SessionNotification): boolean {
  const [a, b] = [plainChunk(first), plainChunk(next)];
  if (!a || !b || first.sessionId !== next.sessionId) return false;
  if (a.update.sessionUpdate !== b.update.sessionUpdate || a.update.messageId !== b.update.messageId) return false;
  a.content.text += b.content.text;
  return true;
}

/**
 * Yields what the SDK is to handle, and delivers updates itself, which is many times faster. Since it goes on only
 * when the SDK asks for more, an update cannot overtake an answer. Chunks that arrived together go as one.
 */
async function* readMessages(transport: Transport, peer: Peer): AsyncGenerator<AnyMessage> {
  const splitter = new LineSplitter(() => {
    peer.warn(`Dropped a line of more than ${MAX_LINE_CHARS} characters.`);
    peer.onDropped?.();
  });
  let held: SessionNotification | undefined;
  const deliver = () => {
    if (held) peer.onUpdate(held);
    held = undefined;
  };
  function* sort(lines: string[]) {
    const tracing = peer.tracing();
    for (const line of lines) {
      const shown = peer.redactor.hide(line);
      const message = parse(shown);
      if (!message) {
        if (line.trim()) peer.warn(`Not ACP: ${shown}`);
        continue;
      }
      if (tracing) peer.trace(`← ${shown}`);
      if (message.method !== 'session/update') {
        deliver();
        // What the agent writes or runs must stay as it is, key and all.
        const exact = shown !== line && CHECKED_REQUESTS.some((method) => method === message.method);
        yield (exact ? parse(line) : message) as AnyMessage;
      } else if (message.params?.update && !(held && joinChunks(held, message.params))) {
        deliver();
        held = message.params;
      }
    }
    deliver();
  }
  for await (const chunk of transport.input) yield* sort(splitter.push(chunk));
  yield* sort(splitter.end());
}

export function connect(transport: Transport, peer: Peer): Connection {
  const messages = readMessages(transport, peer);
  const readable = new ReadableStream<AnyMessage>(
    {
      async pull(sdk) {
        const next = await messages.next();
        if (next.done) sdk.close();
        else sdk.enqueue(next.value);
      },
    },
    { highWaterMark: 0 },
  );
  const writable = new WritableStream<AnyMessage>({
    write(message) {
      if (peer.tracing()) peer.trace(`→ ${withoutCredentials(message)}`);
      transport.send(JSON.stringify(message));
    },
  });

  const handle = ({ method, params, signal }: { method: string; params: unknown; signal: AbortSignal }) =>
    peer.onRequest(method, params, signal).catch((error: unknown) => {
      throw new RequestError(error instanceof RpcError ? error.code : CODES.internal, messageOf(error));
    }) as Promise<never>;
  const app = client({ name: 'muster' })
    .onNotification('*', ({ method, params }) => peer.onNotification(method, params))
    .onRequest('*', handle);
  for (const method of CHECKED_REQUESTS) app.onRequest(method, handle);
  const link = app.connect({ readable, writable });

  return {
    signal: link.signal,
    close: () => link.close(),
    notify: (method, params) => void link.agent.notify(method, params).catch(() => {}),
    request: (method, params, cancellationSignal) =>
      link.agent.request(method, params, { cancellationSignal }).catch((error: unknown) => {
        throw error instanceof RequestError ? new RpcError(error.code, error.message, error.data) : error;
      }),
  };
}
