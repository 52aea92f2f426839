const { chatScripts } = require('../../_helpers');
const vscodeChat = require('../../_helpers/vscode-chat');

module.exports = chatScripts({ ...vscodeChat });
