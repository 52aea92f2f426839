const { chatScripts } = require('../../_helpers');

module.exports = chatScripts({
  webview: true,
  root: 'body',
  input: '.tiptap.ProseMirror',
  title: '.kiro-tabs-item:is(.active, [aria-selected="true"]) .kiro-tabs-item-label',
  messages: (page, root) =>
    page.all('.kiro-chat-message', root).flatMap((row) => {
      if (!page.textOf(row.querySelector('.kiro-chat-message-role')).includes('Kiro')) {
        return { role: 'user', content: page.textOf(row.querySelector('.kiro-chat-message-body')) };
      }
      const PARTS = '.kiro-chat-message-markdown, div[class*="kiro-thought"], div[class*="agent-outcome"]';
      return page
        .all(PARTS, row)
        .filter((part) => !part.parentElement.closest(PARTS))
        .map((part) => {
          const label = page.textOf(part.querySelector('.agent-outcome-label'));
          if (label) return { role: 'assistant', kind: 'tool', content: page.textOf(part), meta: { label } };
          return {
            role: 'assistant',
            kind: part.matches('[class*="kiro-thought"]') ? 'thought' : 'standard',
            content: page.markdown(part),
          };
        });
    }),
  busy: (page, root) =>
    /working|cancel/i.test(page.textOf(page.visible('.kiro-snackbar', root)[0])) ||
    page.visible('.codicon-debug-stop, .kiro-button[data-loading="true"]', root).length > 0,
  approval: {
    when: (page, root) => /waiting|input/i.test(page.textOf(page.visible('.kiro-snackbar', root)[0])),
    area: '.kiro-snackbar',
    message: '.kiro-snackbar-title, .thinking-text',
    buttons: '.kiro-snackbar-actions button',
  },
  newChat: (page, root) =>
    page.visible('.kiro-icon-button', root).find((button) => /\b(new|add)\b/i.test(page.labelOf(button))),
  sessions: { item: '.kiro-tabs-item', label: '.kiro-tabs-item-label', active: '.active, [aria-selected="true"]' },
  models: {
    trigger: '.kiro-dropdown-trigger',
    current: '.kiro-dropdown-selected-text',
    item: '.kiro-dropdown-item, [role="menuitem"], [role="option"]',
  },
  notifications: true,
});
