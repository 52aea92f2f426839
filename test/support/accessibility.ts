// Checks of one page or webview. Each gives its findings as lines.
import { readFileSync } from 'node:fs';
import type { Frame } from 'playwright-core';

const AXE = readFileSync(require.resolve('axe-core/axe.min.js'), 'utf8');
/** Radio buttons, boxes that scroll, and what a virtual list draws as Tab scrolls it, which also drops other rows. */
const STOPS_BETWEEN = 10;

export async function axeFindings(frame: Frame): Promise<string[]> {
  if (!(await frame.evaluate('"axe" in window'))) await frame.evaluate(AXE);
  return frame.evaluate(`axe.run({ preload: false, resultTypes: ['violations'] }).then(({ violations }) =>
    violations.flatMap(({ id, nodes }) => nodes.map((node) => id + ': ' + node.html + ' ' + node.failureSummary)))`);
}

/** Presses Tab from the first control to the last. Each must be reached, in the page's order, and show that it is. */
export async function keyboardFindings(frame: Frame): Promise<string[]> {
  const stops = await frame.evaluateHandle(() => {
    const controls =
      'a[href], button, input, textarea, select, [tabindex="0"], vscode-textfield, vscode-textarea, vscode-single-select, vscode-checkbox';
    const isSkipped = (one) => one.matches(':disabled, [tabindex="-1"], [type="radio"], .popup, .popup *');
    return [...document.querySelectorAll(controls)].filter((one) => one.checkVisibility() && !isSkipped(one));
  });
  const count = await stops.evaluate((all: any) => (all[0]?.focus(), all.length));
  const findings: string[] = [];
  for (let at = 1; at < count; at++) {
    const look = () =>
      stops.evaluate(async (all: any, index) => {
        // The list answers a scroll in the next frame, and the button that leads to its end comes or goes with that.
        if (document.activeElement.closest('[role="log"]'))
          await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
        const control = all[index];
        if (!control.isConnected) return 'gone';
        // A field shows a caret, and the editor's own controls draw their ring inside themselves.
        const isMarked =
          control.shadowRoot || control.matches('textarea') || getComputedStyle(control).outlineStyle !== 'none';
        const isShown = control.checkVisibility({ opacityProperty: true });
        if (document.activeElement !== control) return 'not reached';
        return isMarked && isShown ? '' : 'no visible focus';
      }, at);
    let fault = (await look()) === 'gone' ? 'gone' : 'not reached';
    for (let presses = 0; presses <= STOPS_BETWEEN && fault === 'not reached'; presses++) {
      await frame.page().keyboard.press('Tab');
      fault = await look();
    }
    if (fault && fault !== 'gone')
      findings.push(
        `${fault}: ${await stops.evaluate((all: any, index) => (all[index].focus(), all[index].outerHTML.slice(0, 150)), at)}`,
      );
  }
  return findings;
}

/** What sticks out sideways. */
export const overflowFindings = (frame: Frame): Promise<string[]> =>
  frame.evaluate(() =>
    [...document.querySelectorAll('button, textarea, input, vscode-textfield, .card, .row, .popup')]
      .filter((element) => element.getBoundingClientRect().right > innerWidth)
      .map((element) => `too wide: ${element.outerHTML.slice(0, 100)}`)
      .concat(document.documentElement.scrollWidth > innerWidth ? ['the page scrolls sideways'] : []),
  );
