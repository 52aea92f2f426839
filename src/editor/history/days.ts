import type { SessionSummary } from '../../core/state';

const DAY_MS = 24 * 60 * 60 * 1000;

const midnightOf = (time: number): number => new Date(time).setHours(0, 0, 0, 0);

/** "Today", "Yesterday", or the date in the user's time zone. */
export function dayName(time: number, now: number, locale: string): string {
  // Rounded, since a day that changes the clocks has 23 or 25 hours.
  const daysAgo = Math.round((midnightOf(now) - midnightOf(time)) / DAY_MS);
  if (daysAgo === 0) return 'Today';
  if (daysAgo === 1) return 'Yesterday';
  const year = new Date(time).getFullYear() === new Date(now).getFullYear() ? undefined : 'numeric';
  return new Date(time).toLocaleDateString(locale, { weekday: 'short', month: 'short', day: 'numeric', year });
}

type Dated = Pick<SessionSummary, 'updatedAt' | 'pinned'>;

/** The pinned ones, then each day's, newest first. */
export function byDay<Entry extends Dated>(entries: Entry[], now: number, locale: string): [name: string, Entry[]][] {
  const days = new Map<number, Entry[]>();
  for (const entry of entries.toSorted((a, b) => b.updatedAt - a.updatedAt)) {
    const day = entry.pinned ? Infinity : midnightOf(entry.updatedAt);
    days.set(day, [...(days.get(day) ?? []), entry]);
  }
  return [...days]
    .sort(([a], [b]) => b - a)
    .map(([day, ofDay]) => [day === Infinity ? 'Pinned' : dayName(day, now, locale), ofDay]);
}
