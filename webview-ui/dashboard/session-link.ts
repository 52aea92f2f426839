import type { SocketCall } from '../../src/core/dashboard';
import type { Prompt } from '../../src/core/prompt';
import type { HostMessage, ViewMessage } from '../../src/core/protocol';
import { Backup } from '../chat/model/backup';
import type { ChatTransport } from '../chat/model/chat-model';
import type { ResultMessage } from '../shared/caller';
import { Channel } from './channel';
import { showProblem } from './problem';

type Listener = (message: HostMessage) => void;

/** The chat's transport for one session. It stays open after its chat has gone until all that it holds is delivered. */
export class SessionLink implements ChatTransport {
  readonly channel: Channel<HostMessage>;
  private listener?: Listener;
  /** Who waits for each answer. A chat that has gone still has its backup to put right. */
  private readonly callers = new Map<number, Listener>();
  /** At its first snapshot a chat takes back every prompt that has not arrived, so those on their way go first. */
  private delivering = false;

  constructor(
    private readonly sessionId: string,
    private readonly hostName: string,
    private readonly closed: () => void,
  ) {
    this.channel = new Channel(`ws/agents/${encodeURIComponent(sessionId)}`, {
      message: (message) => this.delivering || this.listener?.(message),
      settled: (call, result) => this.settled(call, result),
      ready: this.tellVisibility,
      gone: closed,
    });
  }

  post(message: ViewMessage): void {
    // Each new connection begins with a snapshot.
    if (message.type === 'sync') return this.channel.tell(message);
    if (message.id !== undefined && this.listener) this.callers.set(message.id, this.listener);
    this.channel.call(message);
  }

  listen(listener: Listener): () => void {
    this.listener = listener;
    this.delivering = this.channel.unsentPrompts.peek() > 0;
    listener({ type: 'host', host: { name: this.hostName, editor: false } });
    document.addEventListener('visibilitychange', this.tellVisibility);
    this.tellVisibility();
    return () => {
      document.removeEventListener('visibilitychange', this.tellVisibility);
      this.listener = undefined;
      this.tellVisibility();
      this.closeIfDone();
    };
  }

  /** A chat that nobody sees gets nothing, and does not count as read. */
  private readonly tellVisibility = () =>
    this.channel.tell({ type: 'visible', visible: this.listener !== undefined && !document.hidden });

  private settled({ method, args }: SocketCall, result: ResultMessage): void {
    const caller = this.callers.get(result.id);
    this.callers.delete(result.id);
    caller?.(result);
    if (result.error === undefined) {
      if (method === 'send' && !caller) this.confirm(args[0] as Prompt);
    } else if ((!caller || caller !== this.listener) && method !== 'saveDraft') {
      showProblem(result.error);
    }
    if (this.delivering && this.channel.unsentPrompts.peek() === 0) {
      this.delivering = false;
      this.channel.tell({ type: 'sync' });
    }
    this.closeIfDone();
  }

  /** For a prompt from before a reload, which the chat's backup still has as unconfirmed. */
  private confirm({ text }: Prompt): void {
    const backup = new Backup();
    const { sending } = backup.of(this.sessionId);
    backup.update(this.sessionId, { sending: sending?.filter(({ prompt }) => prompt.text !== text) });
  }

  private closeIfDone(): void {
    if (this.listener || !this.channel.isIdle) return;
    this.channel.close();
    this.closed();
  }
}
