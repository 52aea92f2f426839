import { Failure, messageOf, type Notice } from '../core/notice';

const SQLITE = { busy: 5, corrupt: 11, full: 13, notADatabase: 26 };

/** The low byte of SQLite's extended result code is the primary one. */
const codeOf = (error: unknown): number => ((error as { errcode?: number }).errcode ?? 0) & 0xff;

export const isBusy = (error: unknown): boolean => codeOf(error) === SQLITE.busy;

export const isFull = (error: unknown): boolean =>
  codeOf(error) === SQLITE.full || ['ENOSPC', 'EDQUOT'].includes((error as NodeJS.ErrnoException).code ?? '');

/** SQLite keeps no checksums, so damage inside a row shows only as JSON that does not parse. */
export const isDamage = (error: unknown): boolean =>
  codeOf(error) === SQLITE.corrupt || codeOf(error) === SQLITE.notADatabase || error instanceof SyntaxError;

export function explain(error: unknown): Notice {
  if (error instanceof Failure) return error.notice;
  if (isFull(error)) return { severity: 'error', title: 'The disk that holds the history is full.' };
  if (isBusy(error)) return { severity: 'error', title: 'Another program is keeping the history locked.' };
  return { severity: 'error', title: 'The history could not be read or written.', detail: messageOf(error) };
}
