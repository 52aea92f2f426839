const { chatScripts } = require('../../_helpers');

module.exports = chatScripts({
  root: '[data-composer-id]',
  closed: '.monaco-workbench.noauxiliarybar',
  input: '.aislash-editor-input[contenteditable="true"]',
  id: 'data-composer-id',
  messages: {
    rows: '.composer-human-ai-pair-container > *',
    user: '.composer-human-message',
    assistant:
      '.composer-rendered-message:not(:has(.composer-human-message, .composer-tool-former-message, .ui-step-group-collapsible))',
    thought: '.ui-step-group-collapsible',
    tool: '.composer-tool-former-message',
  },
  busy: (page, root) => ['thinking', 'streaming', 'generating'].includes(root.dataset.composerStatus),
  approval: {
    area: '.run-command-review-active',
    message: '.composer-rendered-message',
    buttons: 'button, [role="button"], .cursor-pointer',
    labels: /^(Run|Skip|Allow|Accept|Reject)/,
  },
  newChat: 'a.action-label.codicon-add-two, [aria-label*="New Chat"], [aria-label*="New Composer"]',
  sessions: {
    anywhere: true,
    item: '.agent-sidebar-cell',
    label: '.agent-sidebar-cell-text',
    active: '[data-selected="true"]',
  },
  models: {
    trigger: '.ui-model-picker__trigger, .composer-unified-dropdown-model',
    current: '.ui-model-picker__trigger, .composer-unified-dropdown-model',
    item: ':is([data-testid="model-picker-menu"], .ui-model-picker__menu, .typeahead-popover) :is([role^="menuitem"], .composer-unified-context-menu-item)',
    label: '.ui-menu__title, .monaco-highlighted-label',
    active: '[aria-checked="true"], [data-is-selected="true"]',
  },
  modes: {
    trigger: '.composer-unified-dropdown:not(.composer-unified-dropdown-model)',
    current: '.composer-unified-dropdown:not(.composer-unified-dropdown-model)',
    item: '.composer-unified-context-menu-item',
    label: '.monaco-highlighted-label',
    active: '[data-is-selected="true"]',
  },
  openKey: { key: 'l' },
  notifications: true,
});
