import { Emitter } from '../core/lifecycle';
import type { Notice } from '../core/notice';
import { liveFields, type LiveFields, type SessionRecord, type SessionState, type Status } from '../core/state';

/** What the agent is doing, apart from waiting for the user. */
export type Activity = Exclude<Status, 'waiting'>;

const LIVE_KEYS = new Set(Object.keys(liveFields()));

export interface StateChange {
  previous: SessionState;
  /** The fields that differ from it. */
  keys: (keyof SessionState)[];
}

export const isStoredField = (key: keyof SessionState): boolean => !LIVE_KEYS.has(key);

const same = (a: unknown, b: unknown): boolean =>
  a === b || (Array.isArray(a) && Array.isArray(b) && a.length === b.length && a.every((item, i) => item === b[i]));

/** Holds a session's state, which is replaced and never mutated, and says what changed. */
export class StateCell {
  value: SessionState;
  activity: Activity = 'idle';
  private cachedRecord?: SessionRecord;
  private readonly changed = new Emitter<StateChange>();
  readonly onChange = this.changed.on;

  constructor(record: SessionRecord) {
    this.value = { ...record, ...liveFields() };
  }

  /** The same object for as long as no stored field changes. */
  get record(): SessionRecord {
    const stored = () => Object.entries(this.value).filter(([key]) => !LIVE_KEYS.has(key));
    return (this.cachedRecord ??= Object.fromEntries(stored()) as unknown as SessionRecord);
  }

  update(fields: Partial<SessionState>, activity = this.activity): void {
    const previous = this.value;
    this.activity = activity;
    const status = (fields.requests ?? previous.requests).length > 0 ? 'waiting' : activity;
    const next: Partial<SessionState> = { ...fields, status };
    const keys = (Object.keys(next) as (keyof SessionState)[]).filter((key) => !same(next[key], previous[key]));
    if (keys.length === 0) return;
    this.value = { ...previous, ...Object.fromEntries(keys.map((key) => [key, next[key]])) };
    if (keys.some(isStoredField)) this.cachedRecord = undefined;
    this.changed.fire({ previous, keys });
  }

  /** Also clears the stored fields that the record lacks. */
  replaceRecord(record: SessionRecord, fields: Partial<LiveFields>, activity: Activity): void {
    const cleared = Object.fromEntries(Object.keys(this.record).map((key) => [key, undefined]));
    this.update({ ...cleared, ...record, ...fields }, activity);
  }

  setBanner(key: string, notice?: Notice): void {
    const { [key]: old, ...others } = this.value.banners;
    if (old || notice) this.update({ banners: notice ? { ...others, [key]: notice } : others });
  }
}
