import { DOUBTS, type TurnFile } from '../../review/attribute';
import { kindOf, type LineCounts } from '../../review/content';

export interface Group<File> {
  title: string;
  /** Undo takes its files unless the user says otherwise. */
  chosen: boolean;
  files: File[];
}

/** A snapshot does not say who made a change, so every list keeps these apart. */
export function groupsOf<File>(files: File[], fileOf: (file: File) => TurnFile): Group<File>[] {
  const group = (title: string, chosen: boolean, belongs: (file: TurnFile) => boolean) => ({
    title,
    chosen,
    files: files.filter((file) => belongs(fileOf(file))),
  });
  return [
    group('Edited by the agent', true, ({ doubt, reported }) => !doubt && reported),
    group('Changed during the turn', true, ({ doubt, reported }) => !doubt && !reported),
    group('Left out unless you pick them', false, ({ doubt }) => Boolean(doubt)),
  ].filter(({ files }) => files.length > 0);
}

export const countsOf = ({ added, removed }: LineCounts): string =>
  [added && `+${added}`, removed && `−${removed}`].filter(Boolean).join(' ');

export const describeFile = (file: TurnFile): string =>
  [{ added: 'new', deleted: 'deleted', modified: '' }[kindOf(file)], countsOf(file), file.doubt && DOUBTS[file.doubt]]
    .filter(Boolean)
    .join(' · ');

/** A dialog cannot scroll far, so it names this many files of each kind. */
const DIALOG_FILES = 10;

export function listed(lines: string[]): string {
  const more = lines.length - DIALOG_FILES;
  // A file's name may hold a line break, and must not pass for another line of the dialog.
  const shown = lines.slice(0, DIALOG_FILES).map((line) => `• ${line.replace(/[\r\n]/g, '↵')}`);
  return [...shown, ...(more > 0 ? [`… and ${more} more`] : [])].join('\n');
}
