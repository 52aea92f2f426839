// Calls the API as a script does.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { WebSocket } from 'ws';
import { until } from './until';

type Headers = Record<string, string | undefined>;
/** JSON from the wire, whose shape is for the test to check. */
type Json = any;

/** `home` is Muster's data folder. A header given as undefined is left out. */
export function apiClient(port: number, home: string) {
  const token = () => readFileSync(join(home, 'api-token'), 'utf8').trim();
  const headersWith = (extra: Headers) =>
    Object.fromEntries(Object.entries({ authorization: `Bearer ${token()}`, ...extra }).filter(([, value]) => value));

  /** Not `fetch`, which sets Host itself. A string or a buffer is sent as it is. */
  async function call(method: string, path: string, body?: unknown, headers: Headers = {}) {
    const sent = request({ host: '127.0.0.1', port, method, path, headers: headersWith(headers), agent: false });
    sent.end(typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body));
    const [response] = await once(sent, 'response');
    sent.on('error', () => {});
    const isJson = response.headers['content-type']?.includes('json');
    const answer: Json = isJson ? await json(response) : String(Buffer.concat(await response.toArray()));
    return { status: response.statusCode, headers: response.headers, body: answer };
  }

  /** Rejects with an error whose `status` is that of a refused handshake. */
  async function socket(path: string, headers: Headers = {}) {
    const ws = new WebSocket(`ws://127.0.0.1:${port}${path}`, { headers: headersWith(headers) });
    const messages: Json[] = [];
    ws.on('message', (data) => messages.push(JSON.parse(String(data))));
    const closed = new Promise<number>((resolve) => ws.on('close', resolve));
    await new Promise((resolve, reject) => {
      ws.on('open', resolve).on('error', reject);
      ws.on('unexpected-response', (_, { statusCode: status }) => {
        reject(Object.assign(new Error(`Refused with ${status}`), { status }));
        ws.terminate();
      });
    });
    const send = (message: unknown) => ws.send(JSON.stringify(message));
    const next = (what: string, matches: (message: Json) => unknown) => until(what, () => messages.find(matches));
    let lastId = 0;
    function ask(method: string, args: unknown[] = [], key?: string) {
      const id = ++lastId;
      send({ type: 'call', id, method, args, key });
      return next(`the answer to ${method}`, (message) => message.type === 'result' && message.id === id);
    }
    return { ws, messages, closed, send, next, ask };
  }

  const origin = `http://127.0.0.1:${port}`;
  return {
    origin,
    token,
    call,
    socket,
    get: (path: string) => call('GET', path),
    post: (path: string, body?: unknown) => call('POST', path, body),
    /** A socket as a page opens it: with an origin, and with no token. */
    pageSocket: (path: string, headers: Headers = {}) => socket(path, { origin, authorization: undefined, ...headers }),
  };
}
