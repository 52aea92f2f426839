import { hostname } from 'node:os';
import type { OverviewCalls, OverviewMessage } from '../core/dashboard';
import type { Disposable } from '../core/lifecycle';
import type { SessionState } from '../core/state';
import type { Session } from '../sessions/session';
import { Throttle } from '../sessions/throttle';
import type { Service, Stream } from './peer';
import { overviewParameters } from './schemas';
import { createTab, definitions, tabOf } from './tabs';
import type { ServedWindow } from './window';

/** A list needs no more than ten frames a second. */
const UPDATE_MS = 100;

/** What only a chat shows. It does not travel, and a change to it sends nothing. */
const LEFT_OUT = {
  draft: undefined,
  preamble: undefined,
  usage: undefined,
  quota: undefined,
  suggestions: undefined,
  actions: undefined,
  options: [],
  commands: [],
  plans: [],
  queue: [],
  banners: {},
} satisfies Partial<SessionState>;

const listed = ({ state }: Session): SessionState => ({ ...state, ...LEFT_OUT });

/** All open sessions with their requests, and then those that change. */
class OverviewStream implements Stream {
  private readonly changed = new Set<string>();
  private readonly throttle = new Throttle(UPDATE_MS, () => this.flush());
  private readonly subscriptions: Disposable[];
  private paused = true;

  constructor(
    private readonly window: ServedWindow,
    private readonly post: (message: OverviewMessage) => void,
  ) {
    const { sessions } = window;
    const note = ({ id }: Session) => {
      if (this.paused) return;
      this.changed.add(id);
      this.throttle.request();
    };
    this.subscriptions = [
      sessions.onAdded(note),
      sessions.onRemoved(note),
      sessions.onChange(({ session, keys }) => keys.some((key) => !(key in LEFT_OUT)) && note(session)),
    ];
  }

  sync(): void {
    this.pause();
    this.paused = false;
    const { sessions, folders } = this.window;
    this.post({ type: 'overview', host: hostname(), folders: folders(), sessions: sessions.list().map(listed) });
  }

  pause(): void {
    this.paused = true;
    this.throttle.cancel();
    this.changed.clear();
  }

  resume(): void {
    if (this.paused) this.sync();
  }

  dispose(): void {
    this.pause();
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private flush(): void {
    const changed: SessionState[] = [];
    const removed: string[] = [];
    for (const id of this.changed) {
      const session = this.window.sessions.get(id);
      if (session?.state.open) changed.push(listed(session));
      else removed.push(id);
    }
    this.changed.clear();
    this.post({ type: 'sessions', changed, removed });
  }
}

/** The whole window, for the dashboard's list and inbox. */
export async function overviewService(window: ServedWindow): Promise<Service> {
  await window.sessions.restore();
  const calls: OverviewCalls = {
    definitions: () => definitions(window),
    create: async (tab) => (await createTab(window, tab)).id,
    close: async (id) => window.sessions.close(await tabOf(window, id)),
    answer: async (id, requestId, answer) => (await tabOf(window, id)).answer(requestId, answer),
  };
  return { stream: (post) => new OverviewStream(window, post), parameters: overviewParameters, calls };
}
