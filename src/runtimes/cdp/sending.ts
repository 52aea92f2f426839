// Gets a prompt into an IDE's input and out again, and puts back what the user had typed there.
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../core/notice';
import type { Driver } from './driver';
import type { Frame } from './ide-window';
import { anyTextRole, type InputState } from './page-functions';
import type { Outcome } from './results';
import { parameters } from './script-code';

/** An editor takes in a paste, or empties itself after Enter, within a few frames. */
const SETTLE_MS = 1500;
const SETTLE_STEP_MS = 30;

/** Rich editors show one line break as two, or a space as another kind. */
const sameWords = (a: string, b: string) => a.replace(/\s+/g, '') === b.replace(/\s+/g, '');

class Input {
  private constructor(
    private readonly driver: Driver,
    private readonly frame: Frame,
    private readonly selector: string | undefined,
    /** What it held when it was found. */
    readonly draft: string,
  ) {}

  /** With no selector, the input that has the focus. */
  static async find(driver: Driver, frame: Frame, selector?: string): Promise<Input | undefined> {
    const found = await driver.page.call(driver.window, frame, 'input', selector);
    return found && new Input(driver, frame, selector, found.text);
  }

  async replace(text: string): Promise<void> {
    // A chat that has just been opened may put its own draft into the input, over what was typed a moment before.
    if ((await this.fill(text)) || (await this.fill(text))) return;
    throw new Failure(`The input of ${this.driver.provider.name} did not take the text.`);
  }

  private async fill(text: string): Promise<boolean> {
    const { window } = this.driver;
    const { kind, text: held } = await this.select();
    // Monaco gives up a paste if the selection moves meanwhile, which in an empty editor it cannot.
    if (held) await window.press('Backspace');
    if (text && kind === 'monaco') await this.select('paste', text);
    else if (text && kind === 'field') await window.insertText(text);
    else {
      for (const [index, line] of text.split('\n').entries()) {
        if (index > 0) await window.press('Enter', { shift: true });
        if (line) await window.insertText(line);
      }
    }
    return this.comesTo((now) => sameWords(now, text));
  }

  /** Waits until its text fits, and leaves the caret at the end. */
  async comesTo(fits: (text: string) => boolean): Promise<boolean> {
    for (let waited = 0; waited < SETTLE_MS; waited += SETTLE_STEP_MS) {
      if (fits((await this.select('caret')).text)) return true;
      await sleep(SETTLE_STEP_MS);
    }
    return false;
  }

  private async select(then?: 'paste' | 'caret', text?: string): Promise<InputState> {
    const state = await this.driver.page.call(this.driver.window, this.frame, 'input', this.selector, then, text);
    if (!state) throw new Failure(`The input of ${this.driver.provider.name} has gone.`);
    return state;
  }
}

async function inputFor(driver: Driver, { selector, click }: NonNullable<Outcome['type']>): Promise<Input> {
  const wanted = selector ? anyTextRole(selector) : driver.inputSelector;
  let input: Input | undefined;
  if (click) {
    await driver.window.click(click);
    for (const frame of await driver.window.frames()) input ??= await Input.find(driver, frame);
  } else if (wanted) {
    const inWindow = driver.route('sendMessage')?.inWebview === false;
    input = await Input.find(driver, await (inWindow ? driver.window.mainFrame() : driver.chatFrame()), wanted);
  }
  if (input) return input;
  const missing = click ? 'There is no input where it clicks.' : `No input matches ${wanted ?? 'inputSelector'}.`;
  throw driver.failure('sendMessage', missing);
}

export interface Sending {
  text: string;
  /** The other IDE's draft, as the last read saw it. */
  draft: string;
  /** Resolves to whether the chat shows that it has the prompt. */
  confirm(): Promise<boolean>;
  /** The draft could not be put back. */
  rescue(draft: string): void;
}

/** Rejects unless the send is confirmed. */
export async function sendPrompt(driver: Driver, { text, draft, confirm, rescue }: Sending): Promise<void> {
  const { manifest, name } = driver.provider;
  const script = driver.route('sendMessage');
  const typesFirst = !script || (manifest.inputMethod === 'cdp-type-and-send' && !script.key.startsWith('webview'));
  const { inputSelector } = driver;
  let input = inputSelector ? await Input.find(driver, await driver.chatFrame(), inputSelector) : undefined;
  let atRisk = '';
  try {
    let types = Boolean(input && typesFirst);
    if (!types) {
      if (!script)
        throw driver.failure(
          'sendMessage',
          `There is no such script, and no input matches ${inputSelector ?? 'inputSelector'}.`,
        );
      atRisk = input?.draft ?? draft;
      // A script that sends by itself may add to what is there.
      await input?.replace('');
      const outcome = await driver.attempt('sendMessage', parameters.sendMessage(text));
      if (!outcome.done && !input) atRisk = '';
      if (!outcome.done && !outcome.type) throw driver.failure('sendMessage', outcome.reason);
      if (outcome.type) input = await inputFor(driver, outcome.type);
      types = !outcome.done;
    }
    if (input && types) {
      atRisk ||= input.draft;
      await input.replace(text);
      await driver.window.press('Enter');
    }
    if (!(await confirm())) {
      throw new Failure(`${name} did not show that it has the prompt.`, {
        detail: 'Look at its chat before you try again. The prompt is still in the queue.',
      });
    }
    // Put back too early, the draft would be cleared with the prompt.
    if (atRisk) await input?.comesTo((now) => !now.trim()).catch(() => {});
    else input = undefined;
  } finally {
    if (!input && atRisk)
      input = await driver
        .chatFrame()
        .then((frame) => Input.find(driver, frame))
        .catch(() => undefined);
    const restored = await input?.replace(atRisk).then(
      () => true,
      () => false,
    );
    if (atRisk.trim() && !restored) rescue(atRisk);
  }
}
