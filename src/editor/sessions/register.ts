import { registerToolDiffs } from '../chat/tool-diffs';
import type { Editor } from '../editor';
import { registerApprovalCommands } from './approval-commands';
import { registerApprovalsTree } from './approvals-tree';
import { registerSessionCommands } from './session-commands';
import { registerSessionsTree } from './sessions-tree';

export function register(editor: Editor): void {
  registerSessionCommands(editor);
  registerSessionsTree(editor);
  registerApprovalCommands(editor);
  registerApprovalsTree(editor);
  registerToolDiffs(editor);
}
