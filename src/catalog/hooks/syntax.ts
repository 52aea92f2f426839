export type Path = (string | number)[];

/** Edits a config file's text in place, so that all that an edit does not concern stays byte for byte. */
export interface Syntax {
  /** Rejects with the place and the reason. */
  parse(text: string): Promise<unknown>;
  /** Adds to the list at `path`, which is made if need be. */
  append(text: string, path: Path, value: unknown): string;
  remove(text: string, path: Path): string;
}

export const valueAt = (value: unknown, path: Path): unknown =>
  path.reduce<unknown>((outer, key) => (outer as Record<string, unknown> | null | undefined)?.[key], value);

export const lineEndOf = (text: string): string => /\r\n?|\n/.exec(text)?.[0] ?? '\n';

export const splice = (text: string, from: number, to: number, inserted = ''): string =>
  text.slice(0, from) + inserted + text.slice(to);

/** Where the white space that ends at `offset` begins. */
export const beforeSpace = (text: string, offset: number): number => text.slice(0, offset).trimEnd().length;
