import fuzzysort from 'fuzzysort';

/** Ranking a path costs a hundred times more than testing it, and one letter is in most paths. */
const MAX_RANKED = 500;

const folderOf = (path: string): string => path.slice(0, path.lastIndexOf('/', path.length - 2) + 1);

function hasInOrder(text: string, letters: string[], from: number): boolean {
  let at = from;
  return letters.every((letter) => (at = text.indexOf(letter, at) + 1) > 0);
}

/** Fuzzy search over a folder's files and the folders that hold them. Paths are relative, and a folder's ends in `/`. */
export class PathIndex {
  /** Shortest first. */
  private readonly entries: { path: string; lower: string; nameAt: number }[];

  constructor(files: string[]) {
    const folders = new Set<string>();
    for (const file of files) {
      for (let up = folderOf(file); up && !folders.has(up); up = folderOf(up)) folders.add(up);
    }
    this.entries = [...folders, ...files]
      .sort((a, b) => a.length - b.length)
      .map((path) => ({ path, lower: path.toLowerCase(), nameAt: folderOf(path).length }));
  }

  /** Best first. With no query, what lies at the top of the folder. */
  search(query: string, limit: number): string[] {
    if (!query) {
      const top = this.entries.filter(({ path, nameAt }) => nameAt === 0 && !path.startsWith('.'));
      return top
        .map(({ path }) => path)
        .sort()
        .slice(0, limit);
    }
    const wanted = query.replaceAll('\\', '/').toLowerCase();
    const letters = [...wanted];
    const matching = this.entries.filter(({ lower }) => hasInOrder(lower, letters, 0));
    const likeliest = [
      matching.filter(({ lower, nameAt }) => lower.includes(wanted, nameAt)),
      matching.filter(({ lower, nameAt }) => hasInOrder(lower, letters, nameAt)),
      matching.filter(({ lower }) => lower.includes(wanted)),
      matching,
    ].flatMap((entries) => entries.slice(0, MAX_RANKED));
    // Prepared here rather than by the library, whose own cache would outlive the index.
    const targets = [...new Set(likeliest)].map(({ path }) => fuzzysort.prepare(path));
    return fuzzysort.go(wanted, targets, { limit }).map(({ target }) => target);
  }
}
