/** Runs in the page. Reads the chat that `chat` describes; `page` holds the page tools. */
module.exports = function chatReading(chat, page) {
  /** Several screenfuls. Muster keeps what came before. */
  const WINDOW_MESSAGES = 60;
  /** How many screenfuls of a virtual list are read to fill a gap. */
  const BACKFILL_SCREENS = 40;
  const { all, visible, textOf, labelOf, enabled } = page;

  /** A field is a function of the page and the root, or else a value for `otherwise`. */
  const ask = (field, root, otherwise) => (typeof field === 'function' ? field(page, root) : field && otherwise(field));

  function find() {
    const root = visible(chat.root).find((candidate) => candidate.querySelector(chat.input));
    if (root) return { root };
    if (visible(chat.root).length) return { problem: { error: `Nothing matches the input, ${chat.input}.` } };
    if (all(chat.root).length || all(chat.closed).length) return { problem: { status: 'panel_hidden', messages: [] } };
    return { problem: { error: `Nothing matches the chat, ${chat.root}. Is its panel open?` } };
  }

  function message(element, spec) {
    const is = (selector) => selector && element.matches(selector);
    const within = (selector) => (selector && element.querySelector(selector)) || element;
    const place = spec.position && element.closest(`[${spec.position}]`)?.getAttribute(spec.position);
    const position = place ? Number(place) : undefined;
    if (is(spec.user)) {
      const exact = spec.userAttribute && element.getAttribute(spec.userAttribute);
      const controls = new Set(all('button, [role="button"]', element).map(textOf).filter(Boolean));
      const lines = textOf(within(spec.userText))
        .split('\n')
        .filter((line) => !controls.has(line));
      return { role: 'user', content: exact || lines.join('\n').trim(), position };
    }
    if (is(spec.tool)) {
      const label = textOf(within(spec.toolLabel)).split('\n')[0];
      return { role: 'assistant', kind: 'tool', content: textOf(element), meta: { label }, position };
    }
    const content = page.markdown(within(spec.text), spec.ignore);
    return { role: 'assistant', kind: is(spec.thought) ? 'thought' : 'standard', content, position };
  }

  function messages(root) {
    return ask(chat.messages, root, (spec) => {
      const selector = [spec.user, spec.assistant, spec.thought, spec.tool].filter(Boolean).join(', ');
      const found = all(selector, root).filter((element) => !root.contains(element.parentElement.closest(selector)));
      if (!found.length && all(spec.rows, root).length) throw new Error(`Nothing matches the messages, ${selector}.`);
      const read = found.slice(-WINDOW_MESSAGES).map((element) => message(element, spec));
      return read.sort((a, b) => (a.position ?? 0) - (b.position ?? 0));
    })
      .filter(({ content }) => content)
      .slice(-WINDOW_MESSAGES);
  }

  /** A virtual list holds only what is in view. */
  const endHidden = (root) =>
    Boolean(chat.messages.lastRow) &&
    all(chat.messages.rows, root).length > 0 &&
    !root.querySelector(chat.messages.lastRow);

  async function scroll(root, screens) {
    const list = root.querySelector(chat.messages.scroller);
    const deltaY = screens * list.clientHeight;
    // Monaco's lists move 50 px for each 120 of the old wheelDeltaY, and take no account of deltaY.
    const wheel = { deltaY, wheelDeltaY: Math.round((-deltaY * 120) / 50), bubbles: true, cancelable: true };
    list.dispatchEvent(new WheelEvent('wheel', wheel));
    await page.sleep(50); // Code blocks are drawn a frame later.
  }

  async function scrollToEnd(root) {
    // Rows get their true height as they come into view, so the end moves.
    for (let pass = 0; pass < 3; pass++) await scroll(root, BACKFILL_SCREENS * 2);
  }

  /** Scrolls back to `since`, and down again. */
  async function messagesSince(root, since) {
    // A user who has scrolled up is reading, and keeps their place.
    if (!root.querySelector(chat.messages.scroller) || !root.querySelector(chat.messages.lastRow))
      return messages(root);
    const rows = new Map();
    for (let screen = 0; ; screen++) {
      for (const [position, parts] of Map.groupBy(messages(root), (read) => read.position)) {
        if (JSON.stringify(parts).length > JSON.stringify(rows.get(position) ?? '').length) rows.set(position, parts);
      }
      if (screen === BACKFILL_SCREENS || Math.min(...rows.keys()) <= since) break;
      await scroll(root, -0.9);
    }
    await scrollToEnd(root);
    return [...rows].sort(([a], [b]) => a - b).flatMap(([, parts]) => parts);
  }

  /** The buttons of the open question. They are looked for inside the chat alone. */
  function approval(root) {
    const spec = chat.approval;
    if (!spec || (spec.when && !spec.when(page, root))) return undefined;
    const fits = (button) => enabled(button) && labelOf(button) && (!spec.labels || spec.labels.test(labelOf(button)));
    const area = spec.area ? visible(spec.area, root).findLast((one) => visible(spec.buttons, one).some(fits)) : root;
    const found = area ? visible(spec.buttons, area).filter(fits) : [];
    const buttons = found.filter((button) => !found.some((other) => other !== button && button.contains(other)));
    // Without an area of its own, a lone button is more likely a control than a question.
    if (buttons.length < (spec.area ? 1 : 2)) return undefined;
    const said = ask(spec.message, root, (selector) => visible(selector, area).map(textOf).join('\n'));
    const without = (text, button) =>
      text.endsWith(textOf(button)) ? text.slice(0, text.length - textOf(button).length).trim() : text;
    return {
      buttons,
      message:
        said || (spec.area ? buttons.reduceRight(without, textOf(area)) : (messages(root).at(-1)?.content ?? '')),
    };
  }

  const current = (menu, root) =>
    menu && (ask(menu.current, root, (selector) => textOf(visible(selector, root)[0])) || undefined);

  const title = (root) => ask(chat.title, root, (selector) => all(selector, root)[0]?.textContent.trim());

  async function read({ since } = {}) {
    const { root, problem } = find();
    if (!root) return problem;
    const backfills = since !== undefined && chat.messages.scroller;
    const found = backfills ? await messagesSince(root, since) : messages(root);
    const asked = approval(root);
    const busy = ask(chat.busy, root, (selector) => visible(selector, root).length > 0);
    const input = root.querySelector(chat.input);
    return {
      id: ask(chat.id, root, (name) => root.getAttribute(name)) || title(root) || 'active',
      title: title(root),
      status: asked ? 'waiting_approval' : busy ? 'generating' : 'idle',
      messages: found,
      endHidden: endHidden(root) || undefined,
      inputContent: input.value ?? textOf(input.closest('.monaco-editor')?.querySelector('.view-lines') ?? input),
      activeModal: asked ? { message: asked.message, buttons: asked.buttons.map(labelOf) } : null,
      model: current(chat.models, root),
      mode: current(chat.modes, root),
    };
  }

  return { find, read, approval, current, title, endHidden, scrollToEnd };
};
