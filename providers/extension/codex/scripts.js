const { chatScripts } = require('../../_helpers');

module.exports = chatScripts({
  webview: true,
  root: 'body',
  input: '.ProseMirror[contenteditable="true"]',
  title: '[style*="view-transition-name: header-title"]',
  messages: {
    rows: '[data-content-search-turn-key]',
    user: '[data-content-search-unit-key$=":user"]',
    assistant: '[data-content-search-unit-key$=":assistant"]',
  },
  busy: 'button[class*="size-token-button-composer"] svg[fill="currentColor"]',
  stop: 'button[class*="size-token-button-composer"]:has(svg[fill="currentColor"])',
  approval: {
    area: '[class*="request-input-panel"]:has([role="radio"], [role="option"])',
    buttons: '[role="radio"], [role="option"]',
    submit: /^Submit/,
  },
  newChat: '[aria-label="New chat"]',
});
