import { addCommand } from '../commands';
import type { Editor } from '../editor';

export function register(editor: Editor): void {
  editor.sessions.addRuntime('acp', async () => (await import('./create-runtime')).createRuntime(editor));
  addCommand(editor, 'muster.useWorkspaceMcpServers', async () =>
    (await import('./mcp-servers')).chooseWorkspaceServers(editor),
  );
}
