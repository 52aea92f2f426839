/** Runs in the page. What chat scripts do with elements. */
module.exports = function pageTools() {
  /** For a menu to open or a click to take effect on a busy machine. */
  const WAIT_MS = 3000;
  /** React keeps a list's data this far above its first row at most. */
  const FIBER_LEVELS = 25;

  const shows = (element) =>
    element.checkVisibility({ visibilityProperty: true }) && element.getClientRects().length > 0;
  const all = (selector, scope = document) => (selector && scope ? [...scope.querySelectorAll(selector)] : []);
  const visible = (selector, scope) => all(selector, scope).filter(shows);
  const textOf = (element) => (element?.innerText ?? element?.textContent ?? '').replace(/\u00a0/g, ' ').trim();
  const labelOf = (element) =>
    (textOf(element) || element?.getAttribute('aria-label') || element?.title || '').replace(/\s+/g, ' ');
  const enabled = (element) => !element.matches(':disabled, [disabled], [aria-disabled="true"], .disabled');
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

  /** Resolves to what `probe` finds, or to undefined if it finds nothing in time. */
  async function until(probe, timeoutMs = WAIT_MS) {
    for (const deadline = Date.now() + timeoutMs; !probe() && Date.now() < deadline;) await sleep(20);
    return probe() || undefined;
  }

  /** All the events of a real click, as widgets differ in which they heed. `done` can end it once the button is down. */
  function press(element, done = () => false) {
    const { x, y, width, height } = element.getBoundingClientRect();
    const at = { clientX: x + width / 2, clientY: y + height / 2 };
    const fields = { ...at, bubbles: true, cancelable: true, composed: true, view: window, detail: 1 };
    const pointer = { ...fields, pointerType: 'mouse', isPrimary: true };
    element.dispatchEvent(new PointerEvent('pointerdown', pointer));
    element.dispatchEvent(new MouseEvent('mousedown', fields));
    if (done()) return;
    element.dispatchEvent(new PointerEvent('pointerup', pointer));
    element.dispatchEvent(new MouseEvent('mouseup', fields));
    element.dispatchEvent(new MouseEvent('click', fields));
  }

  function key(fields, target = document.activeElement) {
    for (const type of ['keydown', 'keyup']) {
      target.dispatchEvent(new KeyboardEvent(type, { ...fields, bubbles: true, cancelable: true }));
    }
  }

  /** The nearest React prop of that name, from `element` upwards. */
  function prop(element, name, fits = (value) => value !== undefined) {
    let fiber = element?.[Object.keys(element).find((field) => field.startsWith('__reactFiber'))];
    for (let level = 0; fiber && level < FIBER_LEVELS; level++, fiber = fiber.return) {
      if (fits(fiber.memoizedProps?.[name])) return fiber.memoizedProps[name];
    }
  }

  return { shows, all, visible, textOf, labelOf, enabled, sleep, until, press, key, prop };
};
