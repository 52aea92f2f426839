import picomatch from 'picomatch';
import type { ToolKind } from './items';
import { beginsLike, commandsWithin, matchesCommand, parseCommand } from './rules-command';
import { SHELL_KINDS, TOOL_KINDS } from './tool-kinds';

const ACTIONS = ['allow', 'ask', 'deny'] as const;
const FIELDS = ['action', 'kind', 'command', 'path', 'provider', 'folder'];
const FILE_KINDS: ToolKind[] = ['read', 'edit', 'delete', 'move'];
const ABSOLUTE = /^([\\/]|[a-z]:[\\/]|~($|[\\/]))/i;

export interface Rule {
  action: (typeof ACTIONS)[number];
  kind?: ToolKind;
  command?: string;
  path?: string;
  provider?: string;
  folder?: string;
}

/** What an agent asks to do. Paths are absolute, with forward slashes. */
export interface Subject {
  kind: ToolKind;
  command?: string;
  /** Where the files that it names really are. */
  paths: string[];
  /** Other names for them, and whatever in the command could be a file. These can refuse, and cannot allow. */
  suspects: string[];
  /** The session's folder, from which a relative pattern starts. */
  folder: string;
  home: string;
  windows?: boolean;
}

export interface Verdict {
  action: Rule['action'];
  /** Those that decided. None means that no rule applies. */
  rules: Rule[];
}

function readRule(value: unknown): Rule | string {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return 'must be an object';
  const fields: Record<string, string> = {};
  for (const [key, text] of Object.entries(value)) {
    const name = key.toLowerCase();
    if (!FIELDS.includes(name)) return `has the unknown field "${key}"`;
    if (typeof text !== 'string' || !text.trim()) return `needs some text for "${key}"`;
    fields[name] = ['action', 'kind', 'provider'].includes(name) ? text.trim().toLowerCase() : text.trim();
  }
  const rule = fields as Partial<Rule>;
  if (!rule.action || !ACTIONS.includes(rule.action)) return 'needs an "action" of allow, ask or deny';
  if (rule.kind && !TOOL_KINDS.includes(rule.kind))
    return `has the kind "${rule.kind}", which is not one of ${TOOL_KINDS.join(', ')}`;
  if (!rule.kind && !rule.command && !rule.path) return 'needs a "kind", a "command" or a "path"';
  if (rule.folder && !ABSOLUTE.test(rule.folder)) return 'needs a full path as its "folder"';
  if (rule.command && !isCommandPattern(rule.command)) return 'needs a single plain command as its "command"';
  return rule as Rule;
}

export function isCommandPattern(text: string): boolean {
  const { parts, exact } = parseCommand(text.replace(/\*/g, 'x'));
  return exact && parts.length === 1;
}

/** The rules of a setting, and what is wrong with those that cannot be used. */
export function readRules(setting: unknown): { rules: Rule[]; problems: string[] } {
  if (!Array.isArray(setting)) return { rules: [], problems: setting == null ? [] : ['The setting must be a list.'] };
  const read = setting.map(readRule);
  return {
    rules: read.filter((rule) => typeof rule !== 'string'),
    problems: read.flatMap((rule, index) => (typeof rule === 'string' ? `Rule ${index + 1} ${rule}.` : [])),
  };
}

export const describeRule = ({ action, kind, command, path, provider, folder }: Rule): string =>
  [
    action,
    kind,
    command && `"${command}"`,
    path && `path ${path}`,
    provider && `for ${provider}`,
    folder && `in ${folder}`,
  ]
    .filter(Boolean)
    .join(' ');

/** As in `.gitignore`: a bare name matches at any depth, and a folder stands for all that is in it. */
function pathMatcher({ path = '', action }: Rule, { folder, home, windows }: Subject): (file: string) => boolean {
  const strict = action === 'allow';
  const written = (windows ? path.replaceAll('\\', '/') : path).replace(/(?<=.)\/+$/, '');
  const [, start = '', rest = ''] = /^(~\/|~$|(?:\.\.?(?:\/|$))+|\/|[a-z]:\/)?(.*)/is.exec(written) ?? [];
  const anywhere = !start && (!rest.includes('/') || rest.startsWith('**/'));
  const glob = (anywhere ? `**/${rest}` : rest) || '**';
  const nocase = !strict || windows;
  const matches = picomatch([glob, `${glob}/**`], { dot: true, nocase, nonegate: true, windows: false });
  const from = (start.match(/\.\./g) ?? []).reduce((below) => below.replace(/\/[^/]*$/, ''), folder);
  const base = start.startsWith('~') ? `${home}/` : /^[^.]/.test(start) ? start : `${from}/`;
  const fold = (text: string) => (nocase ? text.toLowerCase() : text);
  return (file) =>
    fold(file).startsWith(fold(base))
      ? matches(file.slice(base.length))
      : anywhere && !strict && matches(file.slice(1));
}

/** Deny wins over ask, and ask over allow. Allowing takes certainty about all of a call, and refusing does not. */
export function judge(rules: Rule[], subject: Subject): Verdict {
  const { kind, command, paths, suspects, windows } = subject;
  const parsed = command === undefined ? undefined : parseCommand(command, windows);
  const runs = parsed?.parts.flatMap(commandsWithin) ?? [];
  const ofKind = rules.filter((rule) => !rule.kind || rule.kind === kind || (rule.kind === 'execute' && parsed));

  const touches = (rule: Rule, gaps = false) =>
    (!rule.path || [...paths, ...suspects].some(pathMatcher(rule, subject))) &&
    (!rule.command || runs.some((words) => beginsLike(rule.command!, words, { gaps, windows })));
  const denying = ofKind.find((rule) => rule.action === 'deny' && touches(rule));
  if (denying) return { action: 'deny', rules: [denying] };
  // `git -C x push` may well be what a rule against `git push` means, and `git stash push` may not: the user knows.
  const asking = ofKind.find((rule) => rule.action !== 'allow' && touches(rule, true));
  if (asking) return { action: 'ask', rules: [asking] };

  // A call that does not name its files may be about the very ones that a rule guards.
  const unnamed = !parsed && paths.length === 0 && FILE_KINDS.includes(kind);
  const guarding = unnamed && ofKind.find((rule) => rule.action !== 'allow' && rule.path && !rule.command);
  if (guarding) return { action: 'ask', rules: [guarding] };

  const allowing = ofKind.filter((rule) => rule.action === 'allow');
  const covers = (rule: Rule, files: string[]) =>
    !rule.path || (files.length > 0 && files.every(pathMatcher(rule, subject)));
  let reasons: (Rule | undefined)[] = [undefined];
  if (!parsed && kind !== 'execute') {
    const each = paths.length > 0 ? paths.map((path) => [path]) : [[]];
    reasons = each.map((files) => allowing.find((rule) => !rule.command && covers(rule, files)));
  } else if (parsed?.exact && SHELL_KINDS.includes(kind)) {
    // A command's list of files is the agent's guess, so a rule with a path never allows one.
    const permits = (rule: Rule, words: string[]) =>
      !rule.path && (rule.command ? matchesCommand(rule.command, words, windows) : rule.kind === 'execute');
    reasons = parsed.parts.map((words) => allowing.find((rule) => permits(rule, words)));
  }
  return reasons.every((rule) => rule !== undefined)
    ? { action: 'allow', rules: [...new Set(reasons)] }
    : { action: 'ask', rules: [] };
}
