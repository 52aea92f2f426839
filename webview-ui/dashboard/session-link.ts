import type { SocketCall } from '../../src/core/dashboard';
import type { Prompt } from '../../src/core/prompt';
import type { HostMessage, ViewMessage } from '../../src/core/protocol';
import type { ChatTransport } from '../chat/model/chat-model';
import type { KeptState } from '../chat/model/draft';
import type { ResultMessage } from '../shared/caller';
import { Channel } from './channel';
import { kept } from './kept';
import { showProblem } from './problem';

/** The chat's transport for one session. It stays open after its chat has gone until all that it holds is delivered. */
export class SessionLink implements ChatTransport {
  readonly channel: Channel<HostMessage>;
  readonly draft;
  private listener?: (message: HostMessage) => void;
  /** The calls whose answers the chat that is showing waits for. */
  private readonly awaited = new Set<number>();

  constructor(
    private readonly sessionId: string,
    private readonly hostName: string,
    private readonly closed: () => void,
  ) {
    this.draft = kept<KeptState>(sessionStorage, `draft ${sessionId}`);
    this.channel = new Channel(`ws/agents/${encodeURIComponent(sessionId)}`, {
      message: (message) => this.listener?.(message),
      settled: (call, result) => this.settled(call, result),
      ready: this.tellVisibility,
      gone: closed,
    });
  }

  post(message: ViewMessage): void {
    // Each new connection begins with a snapshot.
    if (message.type === 'sync') return this.channel.tell(message);
    if (message.id !== undefined) this.awaited.add(message.id);
    this.channel.call(message);
  }

  listen(listener: (message: HostMessage) => void): () => void {
    this.listener = listener;
    listener({ type: 'host', host: { name: this.hostName, editor: false } });
    document.addEventListener('visibilitychange', this.tellVisibility);
    this.tellVisibility();
    return () => {
      document.removeEventListener('visibilitychange', this.tellVisibility);
      this.listener = undefined;
      this.awaited.clear();
      this.tellVisibility();
      this.closeIfDone();
    };
  }

  /** A chat that nobody sees gets nothing, and does not count as read. */
  private readonly tellVisibility = () =>
    this.channel.tell({ type: 'visible', visible: this.listener !== undefined && !document.hidden });

  private settled(call: SocketCall, result: ResultMessage): void {
    if (this.awaited.delete(result.id)) return this.listener?.(result);
    // A draft that could not be saved is still in this browser.
    if (result.error !== undefined && call.method !== 'saveDraft') {
      showProblem(result.error);
      if (call.method === 'send') this.giveBack(call.args[0] as Prompt);
    }
    this.closeIfDone();
  }

  private giveBack(prompt: Prompt): void {
    if (this.listener) return this.listener({ type: 'compose', ...prompt });
    const text = [prompt.text, this.draft.getState()?.draft?.text].filter(Boolean).join('\n');
    this.draft.setState({ sessionId: this.sessionId, draft: { ...prompt, text } });
  }

  private closeIfDone(): void {
    if (this.listener || !this.channel.isIdle) return;
    this.channel.close();
    this.closed();
  }
}
