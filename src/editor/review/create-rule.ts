import * as vscode from 'vscode';
import { Failure } from '../../core/notice';
import { describeRule, type Rule } from '../../core/rules';
import { suggestRules } from '../../core/rules-suggest';
import { decide, subjectOf } from '../../sessions/review/apply-rules';
import type { Session } from '../../sessions/session';
import type { Editor } from '../editor';
import { pick } from '../messages';
import { rulesSetting } from './names';

export async function editRules(): Promise<void> {
  const open = vscode.env.remoteName ? 'workbench.action.openRemoteSettingsFile' : 'workbench.action.openSettingsJson';
  await vscode.commands.executeCommand(open, { revealSetting: { key: 'muster.rules', edit: true } });
}

/** Offers rules that fit a request, saves the one that is picked, and lets it answer. */
export async function createRule({ catalog }: Editor, session: Session, requestId: string): Promise<void> {
  const { requests, cwd, folder, providerId, providerName } = session.state;
  const request = requests.find(({ id }) => id === requestId);
  if (request?.kind !== 'permission') throw new Failure('That request is no longer open.');
  const suggestions = request.tool && !request.neverByRule ? suggestRules(await subjectOf(request.tool, cwd)) : [];
  const rows = suggestions.map((rules) => ({
    rules,
    label: rules.map(describeRule).join(', '),
    iconPath: new vscode.ThemeIcon(rules[0]?.action === 'allow' ? 'check' : 'circle-slash'),
  }));
  const byHand = { label: 'Edit the rules in settings…', iconPath: new vscode.ThemeIcon('gear'), rules: [] as Rule[] };
  const placeHolder = rows.some(({ rules }) => rules[0]?.action === 'allow')
    ? 'What to answer from now on'
    : 'No rule can allow this request, since Muster cannot tell all that it does';
  const picked = await pick([...rows, byHand], { title: 'Create Rule', placeHolder });
  if (!picked) return;
  if (picked.rules.length === 0) return editRules();

  const scopes = [
    { label: 'Every agent, in this folder', description: folder, scope: { folder } },
    { label: `${providerName}, in this folder`, description: folder, scope: { provider: providerId, folder } },
    { label: 'Every agent, everywhere', scope: {} },
    { label: `${providerName}, everywhere`, scope: { provider: providerId } },
  ];
  const where = await pick(scopes, { title: 'Create Rule', placeHolder: 'Where it holds' });
  if (!where) return;
  const known = rulesSetting() ?? [];
  if (!Array.isArray(known)) throw new Failure('The setting muster.rules must be a list.');
  const rules = [...known, ...picked.rules.map((rule) => ({ ...rule, ...where.scope }))];
  await vscode.workspace.getConfiguration('muster').update('rules', rules, vscode.ConfigurationTarget.Global);

  const current = session.state.requests.find(({ id }) => id === requestId);
  const decision = current?.kind === 'permission' && (await decide(session, current, rules, catalog));
  if (decision) await session.answer(requestId, { kind: 'choice', choiceId: decision.choice.id });
}
