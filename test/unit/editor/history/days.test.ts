import assert from 'node:assert/strict';
import { byDay } from '../../../../src/editor/history/days';

describe('the history by day', () => {
  it('has the pinned first, then local days, the newest first', () => {
    const at = (time: string, pinned?: boolean) => ({ time, pinned, updatedAt: new Date(time).getTime() });
    const entries = [
      at('2025-03-09T12:00'),
      at('2026-03-08T23:59'),
      at('2020-01-01T00:00', true),
      at('2026-03-09T00:00'),
      at('2026-03-08T00:00'),
      at('2026-03-07T23:59'),
    ];
    const days = byDay(entries, new Date('2026-03-09T00:05').getTime(), 'en');
    assert.deepEqual(
      days.map(([name, ofDay]) => [name, ...ofDay.map(({ time }) => time)]),
      [
        ['Pinned', '2020-01-01T00:00'],
        ['Today', '2026-03-09T00:00'],
        ['Yesterday', '2026-03-08T23:59', '2026-03-08T00:00'],
        ['Sat, Mar 7', '2026-03-07T23:59'],
        ['Sun, Mar 9, 2025', '2025-03-09T12:00'],
      ],
    );
  });
});
