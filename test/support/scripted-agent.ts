// An ACP agent that a test steers step by step. Muster starts a real process; what it says is decided here.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { WebSocketServer } from 'ws';
import { tempFolder } from './temp';
import { until } from './until';

export const ALLOW_OR_REJECT = [
  { optionId: 'allow', name: 'Allow', kind: 'allow_once' },
  { optionId: 'always', name: 'Always Allow', kind: 'allow_always' },
  { optionId: 'reject', name: 'Reject', kind: 'reject_once' },
];

/** Returns the result, or throws `{ code, message, data }`. */
export type Handler = (params: any, peer: Peer, id: number) => unknown;

export interface Script {
  /** `agentCapabilities`. */
  capabilities?: object;
  /** More for the answer to `initialize`, such as `authMethods` and `_meta`. */
  hello?: object;
  /** More for the answers that open a session, such as `modes` and `configOptions`. */
  session?: object;
  /** Handlers by method, in place of the usual ones. It may be changed at any time. */
  on?: Record<string, Handler>;
  /** Plays every turn, which then ends by itself. Without it, turns wait for `nextTurn`. */
  play?(turn: Turn): unknown;
}

interface Wire {
  write(data: string | Buffer, stream: 'stdout' | 'stderr'): void;
  exit(code: number): void;
}

/** One process of the agent, or one connection to it. */
export class Peer {
  pid = 0;
  args: string[] = [];
  cwd = '';
  env: Record<string, string> = {};
  alive = true;
  private readonly waiting = new Map<string, { resolve(value: any): void; reject(error: unknown): void }>();

  constructor(private readonly wire: Wire) {}

  /** Raw output, for junk and for split text. */
  write = (data: string | Buffer) => this.wire.write(data, 'stdout');
  stderr = (text: string) => this.wire.write(text, 'stderr');
  /** Ends the process, or drops the connection. */
  exit = (code = 0) => this.wire.exit(code);
  send = (message: object) => this.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  notify = (method: string, params: object) => this.send({ method, params });
  update = (sessionId: string, update: object) => this.notify('session/update', { sessionId, update });

  /** Rejects with the JSON-RPC error. */
  request(method: string, params: object, id: string = randomUUID()): Promise<any> {
    const answer = new Promise((resolve, reject) => this.waiting.set(id, { resolve, reject }));
    this.send({ id, method, params });
    return answer;
  }

  settle({ id, result, error }: any): void {
    if (error) this.waiting.get(id)?.reject(error);
    else this.waiting.get(id)?.resolve(result);
  }
}

/** One prompt. Its methods also work after `end`. */
export class Turn {
  readonly sessionId: string;
  readonly prompt: any[];
  readonly text: string;
  /** Resolves on `session/cancel`, which does not end the turn by itself. */
  readonly cancelled: Promise<void>;
  readonly answer: Promise<object>;
  onCancel!: () => void;
  end!: (stopReason?: string) => void;
  fail!: (code: number, message: string, data?: unknown) => void;

  constructor(
    readonly peer: Peer,
    params: any,
  ) {
    ({ sessionId: this.sessionId, prompt: this.prompt } = params);
    this.text = this.prompt.flatMap((block) => block.text ?? []).join('\n');
    this.cancelled = new Promise((resolve) => (this.onCancel = resolve));
    this.answer = new Promise((resolve, reject) => {
      this.end = (stopReason = 'end_turn') => resolve({ stopReason });
      this.fail = (code, message, data) => reject({ code, message, data });
    });
  }

  update = (update: object) => this.peer.update(this.sessionId, update);
  say = (text: string) => this.update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
  think = (text: string) => this.update({ sessionUpdate: 'agent_thought_chunk', content: { type: 'text', text } });
  tool = (toolCallId: string, call: object = {}) =>
    this.update({ sessionUpdate: 'tool_call', toolCallId, title: toolCallId, ...call });
  toolUpdate = (toolCallId: string, call: object) =>
    this.update({ sessionUpdate: 'tool_call_update', toolCallId, ...call });
  request = (method: string, params: object, id?: string) =>
    this.peer.request(method, { sessionId: this.sessionId, ...params }, id);

  /** Asks for permission. Resolves to the chosen option's id, or to `cancelled`. */
  async ask(toolCallId: string, call: object = {}, options: object[] = ALLOW_OR_REJECT): Promise<string> {
    const { outcome } = await this.request('session/request_permission', {
      toolCall: { toolCallId, ...call },
      options,
    });
    return outcome.optionId ?? outcome.outcome;
  }
}

export type ScriptedAgent = Awaited<ReturnType<typeof scriptedAgent>>;

export async function scriptedAgent(script: Script = {}) {
  const on = (script.on ??= {});
  const peers: Peer[] = [];
  const messages: any[] = [];
  const turns: Turn[] = [];
  const closers: (() => unknown)[] = [];
  let taken = 0;

  const usual: Record<string, Handler> = {
    initialize: () => ({ protocolVersion: 1, agentCapabilities: script.capabilities ?? {}, ...script.hello }),
    'session/new': () => ({ sessionId: randomUUID(), ...script.session }),
    'session/fork': () => ({ sessionId: randomUUID(), ...script.session }),
    'session/load': () => ({ ...script.session }),
    'session/resume': () => ({ ...script.session }),
    'session/cancel': ({ sessionId }) => turns.findLast((turn) => turn.sessionId === sessionId)?.onCancel(),
    'session/prompt': (params, peer) => {
      const turn = new Turn(peer, params);
      turns.push(turn);
      if (script.play) void Promise.resolve(script.play(turn)).then(() => turn.end());
      return turn.answer;
    },
  };

  async function receive(peer: Peer, line: string): Promise<void> {
    const message = JSON.parse(line);
    const { id, method, params } = message;
    messages.push(message);
    if (!method) return peer.settle(message);
    try {
      const result = (await (on[method] ?? usual[method])?.(params, peer, id)) ?? {};
      if (id !== undefined) peer.send({ id, result });
    } catch (error: any) {
      peer.send({ id, error: { code: error.code ?? -32603, message: error.message, data: error.data } });
    }
  }

  function serve(socket: Socket, wire: Wire, introduced: boolean): void {
    const peer = new Peer(wire);
    closers.push(() => socket.destroy());
    socket.on('error', () => {}).on('close', () => (peer.alive = false));
    if (introduced) peers.push(peer);
    createInterface({ input: socket })
      .on('error', () => {})
      .on('line', (line) => {
        if (introduced) return void receive(peer, line);
        peers.push(Object.assign(peer, JSON.parse(line)));
        introduced = true;
      });
  }

  const address = process.platform === 'win32' ? `\\\\.\\pipe\\${randomUUID()}` : join(tempFolder(), 'agent');
  const relays = createServer((socket) => {
    const order = (what: object) => void socket.write(`${JSON.stringify(what)}\n`);
    const write: Wire['write'] = (data, stream) => order({ stream, base64: Buffer.from(data).toString('base64') });
    serve(socket, { write, exit: (exit) => order({ exit }) }, false);
  });
  await once(relays.listen(address), 'listening');
  closers.push(() => relays.close());

  /** The parameters of every call of a method so far. */
  const received = (method: string): any[] => messages.filter((m) => m.method === method).map(({ params }) => params);

  return {
    /** An entry for `muster.agents`. */
    entry: {
      name: 'Scripted',
      command: process.execPath,
      args: [join(__dirname, 'scripted-agent-relay.mjs'), address],
    },
    script,
    on,
    peers,
    /** All that Muster has sent, answers too. */
    messages,
    received,

    /** Waits for the `count`th call of a method, and gives its parameters. */
    waitFor: (method: string, count = 1) => until(`call ${count} of ${method}`, () => received(method)[count - 1]),

    /** Waits for the next prompt that no earlier call has given. */
    nextTurn(): Promise<Turn> {
      const index = taken++;
      return until(`prompt ${index + 1}`, () => turns[index]);
    },

    /** Serves the same script on a loopback port, and gives its URL. */
    async listen(protocol: 'tcp' | 'ws'): Promise<string> {
      const server =
        protocol === 'tcp'
          ? createServer((socket) =>
              serve(socket, { write: (data) => socket.write(data), exit: () => socket.end() }, true),
            ).listen(0, '127.0.0.1')
          : new WebSocketServer({ host: '127.0.0.1', port: 0 }).on('connection', (socket, { headers }) => {
              const peer = new Peer({ write: (data) => socket.send(String(data)), exit: () => socket.close() });
              peers.push(Object.assign(peer, { env: headers }));
              closers.push(() => socket.terminate());
              socket.on('message', (data) => void receive(peer, String(data))).on('close', () => (peer.alive = false));
            });
      await once(server, 'listening');
      closers.push(() => server.close());
      return `${protocol}://127.0.0.1:${(server.address() as AddressInfo).port}`;
    },

    stop: () => closers.forEach((close) => close()),
  };
}
