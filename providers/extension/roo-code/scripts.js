const { chatScripts } = require('../../_helpers');
const clineChat = require('../../_helpers/cline-chat');

module.exports = chatScripts({
  ...clineChat,
  root: '[data-testid="chat-view"]',
  sessions: { item: '[data-testid^="task-item-"]', label: '[data-testid="task-content"]' },
  models: {
    trigger: '[data-testid="dropdown-trigger"]',
    current: '[data-testid="dropdown-trigger"]',
    item: '[role="option"]',
  },
  modes: {
    trigger: '[data-testid="mode-selector-trigger"]',
    current: '[data-testid="mode-selector-trigger"]',
    item: '[role="option"]',
  },
});
