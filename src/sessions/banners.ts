import { messageOf, noticeOf, RETRY, type Notice } from '../core/notice';
import type { SaveOutcome } from './journal';
import type { StateCell } from './session-state';

const PROBLEM = 'problem';
const NOT_SAVED = 'not-saved';

/** What shows above a session's composer, and for how long. */
export class Banners {
  private readonly ofLink = new Set<string>();

  constructor(private readonly cell: StateCell) {}

  /** Stays until the next attempt, which calls this with nothing. */
  problem(notice?: Notice): void {
    this.cell.setBanner(PROBLEM, notice);
  }

  offerRetry(error: unknown): void {
    this.problem({ actions: [RETRY], ...noticeOf(error) });
  }

  tieToLink(key: string): void {
    this.ofLink.add(key);
  }

  linkGone(): void {
    for (const key of this.ofLink) this.cell.setBanner(key);
    this.ofLink.clear();
  }

  afterSave(outcome: SaveOutcome): void {
    if (outcome.kind !== 'failed') return this.cell.setBanner(NOT_SAVED);
    const detail = `${messageOf(outcome.error)} Muster keeps trying, and will catch up.`;
    if (detail === this.cell.value.banners[NOT_SAVED]?.detail) return;
    this.cell.setBanner(NOT_SAVED, { severity: 'warning', title: 'This chat is not being saved.', detail });
  }
}
