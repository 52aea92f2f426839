/** Where the keyboard goes when its place nearby is lost. It carries `data-focus-home`. */
const HOME = '[data-focus-home]';

const canFocus = (element: HTMLElement): boolean => element.checkVisibility() && !element.matches(':disabled');

/**
 * A browser drops the keyboard when the focused control is moved, removed, hidden or disabled, and a screen reader
 * loses its place with it. This hands it to the nearest home or focusable box around. Returns a function that ends it.
 */
export function keepFocus(root: HTMLElement): () => void {
  /** The control, then its ancestors as they were when it got the keyboard. */
  let path: HTMLElement[] = [];
  const changes = new MutationObserver(() => {
    const [control, ...around] = path as [HTMLElement, ...HTMLElement[]];
    const { activeElement, body } = document;
    if (activeElement === control && canFocus(control)) return;
    changes.disconnect();
    if (!document.hasFocus() || (activeElement !== control && activeElement !== body)) return;
    const nearby = around.flatMap((box) => [
      ...(box.hasAttribute('tabindex') ? [box] : []),
      ...box.querySelectorAll<HTMLElement>(HOME),
    ]);
    [control, ...nearby].find(canFocus)?.focus({ preventScroll: true });
  });

  // Nothing is watched while the user types at home or uses a pointer, so a stream pays nothing for this.
  function watch(event: FocusEvent): void {
    changes.disconnect();
    const whole = event.composedPath().filter((node) => node instanceof HTMLElement);
    path = whole.slice(whole.indexOf(event.target as HTMLElement));
    if (whole[0]!.matches(':focus-visible') && !path[0]!.matches(HOME))
      changes.observe(root, { subtree: true, childList: true, attributeFilter: ['disabled', 'hidden'] });
  }

  const ending = new AbortController();
  root.addEventListener('focusin', watch, ending);
  addEventListener('pointerdown', () => changes.disconnect(), ending);
  return () => {
    ending.abort();
    changes.disconnect();
  };
}
