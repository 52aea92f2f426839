const { chatScripts } = require('../../_helpers');

module.exports = chatScripts({
  root: '.antigravity-agent-side-panel, #conversation',
  closed: '.monaco-workbench.noauxiliarybar',
  input: '[contenteditable="true"]',
  messages: {
    user: 'div[class*="bg-gray-500/10"].select-text, div[class*="bg-gray-500/15"].select-text',
    userText: '[class*="whitespace-pre-wrap"]',
    assistant: '.leading-relaxed.select-text',
    thought: 'button + * .leading-relaxed.select-text',
    tool: 'div[data-tooltip-id].cursor-pointer.text-sm, :has(> div.mb-1.px-2.py-1):has(pre)',
  },
  busy: '[class*="bg-red-500"], .leading-relaxed [class*="animate-markdown"]',
  stop: '[class*="bg-red-500"]',
  approval: { buttons: 'button', labels: /^(Run|Reject|Allow|Always Allow|Deny)(?![a-z])/ },
  newChat: 'a:has(+ [data-past-conversations-toggle="true"])',
  sessions: {
    trigger: '[data-past-conversations-toggle="true"]',
    item: '[class*="cursor-pointer"][class*="justify-between"][class*="rounded-md"]:has(span span)',
    label: 'span span',
    active: '[class*="focusBackground"]',
  },
  models: {
    trigger: '.flex.min-w-0.max-w-full.cursor-pointer.items-center',
    current: '.flex.min-w-0.max-w-full.cursor-pointer.items-center',
    item: '.px-2.py-1.flex.items-center.justify-between.cursor-pointer',
    label: '.text-xs.font-medium',
    active: '[class*="bg-gray-500/20"]',
  },
  modes: {
    trigger: 'button.py-1.pl-1.pr-2',
    current: 'button.py-1.pl-1.pr-2',
    item: '.text-xs.px-2.pb-1.opacity-80 ~ * .font-medium',
  },
  notifications: true,
});
