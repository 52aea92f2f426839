const { chatScripts } = require('../../_helpers');

module.exports = chatScripts({
  root: '[id="windsurf.cascadePanel"], .chat-client-root',
  closed: '.monaco-workbench.noauxiliarybar',
  input: '[contenteditable="true"]',
  id: (page) =>
    page
      .visible('[id^="cascade-tab-"]')
      .find((tab) => tab.matches('.bg-ide-tab-active-background-color, :has(.bg-ide-tab-active-background-color)'))?.id,
  messages: {
    user: '.cascade-scrollbar .justify-end [class*="whitespace-pre-wrap"]',
    assistant: '.cascade-scrollbar .prose',
    tool: '.terminal-text, [class*="bg-ide-terminal-background"]',
    ignore: '.mark-js-ignore',
  },
  busy: (page, root) =>
    page.prop(root.querySelector('[contenteditable="true"]'), 'isRunning') ??
    page.visible('button', root).some((button) => page.labelOf(button).startsWith('Stop')),
  stop: (page, root) => page.visible('button', root).find((button) => page.labelOf(button).startsWith('Stop')),
  approval: {
    buttons: 'button, [role="button"], .monaco-button',
    labels: /^(Run|Skip|Accept|Reject|Approve|Allow|Deny)\b(?! all)/i,
  },
  newChat: ':has(> .lucide-plus)',
  sessions: {
    anywhere: true,
    item: '[id^="cascade-tab-"]',
    label: '.truncate',
    active: '.bg-ide-tab-active-background-color',
  },
  openKey: { key: 'l' },
  notifications: true,
});
