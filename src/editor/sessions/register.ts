import { registerToolDiffs } from '../chat/tool-diffs';
import type { Editor } from '../editor';
import { registerApprovalCommands } from './approval-commands';
import { registerApprovalsTree } from './approvals-tree';
import { registerSessionCommands } from './session-commands';
import { registerSessionsTree } from './sessions-tree';
import { registerWalkthrough } from './walkthrough';

export function register(editor: Editor): void {
  registerSessionCommands(editor);
  registerSessionsTree(editor);
  registerApprovalCommands(editor);
  registerApprovalsTree(editor);
  registerToolDiffs(editor);
  registerWalkthrough(editor);
}
