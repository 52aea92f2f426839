import type { Box, ConsoleState, Matches, Picked, RunReport, WizardStep } from '../../core/console';
import { Failure, messageOf } from '../../core/notice';
import type { Attachment } from './bridge';
import { breachesOf, contractName } from './contract';
import type { Frame } from './ide-window';
import type { PageFunctions } from './page-functions';
import { parsed } from './results';
import { pageCode, parameters } from './script-code';
import { webviewsIn } from './webviews';

/** More than anyone reads, and little for the page to draw. */
const RESULT_CHARS = 200_000;

type Measured = { raw: unknown; breaches?: string[] };

async function measured(run: () => Promise<Measured>): Promise<RunReport> {
  const start = performance.now();
  const ms = () => Math.round(performance.now() - start);
  try {
    const { raw, breaches = [] } = await run();
    const value = parsed(raw) as { error?: unknown } | null;
    const result = String(JSON.stringify(value, null, 2)).slice(0, RESULT_CHARS);
    return { result, failed: Boolean(value?.error), ms: ms(), breaches };
  } catch (error) {
    return { result: messageOf(error), failed: true, ms: ms(), breaches: [] };
  }
}

/** What the provider console does in an IDE's window. Scripts are loaded afresh for each run. */
export class Inspector {
  constructor(
    private readonly attachment: Attachment,
    private readonly page: PageFunctions,
  ) {}

  async frames(): Promise<ConsoleState['frames']> {
    const frames = await this.attachment.window.frames();
    const ofWebviews = webviewsIn(frames).flatMap(({ shell, content, extensionId }) => {
      const name = `Webview: ${extensionId ?? shell.url}`;
      return [
        { id: content.id, name },
        ...(shell === content ? [] : [{ id: shell.id, name: `${name} (outer frame)` }]),
      ];
    });
    return [...frames.slice(0, 1).map(({ id }) => ({ id, name: 'Main frame' })), ...ofWebviews];
  }

  async size(): Promise<{ width: number; height: number }> {
    return (await this.inspect(await this.attachment.window.mainFrame(), 'size')) as Box;
  }

  /** `x` and `y` are fractions of the window. A click on a webview goes through to its content. */
  async pick(x: number, y: number): Promise<Picked | undefined> {
    const { window } = this.attachment;
    const { width, height } = await this.size();
    const frames = await window.frames();
    for (const frame of [await window.mainFrame(), ...webviewsIn(frames).map(({ content }) => content)]) {
      // A hidden webview has no place in the window.
      const origin = await window.originOf(frame).catch(() => undefined);
      const point = origin && { x: x * width - origin.x, y: y * height - origin.y };
      const hit = point && ((await this.inspect(frame, 'pick', point)) as (Picked & { isFrame: boolean }) | undefined);
      if (hit && !hit.isFrame) return { frameId: frame.id, proposals: hit.proposals };
    }
    return undefined;
  }

  async query(frameId: string, selector: string): Promise<Matches> {
    const frame = await this.frame(frameId);
    const { count, matches } = (await this.inspect(frame, 'query', selector)) as Matches;
    const origin = await this.attachment.window.originOf(frame).catch(() => undefined);
    const placed = (box?: Box) => box && origin && { ...box, x: box.x + origin.x, y: box.y + origin.y };
    return { count, matches: matches.map((match) => ({ ...match, box: placed(match.box) })) };
  }

  /** Runs the page code alone: what it asks of the bridge, such as typing, is shown and not done. */
  async runScript(key: string, params?: unknown): Promise<RunReport> {
    const driver = await this.attachment.driver();
    const name = contractName(key);
    const fields = (typeof params === 'object' && params) || {};
    const texts = [params, ...Object.values(fields)];
    const text = texts.find((value) => typeof value === 'string');
    // These are given their text just as a session gives it, so that it stays text.
    const takesText = name === 'sendMessage' || name === 'setModel' || name === 'setMode' || name === 'switchSession';
    return measured(async () => {
      const { raw, value } = await driver.window.focused(() =>
        driver.runCode(name ?? key, (script) => {
          if (takesText && text !== undefined) return pageCode(script, parameters[name](text));
          return params === undefined ? pageCode(script) : pageCode({ ...script, make: () => script.make(params) });
        }),
      );
      return { raw, breaches: name && breachesOf(name, raw, value) };
    });
  }

  async runCode(frameId: string, code: string): Promise<RunReport> {
    const frame = await this.frame(frameId);
    return measured(async () => ({ raw: await this.attachment.window.evaluate(frame, code) }));
  }

  /** The description for `chatScripts`, and the manifest's fields, that follow from the wizard's selectors. */
  async describe(frameId: string, selectors: Partial<Record<WizardStep, string>>, category: string) {
    const { input, user, assistant, busy, approval, buttons } = selectors;
    if (!input || !user || !assistant) throw new Failure('The wizard needs the input and both kinds of message.');
    const frame = await this.frame(frameId);
    const webview = webviewsIn(await this.attachment.window.frames()).find(({ content }) => content.id === frameId);
    if (!webview && (frame.parentId || category === 'extension')) {
      throw new Failure(
        `Pick the chat's elements in ${frame.parentId ? 'the content of its webview' : "the extension's webview"}.`,
      );
    }
    const root = (await this.inspect(frame, 'area', [input, user, assistant, busy, approval])) as string;
    const asks = approval || buttons ? { area: approval, buttons: buttons ?? 'button, [role="button"]' } : undefined;
    const chat = {
      webview: webview && true,
      root,
      input,
      messages: { user, assistant },
      busy,
      approval: asks,
      notifications: category === 'ide' || undefined,
    };
    // A name in one of the selectors is also in the webview's HTML.
    const [word] = `${root} ${input}`.match(/[\w-]+/g)!.sort((a, b) => b.length - a.length);
    const byId = category === 'extension' && webview?.extensionId;
    const fields = {
      watchSelector: root,
      ...(byId ? { extensionId: byId } : { webviewMatchText: webview && word }),
      // These would choose other scripts, frames or inputs.
      ...Object.fromEntries(
        ['compatibility', 'defaultScriptDir', 'versions', 'inputMethod', 'inputSelector', 'webviewFrame'].map(
          (name) => [name, undefined],
        ),
      ),
    };
    return { chat, fields };
  }

  private async frame(frameId: string): Promise<Frame> {
    const frame = (await this.attachment.window.frames()).find(({ id }) => id === frameId);
    if (!frame) throw new Failure('That frame has gone.');
    return frame;
  }

  private inspect(frame: Frame, question: 'pick' | 'query' | 'area' | 'size', value?: unknown): Promise<unknown> {
    return this.page.call(this.attachment.window, frame, 'inspect', question, value);
  }
}
