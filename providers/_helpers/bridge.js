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
 * Questions about the chat's own area: what `area` matches, else the workbench part around the input, else everything.
 * `fence` stops scripted clicks outside it until `unfence`.
 */
exports.chatArea = function chatArea(page, { area, input }, question, value) {
  const named = page.all(area);
  const around = page.visible(input).flatMap((element) => element.closest('.part') ?? []);
  const areas = [named, around, [document.documentElement]].find((found) => found.length);
  const inside = (element) => areas.some((one) => one.contains(element));
  const squash = (text) => text.replace(/\s+/g, '').toLowerCase();
  if (question === 'holdsPoint') return inside(document.elementFromPoint(value.x, value.y));
  if (question === 'showsLabels') {
    const candidates = areas.flatMap((one) =>
      page.visible('button, a, [role], [class*="button"], [class*="pointer"], vscode-button', one),
    );
    const shown = candidates
      .flatMap((element) => [page.textOf(element), element.ariaLabel ?? '', element.title ?? ''])
      .map(squash);
    // A label may lack its shortcut, as Run does in Run⏎.
    const isLabel = (text, label) => text.startsWith(squash(label)) && text.length <= squash(label).length + 12;
    return value.filter((label) => shown.some((text) => isLabel(text, label)));
  }
  const strayed = globalThis.__musterFence?.();
  delete globalThis.__musterFence;
  if (question === 'unfence') return Boolean(strayed);
  const fence = new AbortController();
  let blocked = false;
  const block = (event) => {
    if (event.isTrusted || inside(event.target)) return;
    blocked = true;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click']) {
    addEventListener(type, block, { capture: true, signal: fence.signal });
  }
  globalThis.__musterFence = () => (fence.abort(), blocked);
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
