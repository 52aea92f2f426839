const { chatScripts } = require('../../_helpers');
const clineChat = require('../../_helpers/cline-chat');

module.exports = chatScripts({
  ...clineChat,
  input: '[data-testid="chat-input"]',
  modes: {
    item: '[data-testid="mode-switch"] [role="switch"]',
    active: '[aria-checked="true"]',
    current: '[data-testid="mode-switch"] [aria-checked="true"]',
  },
});
