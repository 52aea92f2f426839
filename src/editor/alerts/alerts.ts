import { setTimeout as sleep } from 'node:timers/promises';
import type { SessionEvent } from '../../core/events';
import { oneLine } from '../../core/excerpt';
import type { Action, Notice } from '../../core/notice';
import { requestSubject } from '../../core/requests';
import { titleOf, type SessionState } from '../../core/state';
import type { Session } from '../../sessions/session';

/** As much as a notification shows before it has to be unfolded. */
const TITLE_CHARS = 40;
const DETAIL_CHARS = 120;
const DEFAULT_LONG_TURN_SEC = 180;
/** A longer timer would overflow and fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;
/** An agent that is not installed fails before its new chat has come into view. */
const OPENING_MS = 3000;

export const SHOW: Action = { label: 'Show', name: 'show-session' };

export interface AlertPorts {
  /** A provider's settings, as the user has set them. */
  settingsOf(providerId: string): Promise<Record<string, unknown>>;
  windowHasFocus(): boolean;
  alertsWhenFinished(): boolean;
  notify(session: Session, notice: Notice): void;
}

const duration = (seconds: number) =>
  seconds >= 120 ? `${Math.round(seconds / 60)} minutes` : `${seconds} second${seconds === 1 ? '' : 's'}`;

/** Decides when a session deserves a notice: when it needs the user, finishes, fails or runs long, and nobody is looking. */
export class Alerts {
  /** Time spent waiting for the user does not count: the clock starts again afterwards. */
  private readonly longTurns = new Map<Session, NodeJS.Timeout>();
  private readonly failures = new WeakMap<Session, Notice | undefined>();

  constructor(private readonly ports: AlertPorts) {}

  async changed(session: Session, previous: SessionState): Promise<void> {
    const { status, requests, providerId, foreign } = session.state;
    const fresh = requests.find(({ id }) => !previous.requests.some((known) => known.id === id));
    if (foreign || (status === previous.status && !fresh)) return;
    if (status !== 'working') this.forget(session);
    const settings = await this.ports.settingsOf(providerId);
    if (status === 'failed' && session.state.turn === undefined) await sleep(OPENING_MS, undefined, { ref: false });
    if (session.state.status !== status) return;
    if (status === 'working' && settings.longGeneratingAlert !== false) {
      this.watchLongTurn(session, Number(settings.longGeneratingThresholdSec ?? DEFAULT_LONG_TURN_SEC));
    } else if (fresh && previous.requests.length === 0 && settings.approvalAlert !== false) {
      this.alert(session, 'warning', 'needs you', requestSubject(fresh));
    } else if (status === 'failed') {
      const { way, banners } = session.state;
      // A terminal's banner is a notification already.
      if (way === 'terminal' && banners.problem) return;
      this.alert(session, 'error', 'has failed', (banners.problem ?? this.failures.get(session))?.title);
    }
  }

  event(session: Session, event: SessionEvent): void {
    if (event.type !== 'turn-end') return;
    this.failures.set(session, event.notice);
    const { queue, queuePaused } = session.state;
    const goesOn = queue.length > 0 && !queuePaused;
    if (goesOn || ['cancelled', 'interrupted', 'failed'].includes(event.reason)) return;
    if (this.ports.alertsWhenFinished())
      this.alert(session, 'info', event.reason === 'end_turn' ? 'has finished' : 'has stopped early');
  }

  forget(session: Session): void {
    clearTimeout(this.longTurns.get(session));
    this.longTurns.delete(session);
  }

  dispose(): void {
    for (const session of this.longTurns.keys()) this.forget(session);
  }

  private watchLongTurn(session: Session, seconds: number): void {
    if (this.longTurns.has(session) || !(seconds > 0)) return;
    const tell = () => this.alert(session, 'info', `has been working for ${duration(seconds)}`);
    this.longTurns.set(session, setTimeout(tell, Math.min(seconds * 1000, MAX_TIMER_MS)));
  }

  private alert(session: Session, severity: Notice['severity'], what: string, detail?: string): void {
    if (!session.state.open || (session.inView && this.ports.windowHasFocus())) return;
    const title = `"${oneLine(titleOf(session.state), TITLE_CHARS)}" ${what}${detail ? ':' : '.'}`;
    this.ports.notify(session, { severity, title, detail: detail && oneLine(detail, DETAIL_CHARS), actions: [SHOW] });
  }
}
