import fuzzysort from 'fuzzysort';
import { posix } from 'node:path';

/** Fuzzy search over a folder's files and the folders that hold them. Paths are relative, and a folder's ends in `/`. */
export class PathIndex {
  private readonly paths: Fuzzysort.Prepared[];

  constructor(files: string[]) {
    const paths = new Set(files);
    for (const file of files) {
      for (let up = posix.dirname(file); up !== '.' && !paths.has(`${up}/`); up = posix.dirname(up))
        paths.add(`${up}/`);
    }
    // Prepared here rather than by the library, whose own cache would outlive the index.
    this.paths = [...paths].map((path) => fuzzysort.prepare(path));
  }

  /** Best first. With no query, what lies at the top of the folder. */
  search(query: string, limit: number): string[] {
    if (!query) {
      const top = this.paths.filter(({ target }) => !target.slice(0, -1).includes('/') && !target.startsWith('.'));
      return top
        .map(({ target }) => target)
        .sort()
        .slice(0, limit);
    }
    return fuzzysort.go(query.replaceAll('\\', '/'), this.paths, { limit }).map(({ target }) => target);
  }
}
