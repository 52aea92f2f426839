import { setTimeout as sleep } from 'node:timers/promises';
import type { ProviderScripts, Script } from '../../catalog/ide/scripts';
import type { Provider } from '../../catalog/provider';
import { Failure, messageOf } from '../../core/notice';
import type { Frame, IdeWindow } from './ide-window';
import { anyTextRole, type Aim, type Area, type PageFunctions } from './page-functions';
import {
  chatOf,
  entriesOf,
  isSkip,
  outcomeOf,
  parsed,
  type ChatRead,
  type Outcome,
  type Point,
  type Question,
} from './results';
import { pageCode, parameters, type Parameter, type ScriptName } from './script-code';
import { isWebviewOf, webviewsIn, type Webview } from './webviews';

/** An IDE's list can lack a chat for a moment after it was left. */
const SWITCH_RETRIES_MS = [500, 1500];

export interface Ran {
  raw: unknown;
  value: unknown;
  frame: Frame;
}

/** The chat's webview is not open, which is no fault of a script. */
export class ChatHidden extends Error {}

/** Enough of a chat's end to find it in the window, where the manifest does not say where it is. */
const LANDMARK_MESSAGES = 4;
const LANDMARK_CHARS = 200;
/** Notifications are the window's, whoever's chat it is. */
const WINDOW_SCRIPTS = ['listNotifications', 'dismissNotification'];

const webviewName = (name: string) => `webview${name.charAt(0).toUpperCase()}${name.slice(1)}`;

const astray = (where: unknown, label: string) =>
  `It aimed at ${where === 'other' ? `another button than “${label}”` : 'a button outside the chat'}, so the click was stopped.`;

/** Runs one provider's scripts in one window, each in the frame that the manifest and its name call for. */
export class Driver {
  /** The webview that last answered, for as long as its frames live. */
  private webview?: Webview;
  private lastRead?: ChatRead;

  constructor(
    readonly window: IdeWindow,
    readonly page: PageFunctions,
    readonly provider: Provider,
    readonly scripts: ProviderScripts,
    /** Such as "Cursor 2.6.19", for messages. */
    readonly ide: string,
  ) {}

  has(name: ScriptName): boolean {
    return this.route(name) !== undefined;
  }

  /** The chat lives in a webview, not in the window's own frame. */
  get inWebview(): boolean {
    return this.route('readChat')?.inWebview ?? this.provider.manifest.category === 'extension';
  }

  get inputSelector(): string | undefined {
    const { inputSelector } = this.provider.manifest;
    return inputSelector && anyTextRole(inputSelector);
  }

  /** An extension's older scripts answer a question only with "approve" or "reject". */
  get answersByWord(): boolean {
    const route = this.route('resolveAction');
    return Boolean(route?.inWebview && route.key === 'resolveAction' && !route.script.takesObject);
  }

  route(name: string): { key: string; script: Script; inWebview: boolean } | undefined {
    const key = [webviewName(name), name].find((candidate) => this.scripts.byName.has(candidate));
    if (!key) return undefined;
    const ofExtension = this.provider.manifest.category === 'extension' && !WINDOW_SCRIPTS.includes(key);
    const inWebview = key.startsWith('webview') || ofExtension;
    return { key, script: this.scripts.byName.get(key)!, inWebview };
  }

  failure(name: string, reason: string): Failure {
    const key = this.route(name)?.key ?? name;
    return new Failure(`The script ${key} of ${this.provider.name} failed on ${this.ide}.`, { detail: reason });
  }

  /** Runs a script and makes sense of its result. Rejects with a `Failure` that names it. */
  async run<Result>(
    name: ScriptName,
    sense: (value: unknown, frame: Frame) => Result,
    parameter?: Parameter,
  ): Promise<Result> {
    try {
      const { value, frame } = await this.runCode(name, (script) => pageCode(script, parameter));
      return sense(value, frame);
    } catch (error) {
      throw error instanceof ChatHidden ? error : this.failure(name, messageOf(error));
    }
  }

  async runCode(name: string, codeOf: (script: Script) => string): Promise<Ran> {
    const route = this.route(name);
    if (!route) throw new Error('The provider has no such script.');
    const code = codeOf(route.script);
    const runIn = async (frame: Frame): Promise<Ran> => {
      const raw = await this.window.evaluate(frame, code);
      return { frame, raw, value: parsed(raw) };
    };
    if (!route.inWebview) return runIn(await this.window.mainFrame());

    const { webviewFrame = route.key.startsWith('webview') ? 'inner' : 'outer', webviewWorld } = this.provider.manifest;
    let refused: Ran | undefined;
    for await (const webview of this.webviews()) {
      const frame = webviewFrame === 'inner' ? webview.content : webview.shell;
      const ran = await runIn(webviewWorld === 'isolated' ? await this.window.isolated(frame) : frame);
      if (isSkip(ran.value)) continue;
      // An extension may have other webviews, such as its settings. Only a read is safe to try in each.
      if (name === 'readChat' && !Array.isArray((ran.value as Partial<ChatRead> | null)?.messages)) refused ??= ran;
      else {
        this.webview = webview;
        return ran;
      }
    }
    this.webview = undefined;
    if (refused) return refused;
    throw new ChatHidden(`The chat of ${this.provider.name} is not open.`);
  }

  /** Runs a script that does something, and makes the click that it may ask for: with `aim`, only on that button. */
  async attempt(name: ScriptName, parameter?: Parameter, aim?: Aim): Promise<Outcome> {
    const { outcome, frame } = await this.run(
      name,
      (value, frame) => ({ outcome: outcomeOf(value), frame }),
      parameter,
    );
    if (!outcome.click) return outcome;
    const origin = await this.window.originOf(frame);
    const point = { x: origin.x + outcome.click.x, y: origin.y + outcome.click.y };
    const reason = aim && (await this.whyAstray(point, aim));
    if (reason) return { done: false, reason };
    await this.window.click(point);
    return { ...outcome, done: true };
  }

  async perform(name: ScriptName, parameter?: Parameter): Promise<void> {
    const { done, reason } = await this.attempt(name, parameter);
    if (!done) throw this.failure(name, reason);
  }

  /** `since` asks for the messages from that position on, also those out of view. */
  async read(since?: number): Promise<ChatRead> {
    const read = await this.run('readChat', chatOf, since === undefined ? undefined : parameters.readChat(since));
    const { inputSelector } = this;
    // A script whose selectors match nothing tends to report an empty, idle chat.
    if (inputSelector && !this.inWebview && read.status === 'idle' && read.messages.length === 0) {
      const found = await this.page.call(this.window, await this.chatFrame(), 'matches', inputSelector);
      if (!found) throw this.failure('readChat', `Nothing matches the input, ${this.provider.manifest.inputSelector}.`);
    }
    this.lastRead = read;
    return read.question ? this.withOwnQuestion(read, read.question) : read;
  }

  /** Clicks a question's button. While the script runs, no click of its own lands on another, or outside the chat. */
  async resolve(label: string, action: 'approve' | 'reject'): Promise<void> {
    const frame = await this.chatFrame();
    const aim = { label, others: this.lastRead?.question?.buttons.filter((other) => other !== label) ?? [] };
    await this.page.call(this.window, frame, 'chatArea', this.area, 'fence', aim);
    const attempt = this.attempt('resolveAction', parameters.resolveAction(label, action, this.answersByWord), aim);
    await attempt.catch(() => {});
    const strayed = await this.page.call(this.window, frame, 'chatArea', this.area, 'unfence');
    const { done, reason } = await attempt;
    if (strayed) throw this.failure('resolveAction', astray(strayed, label));
    if (!done) throw this.failure('resolveAction', reason);
  }

  async switchTo(title: string): Promise<void> {
    for (const pauseMs of SWITCH_RETRIES_MS) {
      try {
        return await this.switchOnce(title);
      } catch {
        await sleep(pauseMs);
      }
    }
    await this.switchOnce(title);
  }

  /** Scripts know a chat by its id, its title or its position, and do not say which. */
  private async switchOnce(title: string): Promise<void> {
    const entries = await this.run('listSessions', entriesOf);
    const index = entries.findIndex(({ name }) => name === title);
    const id = entries[index]?.id;
    if (id === undefined) throw new Failure(`${this.provider.name} no longer lists the chat “${title}”.`);
    let reason = '';
    // A number goes last: a script that looks for titles could find it in one.
    for (const key of new Set(/^\d+$/.test(id) ? [title, id, String(index)] : [id, title, String(index)])) {
      const outcome = await this.attempt('switchSession', parameters.switchSession(key, index));
      if (outcome.done) return;
      reason ||= outcome.reason;
    }
    throw this.failure('switchSession', reason);
  }

  /** The frame that holds the chat's elements. */
  async chatFrame(): Promise<Frame> {
    if (!this.inWebview) return this.window.mainFrame();
    for await (const { content } of this.webviews()) return content;
    throw new ChatHidden(`The chat of ${this.provider.name} is not open.`);
  }

  /** What to watch for changes: the chat if it has been found, else wherever it may appear. */
  async watched(): Promise<{ frame: Frame; selector?: string }[]> {
    const { watchSelector: selector } = this.provider.manifest;
    if (!this.inWebview) return [{ frame: await this.window.mainFrame(), selector }];
    if (this.webview) return [{ frame: this.webview.content, selector }];
    return (await this.candidates()).map(({ content }) => ({ frame: content }));
  }

  private get area(): Area {
    const said = this.lastRead?.messages.slice(-LANDMARK_MESSAGES).map(({ text }) => text.slice(0, LANDMARK_CHARS));
    return { area: this.provider.manifest.watchSelector, input: this.inputSelector, said, wholeFrame: this.inWebview };
  }

  /** Some scripts take any Run button in the window for a question. */
  private async withOwnQuestion(read: ChatRead, { message, buttons }: Question): Promise<ChatRead> {
    // In a webview, all that a script can see is the chat's.
    if (this.inWebview || buttons.length === 0) return read;
    const own = (await this.page.call(
      this.window,
      await this.chatFrame(),
      'chatArea',
      this.area,
      'showsLabels',
      buttons,
    )) as string[];
    // The script's status was about that button, so what the chat is doing is not known.
    return own.length
      ? { ...read, question: { message, buttons: own } }
      : { ...read, question: undefined, status: 'unknown' };
  }

  private async whyAstray({ x, y }: Point, aim: Aim): Promise<string | undefined> {
    const { page, window } = this;
    const frame = await this.chatFrame();
    const origin = await window.originOf(frame);
    const stray = await page.call(window, frame, 'chatArea', this.area, 'aim', {
      ...aim,
      x: x - origin.x,
      y: y - origin.y,
    });
    if (stray === 'other') return astray(stray, aim.label);
    const isOnTop = async () =>
      page.call(window, await window.mainFrame(), 'chatArea', { area: 'iframe' }, 'holdsPoint', { x, y });
    const reaches = !stray && (!this.inWebview || (await isOnTop()));
    return reaches ? undefined : 'Its button is outside the chat, or something covers it.';
  }

  private async candidates(): Promise<Webview[]> {
    return webviewsIn(await this.window.frames()).filter((webview) => isWebviewOf(this.provider.manifest, webview));
  }

  /** The webviews that may be the chat, the likeliest first. */
  private async *webviews(): AsyncGenerator<Webview> {
    const candidates = await this.candidates();
    const last = candidates.find(({ content }) => content.id === this.webview?.content.id);
    if (last) yield last;
    const text = this.provider.manifest.webviewMatchText;
    for (const webview of candidates.filter((candidate) => candidate !== last)) {
      if (!text || (await this.page.call(this.window, webview.content, 'holdsText', text))) yield webview;
    }
  }
}
