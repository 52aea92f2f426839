import { isCommandPattern, judge, type Rule, type Subject } from './rules';
import { parseCommand } from './rules-command';

const SUBCOMMAND = /^[a-z][a-z-]*$/;

const quoted = (word: string): string => (/^[\w./:=@,+~-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

const literal = (path: string): string => path.replace(/[\\*?[\]{}()!+@|]/g, '[$&]');

/** Sets of rules for a card to offer, the narrowest first. Each set would answer this very request. */
export function suggestRules(subject: Subject): Rule[][] {
  const { kind, command, paths, folder } = subject;
  const matchers: Omit<Rule, 'action'>[][] = [];
  if (command !== undefined) {
    const { parts } = parseCommand(command, subject.windows);
    const start = (words: string[]) => words.slice(0, SUBCOMMAND.test(words[1] ?? '') ? 2 : 1).map(quoted);
    const patterns = [parts.map((words) => words.map(quoted)), parts.map((words) => [...start(words), '*'])];
    matchers.push(
      ...patterns.map((set) =>
        [...new Set(set.map((words) => words.join(' ')))].filter(isCommandPattern).map((text) => ({ command: text })),
      ),
    );
  } else if (paths.length > 0) {
    const named = paths.map((path) =>
      path.startsWith(`${folder}/`) ? `.${literal(path.slice(folder.length))}` : literal(path),
    );
    const folders = named.map((path) => path.replace(/[^/]+$/, '**'));
    matchers.push(...[named, folders, ['./**']].map((set) => [...new Set(set)].map((path) => ({ kind, path }))));
  } else if (kind !== 'execute') matchers.push([{ kind }]);

  const sets = (['allow', 'deny'] as const).flatMap((action) =>
    matchers.map((set) => set.map((matcher) => ({ action, ...matcher }))),
  );
  // A deny rule holds whatever follows, so its `*` would add nothing.
  for (const rule of sets.flat())
    if (rule.action === 'deny' && rule.command) rule.command = rule.command.replace(/ \*$/, '');
  const answering = sets.filter((rules) => judge(rules, subject).action === rules[0]?.action);
  return [...new Map(answering.map((rules) => [JSON.stringify(rules), rules])).values()];
}
