import { homedir } from 'node:os';
import { resolve, sep } from 'node:path';
import type { ToolCall } from '../../core/items';
import type { Notice } from '../../core/notice';
import type { ProviderDirectory } from '../../core/providers';
import { plainChoice, type PermissionRequest } from '../../core/requests';
import { describeRule, judge, readRules, type Rule, type Subject } from '../../core/rules';
import { parseCommand } from '../../core/rules-command';
import { bypassesChecks, unaskingOption } from '../../core/rules-modes';
import { valueNameOf } from '../../core/state';
import { folderKey } from '../../system/folder-key';
import { expandHome, isInside, isOnOtherShare } from '../../system/paths';
import { pathFrom, realPathOf } from '../../system/real-path';
import type { RuleDecision } from '../observer';
import type { Session } from '../session';
import { pathsOf } from './tool-paths';

type Providers = Pick<ProviderDirectory, 'find'>;

const EDIT_RULES = { label: 'Edit Rules', name: 'edit-rules' };

const forward = (path: string): string => path.replaceAll(sep, '/');

/** Those for this session's provider and folder. A worktree has the rules of its main folder. */
async function rulesFor({ state }: Session, rules: Rule[], providers: Providers): Promise<Rule[]> {
  const folders = [state.folder, await folderKey(state.cwd)];
  const apply = async ({ provider, folder }: Rule) => {
    const scope = folder && (await folderKey(expandHome(folder)));
    const here = !scope || folders.some((own) => isInside(scope, own));
    const isNamed = async (name: string) =>
      name === state.providerId.toLowerCase() || (await providers.find(name))?.id === state.providerId;
    return here && (!provider || isNamed(provider));
  };
  const applying = await Promise.all(rules.map(apply));
  return rules.filter((_, index) => applying[index]);
}

/** Each word of a command line as a path: from the folder, and from wherever a `cd` before it has led. */
function mentionedIn(parts: string[][], folder: string): string[] {
  let current = folder;
  const paths = parts.flatMap((words) => {
    const names = words.map((word) => expandHome(word.replace(/^-[\w-]*=/, '')));
    const found = [folder, current].flatMap((from) => names.map((name) => pathFrom(from, name)));
    if (/^(cd|pushd|set-location)$/i.test(words[0] ?? ''))
      current = resolve(current, names.slice(1).at(-1) ?? homedir());
    return found;
  });
  return [...new Set(paths)];
}

export async function subjectOf(tool: ToolCall, cwd: string): Promise<Subject> {
  const windows = process.platform === 'win32';
  const [folder, home] = await Promise.all([realPathOf(cwd), realPathOf(homedir())]);
  const named = pathsOf(tool, folder);
  const { parts } = parseCommand(tool.command ?? '', windows);
  const real = async (path: string) => (isOnOtherShare(path, folder) ? path : realPathOf(path));
  const mentioned = mentionedIn(parts, folder);
  const [paths, behind] = await Promise.all([Promise.all(named.map(real)), Promise.all(mentioned.map(real))]);
  return {
    kind: tool.toolKind,
    command: tool.command,
    paths: paths.map(forward),
    suspects: [...[...named, ...mentioned].map((path) => resolve(path)), ...behind].map(forward),
    folder: forward(folder),
    home: forward(home),
    windows,
  };
}

/** The answer that the user's rules give, if they give one. */
export async function decide(
  session: Session,
  request: PermissionRequest,
  setting: unknown,
  providers: Providers,
): Promise<RuleDecision | undefined> {
  const { rules, problems } = readRules(setting);
  if (!request.tool) return undefined;
  const verdict = judge(await rulesFor(session, rules, providers), await subjectOf(request.tool, session.state.cwd));
  // The rule that cannot be read may be the one that would have denied this.
  if (verdict.action === 'ask' || (verdict.action === 'allow' && problems.length > 0)) return undefined;
  const choice = plainChoice(request, verdict.action === 'allow' ? 'allow' : 'reject');
  return choice && { choice, rule: verdict.rules.map(describeRule).join(', ') };
}

/** Says so when some of the user's rules are not in force in this session. */
export async function rulesWarning(
  session: Session,
  setting: unknown,
  providers: Providers,
): Promise<Notice | undefined> {
  const { rules, problems } = readRules(setting);
  if (problems.length > 0) {
    const detail = `${problems.join(' ')} Until that is mended, no rule allows anything.`;
    return { severity: 'warning', title: 'The setting muster.rules has a mistake.', detail, actions: [EDIT_RULES] };
  }
  if (!(await rulesFor(session, rules, providers)).some(({ action }) => action === 'deny')) return undefined;
  if (session.state.way !== 'chat') {
    const detail = `Muster cannot see which mode ${session.state.providerName} is in, and rules see only what it asks about.`;
    return { severity: 'warning', title: 'Your deny rules may not be in force.', detail };
  }
  const modes = (await providers.find(session.state.providerId))?.modes;
  const option = unaskingOption(session.state.options, modes);
  if (!option) return undefined;
  const mode = option.category === 'mode' ? `In the mode ${valueNameOf(option)}` : `With ${option.name} on`;
  const certain = bypassesChecks(option, modes);
  return {
    severity: 'warning',
    title: certain ? 'Your deny rules are not in force.' : 'Your deny rules may not be in force.',
    detail: `${mode}, ${session.state.providerName} ${certain ? 'acts' : 'can act'} without asking, and rules see only what it asks about.`,
  };
}
