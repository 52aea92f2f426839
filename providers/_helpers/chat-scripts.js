const chatActions = require('./chat-actions');
const chatReading = require('./chat-reading');
const htmlToMd = require('./markdown');
const pageTools = require('./page-tools');

/** Each script, and the field of a chat's description without which it does not exist. */
const CHAT_SCRIPTS = {
  readChat: 'root',
  sendMessage: 'input',
  focusEditor: 'input',
  resolveAction: 'approval',
  stopGeneration: 'stop',
  newSession: 'newChat',
  listSessions: 'sessions',
  switchSession: 'sessions',
  listModels: 'models',
  setModel: 'models',
  listModes: 'modes',
  setMode: 'modes',
  openPanel: 'openKey',
};
/** These are about the window, so they run in its main frame even when the chat is in a webview. */
const WINDOW_SCRIPTS = { listNotifications: 'notifications', dismissNotification: 'notifications' };
/** Where a script's one parameter goes when it is passed bare. */
const BARE_PARAMETER = { switchSession: 'title', setModel: 'model', setMode: 'mode' };

/** Like JSON, but functions and regular expressions stay what they are. */
function source(value) {
  if (typeof value === 'function' || value instanceof RegExp) return String(value);
  if (value === null || typeof value !== 'object' || Array.isArray(value)) return JSON.stringify(value);
  return `{${Object.entries(value).map(([name, field]) => `${JSON.stringify(name)}:${source(field)}`)}}`;
}

function script(chat, name) {
  return (given) => {
    const params = typeof given === 'string' ? { [BARE_PARAMETER[name] ?? 'text']: given } : (given ?? {});
    return `(async () => {
  const chat = ${source(chat)};
  const page = { ...(${pageTools})(), markdown: ${htmlToMd} };
  const reading = (${chatReading})(chat, page);
  try {
    return JSON.stringify(await (${chatActions})(chat, page, reading).${name}(${name === 'sendMessage' ? '' : JSON.stringify(params)}));
  } catch (error) {
    return JSON.stringify({ error: error.message });
  }
})()`;
  };
}

/** Makes a provider's scripts from a description of its chat. */
module.exports = function chatScripts(described) {
  // An IDE update may turn a text box into a combo box, and it is still the same input.
  const input = described.input?.replace(/\[role=(["']?)textbox\1\]/g, ':is([role="textbox"], [role="combobox"])');
  const chat = { ...described, input };
  const prefixed = (name) => (chat.webview ? `webview${name[0].toUpperCase()}${name.slice(1)}` : name);
  const made = (table, nameOf) =>
    Object.entries(table).flatMap(([name, field]) => (chat[field] ? [[nameOf(name), script(chat, name)]] : []));
  return Object.fromEntries([...made(CHAT_SCRIPTS, prefixed), ...made(WINDOW_SCRIPTS, (name) => name)]);
};
