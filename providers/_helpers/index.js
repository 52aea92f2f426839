// What provider scripts share. All but chatScripts and isNoiseText return page code, to put into a script.
const chatScripts = require('./chat-scripts');
const htmlToMd = require('./markdown');

const json = JSON.stringify;

/** Declares `doc`: the content of the webview around which the script runs, if `selector` matches in it, else the script's own document. */
const getWebviewDoc = (selector = 'body') => `
  const doc = [...document.querySelectorAll('iframe')]
    .map((frame) => frame.contentDocument)
    .find((content) => content?.querySelector(${json(selector)})) ?? document;`;

/** Declares `fiber`: the React fiber of the first element that one of `selectors` matches, or null. */
const getFiber = (selectors) => `
  const fiber = ${json([selectors].flat())}
    .map((selector) => (typeof doc === 'undefined' ? document : doc).querySelector(selector))
    .map((element) => element?.[Object.keys(element).find((key) => key.startsWith('__reactFiber'))])
    .find(Boolean) ?? null;`;

async function submit(text, target) {
  const input = typeof target === 'string' ? document.querySelector(target) : target;
  if (!input) throw new Error('There is no input to type into.');
  const page = input.ownerDocument;
  input.focus();
  if (input.select) input.select();
  else page.getSelection().selectAllChildren(input);
  // Unlike setting the value, this reaches React, Lexical and ProseMirror alike.
  page.execCommand('insertText', false, text);
  await new Promise((resolve) => setTimeout(resolve, 50));
  for (const type of ['keydown', 'keypress', 'keyup']) {
    const enter = { key: 'Enter', code: 'Enter', keyCode: 13, bubbles: true, cancelable: true };
    input.dispatchEvent(new page.defaultView.KeyboardEvent(type, enter));
  }
}

/** Types the variable `varName` into the element or selector that `selectorExpr` gives, and presses Enter. For async code. */
const typeAndSubmit = (varName, selectorExpr) => `await (${submit})(${varName}, ${selectorExpr});`;

/** Waits for an element, and gives it, or null after `timeout` milliseconds. For async code. */
const waitFor = (selector, timeout = 5000) => `await new Promise((resolve) => {
    const scope = typeof doc === 'undefined' ? document : doc;
    const end = (element) => (observer.disconnect(), clearTimeout(timer), resolve(element));
    const look = () => scope.querySelector(${json(selector)}) && end(scope.querySelector(${json(selector)}));
    const observer = new MutationObserver(look);
    const timer = setTimeout(end, ${Number(timeout)}, null);
    observer.observe(scope, { childList: true, subtree: true, attributes: true });
    look();
  });`;

/** Declares `htmlToMd(element, ignoreSelector?)`. */
const htmlToMdCode = () => String(htmlToMd);

/** Whether a text is a chat's own furniture. With no text it declares the same function in the page. */
function isNoiseText(text) {
  if (arguments.length === 0) return String(isNoiseText);
  return /^(|copy|copied|retry|thinking|generating|loading|working|thought for \d+\s?\w*)[.…!]*$/i.test(
    String(text ?? '').trim(),
  );
}

module.exports = { chatScripts, getWebviewDoc, getFiber, typeAndSubmit, waitFor, htmlToMdCode, isNoiseText };
