const { chatScripts } = require('../../_helpers');

module.exports = chatScripts({
  webview: true,
  root: 'body',
  input: '[class*="messageInput_"][contenteditable]',
  title: '[class*="titleText"]',
  messages: {
    user: '[class*="userMessageContainer_"]',
    assistant: '[class*="timelineMessage_"]',
    thought: '[class*="timelineMessage_"]:has(details[class*="thinking"])',
    tool: '[class*="timelineMessage_"]:has([class*="toolUse"])',
    toolLabel: '[class*="toolNameText"]',
  },
  busy: (page, root) => page.visible('[class*="spinnerRow_"]', root).some(page.textOf),
  approval: { buttons: 'button, [role="button"], [role="option"], [role="radio"]', labels: /^\d?\W*(Yes|No)\b/ },
  newChat: '[aria-label="New session"]',
  modes: {
    trigger: 'button[class*="footerButtonPrimary_"]',
    current: 'button[class*="footerButtonPrimary_"]',
    item: '[class*="menuItemV2"]',
    label: '[class*="menuItemLabel"]',
  },
});
