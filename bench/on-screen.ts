// Times what a user sees by the page's own clock. In code-server a webview is a frame of the same origin, so one page can watch them all.
import type { Page } from 'playwright-core';

const LIMIT_MS = 60_000;

/** From the last click or key that `act` makes, or else from its start, until `selector` matches something with `text` in it. */
export async function msUntilShown(page: Page, selector: string, text: string, act: () => unknown): Promise<number> {
  await page.evaluate(`void (window.timing = new Promise((resolve, reject) => {
    let start = performance.now();
    const ended = new AbortController();
    const documents = (outer) =>
      [outer, ...[...outer.querySelectorAll('iframe')].flatMap(({ contentDocument: inner }) => (inner ? documents(inner) : []))];
    for (const each of documents(document))
      for (const type of ['click', 'keydown', 'input'])
        each.addEventListener(type, () => (start = performance.now()), { capture: true, signal: ended.signal });
    const says = (element) => (element.value || element.textContent).replaceAll('\\u00a0', ' ').includes(${JSON.stringify(text)});
    const look = () => {
      const ms = performance.now() - start;
      const shown = documents(document).some((each) => [...each.querySelectorAll(${JSON.stringify(selector)})].some(says));
      if (!shown && ms < ${LIMIT_MS}) return setTimeout(look, 4);
      ended.abort();
      if (shown) resolve(ms);
      else reject(new Error(${JSON.stringify(`No ${selector} came to say "${text}".`)}));
    };
    look();
  }))`);
  await act();
  return page.evaluate('window.timing');
}
