/** Runs in the page, for the provider console: proposes selectors, and says where their matches are. */
exports.inspect = function inspect(page, question, value) {
  /** More outlines than this say nothing. */
  const MAX_MATCHES = 200;
  const MAX_PROPOSALS = 12;
  /** The rarest name of one button may not be that of the next. */
  const OWN_NAMES = 5;
  const TEXT_CHARS = 80;
  // Generated names, such as list_id_2 and message_07S1Yg, and those of a passing state, do not last.
  const GENERATED = /\d|^(css|sc|jsx)-|[:/[\]]/;
  const PASSING =
    /^(active|focused|selected|hover(ed)?|visible|hidden|disabled|expanded|collapsed|checked|empty|clickable)$|^(has|is|no|show|hide)-|-(hovered|loading)$|most-recent/;
  const HASHED = /^([a-z]{4,}_)[\w-]{5,8}$/i;

  const quoted = (name, text, operator = '') => `[${name}${operator}=${JSON.stringify(text)}]`;

  /** Ways to name an element by itself, the most lasting first. Roles and labels change with updates and languages. */
  function names(element) {
    const attribute = (name) => (element.getAttribute(name) ? [quoted(name, element.getAttribute(name))] : []);
    const classes = [...element.classList].filter((name) => !PASSING.test(name));
    const plain = classes.filter((name) => !GENERATED.test(name)).map((name) => `.${CSS.escape(name)}`);
    const stems = classes.flatMap((name) => (GENERATED.test(name) && HASHED.exec(name)?.[1]) || []);
    return [
      ...['data-testid', 'data-test-id'].flatMap(attribute),
      ...(element.id && !GENERATED.test(element.id)
        ? [/^[\w-]+$/.test(element.id) ? `#${element.id}` : quoted('id', element.id)]
        : []),
      ...plain.sort((a, b) => page.all(a).length - page.all(b).length),
      ...stems.map((stem) => quoted('class', stem, '*')),
    ];
  }

  /** With no name of its own, it goes by its tag under the nearest named ancestor. */
  function selectorOf(element) {
    const [own] = names(element);
    if (own) return own;
    const tag = element.localName + (element.isContentEditable ? '[contenteditable]' : '');
    for (let above = element.parentElement; above; above = above.parentElement) {
      if (names(above).length) return `${names(above)[0]} ${tag}`;
    }
    return tag;
  }

  /** A click on an editor lands on its text, while typing goes elsewhere. */
  function meant(element) {
    const editor = element.closest('.monaco-editor')?.querySelector('.native-edit-context, textarea.inputarea');
    return editor ?? element.closest('[contenteditable="true"], button, [role="button"]') ?? element;
  }

  if (question === 'size') return { width: innerWidth, height: innerHeight };

  if (question === 'query') {
    const found = page.all(value);
    const matches = found.slice(0, MAX_MATCHES).map((element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      const text = page.labelOf(element).slice(0, TEXT_CHARS);
      return { tag: element.localName, text, box: page.shows(element) ? { x, y, width, height } : undefined };
    });
    return { count: found.length, matches };
  }

  if (question === 'pick') {
    const hit = document.elementFromPoint(value.x, value.y);
    if (!hit) return undefined;
    const selectors = new Set(names(meant(hit)).slice(0, OWN_NAMES));
    for (let element = meant(hit); element && selectors.size < MAX_PROPOSALS; element = element.parentElement) {
      if (!selectors.size || names(element).length) selectors.add(selectorOf(element));
    }
    const proposals = [...selectors].map((selector) => ({ selector, count: page.all(selector).length }));
    return { isFrame: hit.localName === 'iframe', proposals };
  }

  // The chat's area: the smallest element with a name of its own that holds the input and the messages.
  const [input, ...others] = value.map((selector) => page.all(selector));
  for (let element = input.at(-1)?.parentElement; element; element = element.parentElement) {
    const name = names(element).find((candidate) => page.all(candidate).length === 1);
    const holds = (found) => !found.length || found.some((one) => element.contains(one));
    if (name && others.every(holds)) return name;
  }
  return 'body';
};
