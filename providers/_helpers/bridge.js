// What Muster itself runs in an IDE's page, whatever the provider. Each function stands alone, and is given the page tools.

/** Calls the binding with `topic` whenever what `selector` matches changes. It replaces the earlier watch of that topic. */
exports.watch = function watch(page, binding, topic, selector) {
  const stops = (globalThis[`${binding}_stops`] ??= {});
  stops[topic]?.();
  if (!selector) return;
  const tell = () => globalThis[binding]?.(topic);
  const display = (style) => /display: *([\w-]+)/.exec(style ?? '')?.[1];
  // A blinking caret and a fading scroll bar change styles all day.
  const matters = ({ attributeName, oldValue, target }) =>
    attributeName !== 'style' || display(oldValue) !== display(target.getAttribute('style'));
  const content = new MutationObserver((records) => records.some(matters) && tell());
  const size = new ResizeObserver(tell);
  let watched = [];
  const follow = () => {
    const found = page.all(selector);
    if (found.length === watched.length && found.every((element, index) => element === watched[index])) return;
    watched = found;
    content.disconnect();
    size.disconnect();
    for (const element of found) {
      content.observe(element, { subtree: true, childList: true, characterData: true, attributeOldValue: true });
      size.observe(element);
    }
    tell();
  };
  const structure = new MutationObserver(follow);
  structure.observe(document, { subtree: true, childList: true });
  follow();
  stops[topic] = () => [content, size, structure].forEach((observer) => observer.disconnect());
};

/** Which window this is. The desktop says so itself, and a browser's address does. */
exports.identify = function identify(_page, ownMark) {
  const { workspace } = globalThis.vscode?.context?.configuration?.() ?? {};
  const uri = workspace?.uri ?? workspace?.configPath;
  const query = new URLSearchParams(location.search);
  return {
    workspace: uri?.path ?? query.get('folder') ?? query.get('workspace') ?? undefined,
    remote: Boolean(uri && uri.scheme !== 'file'),
    own: Boolean(ownMark && document.getElementById(ownMark)),
  };
};

exports.holdsText = (_page, text) => document.documentElement?.outerHTML.includes(text) ?? false;

exports.matches = (page, selector) => page.all(selector).length > 0;

/**
 * Questions about the chat's own area: what `area` matches, else the workbench part around the input, else the part
 * that shows what was `said`. `aim` says where a click at a point would stray to, and `fence` stops scripted clicks
 * that stray. Both are given the `label` of the button that the user chose, and the `others` of the question.
 */
exports.chatArea = function chatArea(page, { area, input, said = [], wholeFrame }, question, value) {
  /** Enough to tell a message from other text, and too few to reach most links and lists, which Markdown spells out. */
  const START_LETTERS = 24;
  /** A fence falls by itself, should Muster be gone before it can lift it. */
  const FENCE_MS = 20_000;
  const BUTTONS = 'button, a, [role], [class*="button"], [class*="pointer"], vscode-button';
  const INPUTS = 'textarea, [contenteditable="true"], .native-edit-context';
  const letters = (text) => text.replace(/[^\p{L}\p{N}]+/gu, '');
  const squash = (text) => text.replace(/\s+/g, '').toLowerCase();
  const namesOf = (button) => [page.textOf(button), button.ariaLabel ?? '', button.title ?? ''].map(squash);
  // A label may lack its shortcut, as Run does in Run⏎.
  const isLabel = (text, label) => text.startsWith(squash(label)) && text.length <= squash(label).length + 12;

  function showing(start, element) {
    if (element.matches('script, style, .monaco-editor') || !letters(element.textContent).includes(start)) return [];
    const holders = [...element.children].filter((child) => letters(child.textContent).includes(start));
    return holders.length ? holders.flatMap((child) => showing(start, child)) : [element];
  }

  /** Of the parts that have an input, those that show most of the messages. */
  function aroundMessages() {
    const withInput = (element) =>
      element && (element.querySelector(INPUTS) ? element : withInput(element.parentElement));
    const scores = new Map();
    for (const start of new Set(said.map((text) => letters(text).slice(0, START_LETTERS)).filter(Boolean))) {
      const parts = showing(start, document.body).map((element) => element.closest('.part') ?? withInput(element));
      for (const part of new Set(parts)) {
        if (part?.querySelector(INPUTS) && !part.querySelector('.part')) scores.set(part, (scores.get(part) ?? 0) + 1);
      }
    }
    return [...scores.keys()].filter((part) => scores.get(part) === Math.max(...scores.values()));
  }

  if (question === 'unfence') return globalThis.__musterFence?.();
  let areas = page.all(area);
  if (!areas.length && wholeFrame) areas = [document.documentElement];
  if (!areas.length) areas = page.visible(input).flatMap((element) => element.closest('.part') ?? []);
  if (!areas.length) areas = aroundMessages();
  const inside = (element) => areas.some((one) => one.contains(element));

  if (question === 'holdsPoint') return inside(document.elementFromPoint(value.x, value.y));
  if (question === 'showsLabels') {
    const shown = areas.flatMap((one) => page.visible(BUTTONS, one)).flatMap(namesOf);
    return value.filter((label) => shown.some((text) => isLabel(text, label)));
  }

  /** Which of the question's labels a button bears. A script that looks for "allow" may find "Always Allow" first. */
  const meaningOf = (button) =>
    [value.label, ...value.others]
      .filter((label) => namesOf(button).some((text) => isLabel(text, label)))
      .sort((a, b) => b.length - a.length)[0];
  const buttonAt = (element) => {
    const button = element?.closest?.(BUTTONS);
    return button && (page.labelOf(button) ? button : buttonAt(button.parentElement));
  };
  const depthOf = (element) => (element ? 1 + depthOf(element.parentElement) : 0);

  /** A code block may have a Run button too. The question's own is the one that stands nearest to its other buttons. */
  function isChosen(button) {
    if (!button || meaningOf(button) !== value.label) return false;
    const shown = areas.flatMap((one) => page.visible(BUTTONS, one)).filter((one) => page.enabled(one));
    const others = shown.filter((one) => value.others.includes(meaningOf(one)));
    const around = (one) => (!one || others.some((other) => one.contains(other)) ? one : around(one.parentElement));
    const rivals = shown.filter((one) => meaningOf(one) === value.label);
    return rivals.every((rival) => depthOf(around(rival)) <= depthOf(around(button)));
  }

  let chosen;
  /** Once the chosen button is pressed, a click may follow on one that submits it. */
  function strayOf(element) {
    if (!inside(element)) return 'outside';
    const button = buttonAt(element);
    if (chosen) return button && button !== chosen && meaningOf(button) ? 'other' : undefined;
    if (!isChosen(button)) return 'other';
    chosen = button;
  }

  if (question === 'aim') return strayOf(document.elementFromPoint(value.x, value.y));
  globalThis.__musterFence?.();
  const fence = new AbortController();
  let strayed;
  const block = (event) => {
    const stray = !event.isTrusted && strayOf(event.target);
    if (!stray) return;
    strayed = stray;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click']) {
    addEventListener(type, block, { capture: true, signal: fence.signal });
  }
  setTimeout(() => fence.abort(), FENCE_MS);
  globalThis.__musterFence = () => (fence.abort(), strayed);
};

/**
 * Focuses the chat's input, selects all that it holds, and says what that is. With no selector it is the focused element.
 * `then` is `paste`, for a Monaco editor, or `caret`, which moves to the end.
 */
exports.input = async function input(page, selector, then, text) {
  // A file or a terminal may match a loose selector, and must never be typed into.
  const FOREIGN =
    '.xterm, .monaco-editor:is([data-uri^="file:"], [data-uri^="vscode-remote:"], [data-uri^="untitled:"])';
  const editable = (element) => element.isContentEditable || element.matches('textarea, input, .native-edit-context');
  const box = (element) => element.closest('.monaco-editor') ?? element;
  const usable = (element) => editable(element) && page.shows(box(element)) && !element.closest(FOREIGN);
  const candidates = selector ? page.all(selector) : document.hasFocus() ? [document.activeElement] : [];
  // Of several, such as a prompt that is being edited, the chat's own is the lowest.
  const bottom = (element) => box(element).getBoundingClientRect().bottom;
  const element = candidates.filter(usable).sort((a, b) => bottom(b) - bottom(a))[0];
  if (!element) return undefined;
  element.focus();
  if (document.activeElement !== element) return undefined;

  if (element.closest('.monaco-editor')) {
    const clipboard = (type, data) => {
      const clipboardData = new DataTransfer();
      if (data) clipboardData.setData('text/plain', data);
      element.dispatchEvent(new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true }));
      return clipboardData.getData('text/plain');
    };
    const mac = navigator.platform.startsWith('Mac');
    page.key({ key: 'a', code: 'KeyA', keyCode: 65, metaKey: mac, ctrlKey: !mac });
    // Only the lines in view are in the page, while a copy has all. That of an empty editor is one line break.
    const held = clipboard('copy').replace(/\r\n/g, '\n').replace(/^\n$/, '');
    // Typed text would be indented and have its brackets closed.
    if (then === 'paste') clipboard('paste', text);
    if (then === 'caret') page.key({ key: 'ArrowRight', code: 'ArrowRight', keyCode: 39 });
    return { kind: 'monaco', text: held };
  }
  if (element.select) {
    element.setSelectionRange(then === 'caret' ? element.value.length : 0, element.value.length);
    return { kind: 'field', text: element.value };
  }
  getSelection().selectAllChildren(element);
  if (then === 'caret') getSelection().collapseToEnd();
  // Rich editors learn of a selection from an event, which comes later.
  await page.sleep(20);
  return { kind: 'rich', text: element.innerText.replace(/\u00a0/g, ' ').replace(/\n$/, '') };
};
