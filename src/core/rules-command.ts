/** Far longer than a command that a person would let pass unread. */
const MAX_COMMAND_CHARS = 10_000;

const TOKEN = /(&&|\|\||[;|\n])|([ \t]+)|'([^']*)'|"((?:[^"\\]|\\[^])*)"|\\([^])|([^])/g;
/** Substitution, redirection, grouping, background jobs, comments and open quotes. */
const SHELL_SYNTAX = /[$`<>(){}&#!'"\\]/;
/** cmd.exe and PowerShell quote and escape differently, so there only what all shells read alike is understood. */
const WINDOWS_SYNTAX = /[%^\\@\u2018-\u201f]|['"][^]*[;|&<>$(\n]/;
/** A reader cannot see these, and some shells end a command at them. */
const UNSEEN = /[\0-\x08\x0b-\x1f\x7f\u0085\u2028\u2029]/;
const SHELL = /^(?:(?:\/usr)?\/bin\/)?(?:ba|z|da)?sh$/;
/** Stands for a pattern's `*`. No line that can be allowed holds it, so a quoted `*` can mean itself. */
const ANY = '\0';
const ASSIGNMENT = /^\w+=/;
/** Words after which another command follows. */
const RUNS_ANOTHER = new Set(
  'sudo doas env command builtin exec eval time nice nohup timeout stdbuf xargs watch find npx bunx wsl sh bash zsh dash fish cmd pwsh powershell if then elif else while until do'.split(
    ' ',
  ),
);

export interface ParsedCommand {
  /** The words of each command in the line. */
  parts: string[][];
  /** `parts` is all that the line does. Otherwise it is a guess, good for refusing and never for allowing. */
  exact: boolean;
}

/** On Windows a backslash is most likely part of a path. */
const withSlashes = (line: string, windows: boolean): string => (windows ? line.replace(/\\(?!["'])/g, '/') : line);

export function parseCommand(line: string, windows = false): ParsedCommand {
  let exact = line.length <= MAX_COMMAND_CHARS && !UNSEEN.test(line) && !(windows && WINDOWS_SYNTAX.test(line));
  const parts: string[][] = [[]];
  let word: string | undefined;
  const endWord = () => {
    if (word !== undefined) parts.at(-1)?.push(word);
    word = undefined;
  };
  const tokens = withSlashes(line.slice(0, MAX_COMMAND_CHARS), windows).matchAll(TOKEN);
  for (const [, operator, space, single, double, escaped, plain] of tokens) {
    const unknown = plain !== undefined && SHELL_SYNTAX.test(plain);
    const substitutes = double !== undefined && /[$`]/.test(double);
    if (unknown || substitutes || escaped === '\n' || double?.includes('\\\n')) exact = false;
    if (substitutes) parts.unshift(...parseCommand(double.slice(double.search(/[$`]/))).parts);
    if (operator || space || unknown) endWord();
    else if (escaped !== '\n')
      word = (word ?? '') + (single ?? double?.replace(/\\(["\\])/g, '$1') ?? escaped ?? plain);
    if (operator || (unknown && !'<>'.includes(plain))) parts.push([]);
  }
  endWord();

  // Some agents report the shell that they wrap every command in.
  const unwrapped = parts.flatMap((words) => {
    const [program = '', flag = '', script, ...rest] = words;
    if (!SHELL.test(program) || !/^-l?c$/.test(flag) || script === undefined || rest.length > 0) return [words];
    const inner = parseCommand(script, windows);
    exact &&= inner.exact;
    return inner.parts;
  });
  const commands = unwrapped.filter((words) => words.length > 0);
  const named = commands.length > 0 && commands.every(([program = '']) => !/[=*?[]/.test(program));
  return { parts: commands, exact: exact && named };
}

const programName = (word: string): string => word.replace(/^.*[\\/]/, '').replace(/\.(exe|cmd|bat)$/i, '');

/** Every command that these words may come to run, each by its program's bare name. */
export function commandsWithin(words: string[]): string[][] {
  const from = (start: number) => [programName(words[start] ?? ''), ...words.slice(start + 1)];
  const start = Math.max(
    0,
    words.findIndex((word) => !ASSIGNMENT.test(word)),
  );
  if (!RUNS_ANOTHER.has(programName(words[start] ?? '').toLowerCase())) return [from(start)];
  const scripts = words.filter((word) => /\s/.test(word)).flatMap((word) => parseCommand(word).parts);
  const shorter = scripts.filter((script) => script.join(' ').length < words.join(' ').length);
  return [...words.map((_, index) => from(index)), ...shorter.flatMap(commandsWithin)];
}

/** Whether `items` are what `pattern` describes, where `ANY` stands for any number of them. It never backtracks far. */
function fits(pattern: ArrayLike<string>, items: ArrayLike<string>, same: (a: string, b: string) => boolean): boolean {
  let [at, star, resume] = [0, -1, 0];
  for (let item = 0; item < items.length;) {
    if (pattern[at] === ANY) [star, resume] = [at++, item];
    else if (at < pattern.length && same(pattern[at]!, items[item]!)) [at, item] = [at + 1, item + 1];
    else if (star < 0) return false;
    else [at, item] = [star + 1, ++resume];
  }
  while (pattern[at] === ANY) at++;
  return at === pattern.length;
}

const fitsWords = (pattern: string[], words: string[]): boolean =>
  fits(pattern, words, (wanted, word) => fits(wanted, word, (a, b) => a === b));

const wordsOf = (pattern: string, windows = false): string[] => parseCommand(pattern, windows).parts[0] ?? [];

/** For allowing: a `*` alone stands for any number of words, within a word for any characters, and quoted for itself. */
export function matchesCommand(pattern: string, words: string[], windows = false): boolean {
  const marked = withSlashes(pattern, windows).replace(TOKEN, (token) => (token === '*' ? ANY : token));
  return fitsWords(wordsOf(marked), words);
}

/** For refusing: in any letter case, by any path to the program, and whatever follows. */
export function beginsLike(pattern: string, words: string[], { gaps = false, windows = false } = {}): boolean {
  const [program = '', ...rest] = wordsOf(pattern, windows).map((word) => word.replaceAll('*', ANY));
  const loose = [programName(program), ...rest.flatMap((word) => (gaps ? [ANY, word] : word)), ANY];
  const lower = (all: string[]) => all.map((word) => word.toLowerCase());
  return fitsWords(lower(loose), lower(words));
}
