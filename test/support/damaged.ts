// Inputs for fuzzing: real values with one part broken.
import fc from 'fast-check';

export const junk = fc.oneof(
  fc.constantFrom(undefined, null, '', 0, -1, true, [], {}, [null], [[]], 'constructor', '__proto__', '\0', '\ud83d'),
  fc.jsonValue({ maxDepth: 2 }),
);

function pathsIn(value: unknown): string[][] {
  const inner = typeof value === 'object' && value ? Object.entries(value) : [];
  return inner.flatMap(([key, field]) => [[key], ...pathsIn(field).map((path) => [key, ...path])]);
}

/** One of these real values with one of its parts, at any depth, replaced by junk. */
export const damaged = (...samples: object[]) =>
  fc.tuple(fc.constantFrom(...samples), fc.noBias(fc.nat()), junk).map(([sample, pick, replacement]) => {
    const copy = structuredClone(sample);
    const paths = pathsIn(copy);
    const path = paths[pick % paths.length];
    path.slice(0, -1).reduce((part, key) => part[key], copy)[path.at(-1)] = replacement;
    return JSON.parse(JSON.stringify(copy));
  });

/** Text made of the pieces that mean something to a parser. */
export const textOf = (...pieces: string[]) =>
  fc.string({ unit: fc.constantFrom(...pieces), maxLength: 20, size: 'max' });
