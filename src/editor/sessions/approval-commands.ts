import * as vscode from 'vscode';
import { oneLine } from '../../core/excerpt';
import type { ToolCall } from '../../core/items';
import { plainChoice, type Choice, type PermissionRequest } from '../../core/requests';
import { titleOf } from '../../core/state';
import { addCommand } from '../commands';
import type { Editor } from '../editor';
import type { Approval } from './approvals-tree';

/** A native dialog does not scroll, so what is longer than this is read in the chat. */
const MODAL_LINES = 30;
const MODAL_CHARS = 2400;
const TITLE_CHARS = 200;
const SHOW_IN_CHAT = 'Show in Chat';
/** The first button is the dialog's default, and that must not be a standing permission. */
const BUTTON_ORDER: Choice['kind'][] = ['allow_once', 'allow_always', 'reject_once', 'reject_always'];

async function bodyOf({ command, content, input }: ToolCall): Promise<string> {
  const { structuredPatch } = await import('diff');
  const diffs = content.flatMap((part) => {
    if (part.kind !== 'diff') return [];
    const options = { context: 2, stripTrailingCr: true, maxEditLength: MODAL_CHARS };
    const patch = structuredPatch('', '', part.oldText ?? '', part.newText, '', '', options);
    const lines = patch?.hunks.flatMap((hunk) => hunk.lines.filter((line) => !line.startsWith('\\')));
    return [[part.path, ...(lines ?? [part.newText])].join('\n')];
  });
  return [command, ...diffs].filter(Boolean).join('\n\n') || (input ?? '');
}

async function reviewInModal({ views }: Editor, { session }: Approval, request: PermissionRequest): Promise<void> {
  const body = request.tool ? await bodyOf(request.tool) : '';
  const start = body.slice(0, MODAL_CHARS).split('\n').slice(0, MODAL_LINES).join('\n');
  const shown = start === body ? body : `${start}\n… There is more. "${SHOW_IN_CHAT}" has all of it.`;
  const choices = BUTTON_ORDER.flatMap((kind) => request.choices.filter((choice) => choice.kind === kind));
  const buttons = choices.map(({ id, name }) => ({ title: name, id }));
  const inChat = { title: SHOW_IN_CHAT, id: undefined };
  const picked = await vscode.window.showWarningMessage<vscode.MessageItem & { id?: string }>(
    oneLine(request.title, TITLE_CHARS),
    {
      modal: true,
      detail: [shown, `Asked by ${session.state.providerName} in "${titleOf(session.state)}".`]
        .filter(Boolean)
        .join('\n\n'),
    },
    ...(start === body ? [...buttons, inChat] : [inChat, ...buttons]),
  );
  if (picked?.id !== undefined) await session.answer(request.id, { kind: 'choice', choiceId: picked.id });
  else if (picked) await views.showChat(session);
}

export function registerApprovalCommands(editor: Editor): void {
  for (const verdict of ['allow', 'reject'] as const) {
    addCommand(editor, `muster.${verdict}`, async ({ session, request }: Approval) => {
      const choice = request.kind === 'permission' && plainChoice(request, verdict);
      if (choice) await session.answer(request.id, { kind: 'choice', choiceId: choice.id });
    });
  }
  addCommand(editor, 'muster.reviewApproval', async (row?: Partial<Approval>) => {
    const approval = row?.request ? (row as Approval) : editor.sessions.requests()[0];
    if (!approval) return void vscode.window.showInformationMessage('No agent is waiting for you.');
    const { session, request } = approval;
    if (request.kind === 'permission' && request.choices.length > 0) await reviewInModal(editor, approval, request);
    else await editor.views.show(session);
  });
}
