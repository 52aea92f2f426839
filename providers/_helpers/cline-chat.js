// What Cline shares with Roo Code and PearAI, which descend from it.
module.exports = {
  webview: true,
  root: '#root',
  input: 'textarea',
  /** React holds every message, also those scrolled out of the list. */
  messages: (page, root) => {
    const SKIPPED = /^(checkpoint_|api_req_|shell_integration_warning|resume_)/;
    const list = root.querySelector('[data-testid="virtuoso-item-list"]');
    if (!list?.firstElementChild) return [];
    const items = page.prop(list.firstElementChild, 'data', Array.isArray);
    if (!items) throw new Error('The message list has no React prop "data".');
    const parsed = (text) => {
      try {
        return JSON.parse(text) ?? {};
      } catch {
        return {};
      }
    };
    const read = ({ say, ask, text = '', partial }) => {
      const type = say ?? ask ?? '';
      if (SKIPPED.test(type)) return [];
      if (type === 'task' || type.startsWith('user_feedback')) return { role: 'user', content: text };
      if (type === 'reasoning') return { role: 'assistant', kind: 'thought', content: text };
      const { tool, path, question, response } = parsed(text);
      if (!/^(tool|command|use_mcp_server|browser_action)/.test(type)) {
        return { role: 'assistant', content: question ?? response ?? text };
      }
      const label = tool ? [tool, path].filter(Boolean).join(' ') : text.split('\n')[0];
      return { role: 'assistant', kind: 'tool', content: text, meta: { label, isRunning: partial } };
    };
    // The first prompt heads the task, outside the list.
    const header = root.querySelector('.font-bold + .ml-1, [data-testid="task-header"]');
    const first = page.prop(header ?? list, 'task', (task) => task?.text)?.text ?? page.textOf(header);
    return [{ role: 'user', content: first }, ...items.flat().flatMap(read)];
  },
  busy: (page, root) => page.visible('button, vscode-button', root).some((button) => page.labelOf(button) === 'Cancel'),
  stop: (page, root) => page.visible('button, vscode-button', root).find((button) => page.labelOf(button) === 'Cancel'),
  // Whole labels, so that the Auto-approve control is never one of them.
  approval: { buttons: 'button, vscode-button', labels: /^(Approve|Proceed( \w+)*|Run( Command)?|Save|Reject)$/ },
  newChat: '[aria-label="Start a New Task"], [title="Close task and start a new one"]',
};
