const { chatScripts } = require('../../_helpers');
const clineChat = require('../../_helpers/cline-chat');

module.exports = chatScripts({
  ...clineChat,
  input: 'textarea[placeholder*="Type your task" i], textarea.chat-text-area',
  models: {
    trigger: 'button[title="Select API configuration"]',
    current: 'button[title="Select API configuration"]',
    item: '[role="option"], [cmdk-item]',
  },
  modes: {
    trigger: 'button[title="Select mode for interaction"]',
    current: 'button[title="Select mode for interaction"]',
    item: '[role="option"], [cmdk-item]',
  },
  notifications: true,
});
