import * as vscode from 'vscode';
import { plainChoice, type Answer, type Choice } from '../../core/requests';
import { titleOf } from '../../core/state';
import { openLink } from '../chat/open-link';
import { addCommand } from '../commands';
import type { Editor } from '../editor';
import { ask, inform } from '../messages';
import type { DialogText } from './approval-text';
import type { Approval } from './approvals-tree';

const SHOW_IN_CHAT = 'Show in Chat';
/** The first button is the dialog's default, and that must not be a standing permission. */
const BUTTON_ORDER: Choice['kind'][] = ['allow_once', 'allow_always', 'reject_once', 'reject_always'];
const DECLINE: Answer = { kind: 'decline' };

type Button = vscode.MessageItem & { answer?: Answer };

/** Nothing for a form, or for what only the agent's own terminal can answer. */
async function dialogFor({ request }: Approval): Promise<(DialogText & { buttons: Button[] }) | undefined> {
  const { dialogText, permissionText } = await import('./approval-text');
  if (request.kind === 'url') {
    const open: Button = { title: `Open ${URL.parse(request.url)?.host}`, answer: { kind: 'accept' } };
    return { ...dialogText(request.title, [request.url]), buttons: [open, { title: 'Decline', answer: DECLINE }] };
  }
  if (request.kind === 'form' || !request.choices.length) return undefined;
  const choices = BUTTON_ORDER.flatMap((kind) => request.choices.filter((choice) => choice.kind === kind));
  const buttons = choices.map(({ id, name }): Button => ({ title: name, answer: { kind: 'choice', choiceId: id } }));
  return { ...permissionText(request), buttons };
}

async function review({ views }: Editor, approval: Approval): Promise<void> {
  const { session, request } = approval;
  const dialog = await dialogFor(approval);
  if (!dialog) return views.show(session);
  const { title, body, cut, buttons } = dialog;
  const shown = cut ? `${body}\n… There is more. "${SHOW_IN_CHAT}" has all of it.` : body;
  const asker = `Asked by ${session.state.providerName} in "${titleOf(session.state)}".`;
  const inChat: Button = { title: SHOW_IN_CHAT };
  const picked = await ask(
    'warning',
    title,
    [shown, asker].filter(Boolean).join('\n\n'),
    ...(cut ? [inChat, ...buttons] : [...buttons, inChat]),
  );
  if (!picked?.answer) return picked && views.showChat(session);
  const answered = await session.answer(request.id, picked.answer);
  if (answered && request.kind === 'url' && picked.answer.kind === 'accept')
    await openLink(request.url, session.state.cwd);
}

export function registerApprovalCommands(editor: Editor): void {
  for (const verdict of ['allow', 'reject'] as const) {
    addCommand(editor, `muster.${verdict}`, async ({ session, request }: Approval) => {
      const choice = request.kind === 'permission' && plainChoice(request, verdict);
      if (choice) await session.answer(request.id, { kind: 'choice', choiceId: choice.id });
    });
  }
  addCommand(editor, 'muster.decline', ({ session, request }: Approval) => session.answer(request.id, DECLINE));
  addCommand(editor, 'muster.reviewApproval', async (row?: Partial<Approval>) => {
    const approval = row?.request ? (row as Approval) : editor.sessions.requests()[0];
    if (approval) await review(editor, approval);
    else inform('No agent is waiting for you.');
  });
}
