import { batch, computed, signal } from '@preact/signals';
import type { OverviewCalls, OverviewMessage } from '../../src/core/dashboard';
import type { SessionState } from '../../src/core/state';
import { Caller } from '../shared/caller';
import { Channel } from './channel';
import { SessionLink } from './session-link';

/** The page's copy of one window: its sessions and what they wait for. */
export class Overview {
  /** Undefined until the server has answered once. */
  readonly window = signal<{ host: string; folders: string[] }>();
  /** Oldest first. */
  readonly sessions = signal<SessionState[]>([]);
  readonly requestCount = computed(() => this.sessions.value.reduce((sum, { requests }) => sum + requests.length, 0));
  readonly calls: Caller<OverviewCalls> = new Caller((call) => this.channel.call(call));
  readonly channel = new Channel<OverviewMessage>('ws/agents', {
    message: (message) => batch(() => this.receive(message)),
    settled: (_, result) => this.calls.settle(result),
  });
  private readonly links = new Map<string, SessionLink>();

  linkTo(sessionId: string): SessionLink {
    let link = this.links.get(sessionId);
    if (!link) {
      const forget = () => this.links.get(sessionId) === link && this.links.delete(sessionId);
      link = new SessionLink(sessionId, this.window.peek()?.host ?? '', forget);
      this.links.set(sessionId, link);
    }
    return link;
  }

  close(): void {
    for (const { channel } of [this, ...this.links.values()]) channel.close();
  }

  private receive(message: OverviewMessage): void {
    if (message.type === 'overview') {
      this.window.value = { host: message.host, folders: message.folders };
      this.sessions.value = message.sessions;
    } else if (message.type === 'sessions') {
      const outdated = new Set([...message.removed, ...message.changed.map(({ id }) => id)]);
      const others = this.sessions.value.filter(({ id }) => !outdated.has(id));
      this.sessions.value = [...others, ...message.changed].sort((a, b) => a.createdAt - b.createdAt);
    }
  }
}
