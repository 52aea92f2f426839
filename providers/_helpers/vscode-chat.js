// The chat that is built into VS Code, Insiders and VSCodium. It is found by classes, which hold in any display language.
const part = (selector) => `.monaco-list-row.response .value > ${selector}`;

const menu = {
  item: '.context-view .monaco-list-row[role="menuitemcheckbox"], .context-view .monaco-list-row[role="menuitemradio"]',
  label: '.title',
  active: '[aria-checked="true"]',
};
const MODEL =
  '.chat-input-toolbars .action-label:has(.model-picker-badge), .chat-input-toolbars [aria-label*="Pick Model"]';
const MODE = '.chat-mode-picker-item .action-label, .chat-input-toolbars [aria-label*="Set Agent"]';

module.exports = {
  root: '.chat-viewpane',
  closed: '.monaco-workbench.noauxiliarybar',
  input: '.interactive-input-editor :is(.native-edit-context, textarea.inputarea)',
  title: '.chat-view-title-label',
  messages: {
    rows: '.interactive-list .monaco-list-row',
    user: '.monaco-list-row.request',
    userAttribute: 'aria-label',
    assistant: part(
      ':is(.rendered-markdown, .chat-notification-widget, .chat-quota-error-widget, .chat-error-confirmation)',
    ),
    thought: part('.chat-thinking-box'),
    tool: part('.chat-tool-invocation-part:not(.has-confirmation)'),
    ignore: '.monaco-toolbar, .interactive-result-vulns',
    position: 'data-index',
    scroller: '.interactive-list .monaco-scrollable-element',
    lastRow: '.interactive-list .monaco-list-row[data-last-element="true"]',
  },
  // A draft turns the stop button into a menu for queueing it, and the last response may be scrolled out of view.
  busy: [
    '.chat-execute-toolbar .codicon-stop-circle',
    '.chat-most-recent-response.chat-response-loading',
    '.interactive-session:has(.monaco-list-row.response):not(:has(.chat-most-recent-response)) .chat-execute-toolbar .codicon-chevron-down',
  ].join(', '),
  stop: '.chat-execute-toolbar .codicon-stop-circle',
  stopKey: () =>
    navigator.platform.startsWith('Win')
      ? { key: 'Backspace', code: 'Backspace', keyCode: 8, altKey: true }
      : {
          key: 'Escape',
          code: 'Escape',
          keyCode: 27,
          [navigator.platform.startsWith('Mac') ? 'metaKey' : 'ctrlKey']: true,
        },
  approval: {
    area: '.chat-most-recent-response .chat-confirmation-widget-container:has(.chat-buttons .monaco-text-button)',
    message: '.chat-confirmation-widget-title, .chat-confirmation-widget-message',
    buttons: '.chat-buttons .monaco-text-button',
  },
  newChat: '.monaco-dropdown-with-default .codicon-plus, .title-actions [aria-label^="New Chat"]',
  sessions: {
    trigger: '.chat-view-title-label-container',
    item: '.quick-input-widget .quick-input-list .monaco-list-row',
    label: '.label-name',
    empty: '.quick-input-widget',
  },
  models: {
    ...menu,
    trigger: MODEL,
    current: `:is(${MODEL}) .chat-input-picker-label`,
    expand: '.context-view .monaco-list-row[aria-expanded="false"]',
  },
  modes: {
    ...menu,
    trigger: MODE,
    // A narrow view shows only the icon of a built-in mode.
    current: (page, root) =>
      page.textOf(root.querySelector('.chat-mode-picker-item .chat-input-picker-label')) ||
      ['Agent', 'Ask', 'Edit'].find((name) =>
        root.querySelector(`.chat-mode-picker-item .codicon-${name.toLowerCase()}`),
      ),
  },
  openKey: { key: 'i', alt: true },
  notifications: true,
};
