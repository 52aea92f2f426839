/** How long VS Code waits for a chord's second key. */
const CHORD_MS = 5000;
const MODIFIERS = ['Shift', 'Control', 'Alt', 'Meta'];

/**
 * VS Code hears a webview's keys but does not hold them back. Ctrl+K would also go to a browser's address bar, and the
 * key after it would also be typed.
 */
export function leaveChordsToEditor(): void {
  let begunAt = -Infinity;
  function onKeyDown(event: KeyboardEvent): void {
    if (MODIFIERS.includes(event.key)) return;
    const isSecond = event.timeStamp - begunAt < CHORD_MS;
    const command = navigator.userAgent.includes('Macintosh') ? event.metaKey : event.ctrlKey;
    const isFirst = !isSecond && command && event.key === 'k' && !event.altKey;
    begunAt = isFirst ? event.timeStamp : -Infinity;
    if (isFirst || isSecond) event.preventDefault();
  }
  addEventListener('keydown', onKeyDown, { capture: true });
  addEventListener('blur', () => (begunAt = -Infinity));
}
