import { signal } from '@preact/signals';
import type { FromServer, SocketCall, ToServer } from '../../src/core/dashboard';
import type { ResultMessage } from '../shared/caller';
import { kept } from './kept';
import { ReconnectingSocket } from './reconnecting-socket';
import { credential, signOut } from './sign-in';

/** Well within what the server takes at once. */
const CALLS_AT_ONCE = 32;
/** Doing one of these twice would show. */
const NOT_TWICE = ['send', 'create', 'runAction'];
/** These mean "now": much later they would hit another turn. */
const NOT_LATE = ['stop', 'stopTool', 'runAction'];
const LATE_MS = 60_000;

interface Pending {
  call: SocketCall & { id: number };
  at: number;
  /** The server to which it was last written. */
  instance?: string;
}

export interface ChannelEvents<In> {
  message(message: In): void;
  settled(call: SocketCall, result: ResultMessage): void;
  ready?(): void;
  /** The session has been closed. */
  gone?(): void;
}

const randomId = (): number => Math.floor(Math.random() * Number.MAX_SAFE_INTEGER);

/** Calls over a socket that comes and goes. Each is kept until it is answered, and runs once however often it is sent. */
export class Channel<In extends { type: string }> {
  readonly state = signal<'connecting' | 'open' | 'lost'>('connecting');
  /** Prompts that the server has not confirmed. They outlive a reload of the page. */
  readonly unsentPrompts = signal(0);
  private readonly stored;
  private readonly socket: ReconnectingSocket<In | FromServer>;
  private pending: Pending[];
  private readonly written = new Set<Pending>();
  private instance?: string;
  private gone = false;

  constructor(
    path: string,
    private readonly events: ChannelEvents<In>,
  ) {
    this.stored = kept<Pending[]>(sessionStorage, `unsent ${path}`);
    this.pending = this.stored.getState() ?? [];
    this.unsentPrompts.value = this.pending.length;
    this.socket = new ReconnectingSocket(path, {
      credential: () => credential.peek() ?? '',
      ready: (instance) => this.resume(instance),
      message: (message) =>
        message.type === 'result' ? this.settle(message as ResultMessage) : events.message(message as In),
      lost: () => (this.state.value = 'lost'),
      refused: (status) => this.refused(status),
    });
  }

  get isIdle(): boolean {
    return this.pending.length === 0;
  }

  /** For what is of no use later: it is dropped while there is no connection. */
  tell(message: ToServer): void {
    if (this.state.peek() === 'open') this.socket.send(message);
  }

  call({ id = randomId(), ...call }: SocketCall): void {
    if (call.method === 'saveDraft') this.pending = this.pending.filter((old) => old.call.method !== 'saveDraft');
    const pending = { call: { ...call, id, key: `${randomId()}-${randomId()}` }, at: Date.now() };
    this.pending.push(pending);
    this.keep(pending);
    if (this.gone) this.fail(pending, 'This session has been closed.');
    else this.write();
  }

  close(): void {
    this.socket.close();
  }

  private resume(instance: string): void {
    this.instance = instance;
    this.written.clear();
    for (const pending of [...this.pending]) {
      const { method } = pending.call;
      if (NOT_TWICE.includes(method) && (pending.instance ?? instance) !== instance) {
        this.fail(pending, 'VS Code restarted before it confirmed this. See whether it arrived before you try again.');
      } else if (NOT_LATE.includes(method) && Date.now() - pending.at > LATE_MS) {
        this.fail(pending, 'The connection was down for too long, so what you pressed was not sent again.');
      }
    }
    this.state.value = 'open';
    this.write();
    this.events.ready?.();
  }

  private refused(status: number): void {
    this.state.value = 'lost';
    if (status !== 404) return signOut('VS Code has signed this browser out.');
    this.gone = true;
    for (const pending of [...this.pending]) this.fail(pending, 'This session has been closed.');
    this.events.gone?.();
  }

  private write(): void {
    if (this.state.peek() !== 'open') return;
    for (const pending of this.pending.slice(0, CALLS_AT_ONCE)) {
      if (this.written.has(pending)) continue;
      this.written.add(pending);
      pending.instance = this.instance;
      this.keep(pending);
      this.socket.send(pending.call);
    }
  }

  private fail({ call }: Pending, error: string): void {
    this.settle({ type: 'result', id: call.id, error });
  }

  private settle(result: ResultMessage): void {
    const pending = this.pending.find(({ call }) => call.id === result.id);
    if (!pending) return;
    this.pending = this.pending.filter((other) => other !== pending);
    this.written.delete(pending);
    this.keep(pending);
    this.write();
    this.events.settled(pending.call, result);
  }

  private keep(changed: Pending): void {
    if (changed.call.method !== 'send') return;
    const prompts = this.pending.filter(({ call }) => call.method === 'send');
    this.unsentPrompts.value = prompts.length;
    this.stored.setState(prompts.length > 0 ? prompts : undefined);
  }
}
