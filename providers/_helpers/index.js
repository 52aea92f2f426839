// What provider scripts share. All but chatScripts and isNoiseText return page code, to put into a script.
const chatScripts = require('./chat-scripts');
const htmlToMd = require('./markdown');

const json = JSON.stringify;

/** Declares `_doc`: the content of the frame `_iframe` that `selector` matches, else the script's own document. */
const getWebviewDoc = (selector = 'iframe') => `
  const _iframe = document.querySelector(${json(selector)});
  const _doc = _iframe?.contentDocument ?? document;`;

function reactState(elements, maxDepth) {
  for (const element of elements.filter(Boolean)) {
    let fiber = element[Object.keys(element).find((key) => key.startsWith('__reactFiber'))];
    for (let depth = 0; fiber && depth < maxDepth; depth++, fiber = fiber.return) {
      for (let hook = fiber.memoizedState; hook; hook = hook.next) {
        if (hook.memoizedState && typeof hook.memoizedState === 'object') return hook.memoizedState;
      }
    }
  }
  return null;
}

/** In the webview's content if `getWebviewDoc` came first. */
const firstMatch = (selector) => `(typeof _doc === 'undefined' ? document : _doc).querySelector(${json(selector)})`;

/** Declares `_fiberData`: the nearest object in a React hook's state, from a match of `selectors` upwards, or null. */
const getFiber = (selectors, maxDepth = 200) => `
  let _fiberData = (${reactState})([${[selectors].flat().map(firstMatch)}], ${Number(maxDepth)});`;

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

/** An expression for async code: the element once it shows, or null after `timeout` milliseconds. */
const waitFor = (selector, timeout = 5000) => `await (async (deadline) => {
    for (; Date.now() < deadline; await new Promise((resolve) => setTimeout(resolve, 20))) {
      const element = ${firstMatch(selector)};
      if (element?.checkVisibility()) return element;
    }
    return null;
  })(Date.now() + ${Number(timeout)})`;

/** Declares `htmlToMd(element, ignoreSelector?)`, and `childrenToMd(element)`, which leaves out the element's own mark. */
const htmlToMdCode = () => `${htmlToMd}
  function childrenToMd(element) {
    const holder = document.createElement('div');
    holder.append(...element.cloneNode(true).childNodes);
    return htmlToMd(holder);
  }`;

/** Whether a text is a chat's own furniture. With no text it declares the same function in the page. */
function isNoiseText(text) {
  if (arguments.length === 0) return String(isNoiseText);
  return /^(|copy|copied|retry|thinking|generating|loading|working|thought for \d+\s?\w*)[.…!]*$/i.test(
    String(text ?? '').trim(),
  );
}

module.exports = { chatScripts, getWebviewDoc, getFiber, typeAndSubmit, waitFor, htmlToMdCode, isNoiseText };
