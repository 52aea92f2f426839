const { chatScripts } = require('../../_helpers');

module.exports = chatScripts({
  root: '[id="workbench.parts.auxiliarybar"]',
  closed: '.monaco-workbench.noauxiliarybar',
  input: '.chat-input-v2-input-box-editable',
  messages: {
    rows: '.chat-turn',
    user: '.user-chat-bubble-request__content-wrapper',
    assistant: '.assistant-chat-turn-content .chat-markdown',
  },
  busy: (page, root) =>
    /thinking|generating|running|searching/i.test(page.textOf(page.visible('.latest-assistant-bar', root)[0])) ||
    page.visible('button[class*="stop"], [aria-label*="stop" i]', root).length > 0,
  stop: 'button[class*="stop"], [aria-label*="stop" i]',
  approval: { area: ':is([class*="approval"], [class*="confirm"]):has(button)', buttons: 'button' },
  newChat: '[aria-label*="New Task"]',
  sessions: { item: '.chat-tab-header', active: '[aria-selected="true"], .active' },
  openKey: { key: 'l' },
  notifications: true,
});
