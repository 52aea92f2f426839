/** Git's mode for a symbolic link. Any other mode here is a file's permission bits. */
export const LINK = 0o120000;

/** Larger files are build output or data. Storing each version of one would cost more than it could save. */
export const MAX_FILE_BYTES = 10 * 1024 * 1024;

/** A file's bytes, or a link's target. */
export interface Content {
  bytes: Buffer;
  mode: number;
}

/** Content that lies in the store. */
export interface Version {
  id: string;
  mode: number;
}

/** A side is absent where the file was. */
export interface Change {
  /** Relative to the folder, with forward slashes. */
  path: string;
  before?: Version;
  after?: Version;
}

export interface LineCounts {
  added: number;
  removed: number;
}

export const sameVersion = (a?: Version, b?: Version): boolean => a?.id === b?.id && a?.mode === b?.mode;

export const sameBytes = (a?: Content, b?: Content): boolean =>
  a && b ? (a.mode === LINK) === (b.mode === LINK) && a.bytes.equals(b.bytes) : a === b;

export const sameContent = (a?: Content, b?: Content): boolean => sameBytes(a, b) && a?.mode === b?.mode;

/** Whether it can be merged by lines. */
export const isText = (content?: Content): content is Content =>
  content !== undefined && content.mode !== LINK && !content.bytes.includes(0);

export const kindOf = ({ before, after }: Change): 'added' | 'modified' | 'deleted' =>
  !before ? 'added' : after ? 'modified' : 'deleted';

export const reversed = ({ path, before, after }: Change): Change => ({ path, before: after, after: before });

/** `a/b/c` gives `a/b` and `a`. */
export function* foldersAbove(path: string): Generator<string> {
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) yield path.slice(0, end);
}
