// Updates are not checked against the schema, for speed and because agents stray from it. These read them safely.

export const text = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

export const number = (value: unknown): number | undefined => (Number.isFinite(value) ? (value as number) : undefined);

export const list = <T>(value: readonly T[] | null | undefined): NonNullable<T>[] =>
  Array.isArray(value) ? value.filter((entry) => entry != null) : [];

export const record = (value: unknown): Record<string, unknown> =>
  value && typeof value === 'object' ? (value as Record<string, unknown>) : {};

export const oneOf = <T extends string>(known: readonly T[], value: unknown): T | undefined =>
  known.find((candidate) => candidate === value);

export const withLf = (value: string): string => value.replaceAll('\r\n', '\n');
