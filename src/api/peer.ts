import * as z from 'zod';
import type { WebSocket } from 'ws';
import type { FromServer, SocketCall } from '../core/dashboard';
import type { Disposable } from '../core/lifecycle';
import { messageOf } from '../core/notice';
import type { Recent } from './recent';
import { checked, jsonIn, quoted, Refusal } from './refusal';
import { socketMessage, type Parameters } from './schemas';

/** Seconds of the fastest stream. A reader further behind than this is better served by a snapshot. */
const BACKLOG_BYTES = 256 * 1024;
/** Messages that are being worked on, or whose answers have not left. A page has a handful. */
export const MAX_UNANSWERED = 128;
const POLICY_VIOLATION = 1008;
/** These change nothing and may have big answers, so they are simply run again. */
const READS = new Set(['page', 'item', 'messageText', 'find', 'screenshot', 'definitions']);

/** A snapshot at each `sync`, and then what changes. */
export interface Stream extends Disposable {
  sync(): void;
  pause(): void;
  resume(): void;
}

/** What one kind of socket serves. */
export interface Service {
  stream(post: (message: object) => void): Stream;
  parameters: Record<string, Parameters>;
  calls: object;
}

export type Outcome = { value?: unknown; error?: string };

/** One admitted socket: it gets a stream at its own pace, and makes calls. */
export class Peer {
  private readonly stream: Stream;
  private unanswered = 0;
  private visible = true;
  /** It has missed something, and gets a snapshot once it has read the rest. */
  private behind = false;

  constructor(
    private readonly socket: WebSocket,
    private readonly service: Service,
    private readonly outcomes: Recent<Promise<Outcome>>,
  ) {
    this.stream = service.stream((message) => this.post(message));
    socket.on('message', (data) => void this.receive(data as Buffer));
    socket.on('close', () => this.stream.dispose());
    this.sync();
  }

  private get isOpen(): boolean {
    return this.socket.readyState === this.socket.OPEN;
  }

  private get isBackedUp(): boolean {
    return this.socket.bufferedAmount > BACKLOG_BYTES;
  }

  private sync(): void {
    this.behind = this.isBackedUp;
    if (!this.behind) this.stream.sync();
    if (this.behind || !this.visible) this.stream.pause();
  }

  private post(message: object): void {
    if (!this.isBackedUp) return this.send(message);
    this.behind = true;
    this.stream.pause();
  }

  private send(message: object, left?: () => void): void {
    if (!this.isOpen) return;
    this.socket.send(JSON.stringify(message), () => {
      left?.();
      if (this.behind && this.isOpen && this.socket.bufferedAmount === 0) this.sync();
    });
  }

  private async receive(data: Buffer): Promise<void> {
    if (!this.isOpen) return;
    if (++this.unanswered > MAX_UNANSWERED) {
      return this.socket.close(POLICY_VIOLATION, `More than ${MAX_UNANSWERED} calls at once`);
    }
    const reply = await this.replyTo(data).catch((error): FromServer => ({ type: 'error', error: messageOf(error) }));
    if (reply) this.send(reply, () => this.unanswered--);
    else this.unanswered--;
  }

  private async replyTo(data: Buffer): Promise<FromServer | undefined> {
    const message = checked(socketMessage, jsonIn(data, 'message'), 'message');
    switch (message.type) {
      case 'auth':
        throw new Refusal(400, 'type: This socket is already signed in.');
      case 'ping':
        return { type: 'pong' };
      case 'sync':
        this.sync();
        return undefined;
      case 'visible':
        this.visible = message.visible;
        if (!this.visible) this.stream.pause();
        else if (!this.behind) this.stream.resume();
        return undefined;
      case 'call': {
        const outcome = await this.once(message);
        if (message.id !== undefined) return { type: 'result', id: message.id, ...outcome };
        return outcome.error === undefined ? undefined : { type: 'error', error: outcome.error };
      }
    }
  }

  private once(call: SocketCall): Promise<Outcome> {
    const key = READS.has(call.method) ? undefined : call.key;
    const known = key && this.outcomes.get(key);
    if (known) return known;
    const outcome = this.run(call).then(
      (value) => ({ value }),
      (error) => ({ error: messageOf(error) }),
    );
    if (key) this.outcomes.set(key, outcome);
    return outcome;
  }

  private async run({ method, args }: SocketCall): Promise<unknown> {
    const { parameters, calls } = this.service;
    const shape = Object.hasOwn(parameters, method) && parameters[method];
    if (!shape) throw new Refusal(400, `method: There is no ${quoted(method)} outside the editor.`);
    const names = Object.keys(shape);
    if (args.length > names.length) throw new Refusal(400, `args: ${method} takes (${names.join(', ')}).`);
    const given = checked(z.object(shape), Object.fromEntries(names.map((name, at) => [name, args[at]])), 'args');
    return (calls as Record<string, (...args: unknown[]) => unknown>)[method]!(...names.map((name) => given[name]));
  }
}
