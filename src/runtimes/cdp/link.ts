import pLimit from 'p-limit';
import type { Item } from '../../core/items';
import type { Disposable, Log } from '../../core/lifecycle';
import { Failure, messageOf, noticeOf, type Action, type Notice } from '../../core/notice';
import type { Prompt } from '../../core/prompt';
import { allows, type Answer, type Choice } from '../../core/requests';
import type { Link, SessionContext } from '../../core/runtime';
import type { Bridge } from './bridge';
import { Controls, OPEN_PANEL } from './controls';
import { ChatHidden, type Driver } from './driver';
import { Follower } from './follower';
import { Mirror, sameQuestion } from './mirror';
import type { ChatRead } from './results';
import { sendPrompt } from './sending';
import type { Target } from './windows';

/** How long a chat has to show the effect of a prompt, an answer or Stop. The first prompt may wake an extension. */
const CONFIRM_MS = 8000;
const ANSWERED_MS = 2000;
/** While a window loads, nothing matches for a moment. The status says so at once, and the banner after this. */
const LOADING_MS = 2500;
/** No IDE's input is made for more, and typing it would freeze the window. */
const MAX_TYPED_CHARS = 200_000;

const PROBLEM = 'ide-problem';
const RECONNECT: Action = { label: 'Try Now', name: 'ide.reconnect' };
/** The editor handles these two. */
const CONSOLE: Action = { label: 'Open Provider Console', name: 'ide.console' };
const ATTACH: Action = { label: 'Attach to IDE…', name: 'ide.attach' };

/** A chat that waits for an approval below what it shows looks idle. */
class EndHidden extends Error {}

/** An input takes only text, so attachments go as their text or their address. */
function typedText({ preamble, text, attachments = [] }: Prompt, name: string): string {
  const attached = attachments.map((attachment) => {
    if (attachment.kind === 'text') return `${attachment.name}:\n${attachment.text}`;
    if (attachment.uri) return attachment.uri;
    throw new Failure(`${name} takes only text from Muster.`, { detail: `Remove ${attachment.name} from the prompt.` });
  });
  const typed = [preamble, text, ...attached].filter(Boolean).join('\n\n').replace(/\r\n?/g, '\n');
  if (typed.length <= MAX_TYPED_CHARS) return typed;
  throw new Failure(`This prompt is too long to type into ${name}.`, {
    detail: `It may hold ${MAX_TYPED_CHARS.toLocaleString('en')} characters.`,
  });
}

export interface LinkParts {
  bridge: Bridge;
  context: SessionContext;
  target: Target;
  name: string;
  history: Item[];
  log: Log;
  closed(): void;
}

/** A chat in another IDE. It outlives the IDE's reloads and restarts, during which its status is unknown. */
export class IdeLink implements Link {
  cancel?: () => Promise<void>;
  private readonly mirror: Mirror;
  private readonly controls: Controls;
  private readonly follower: Follower;
  private readonly providerChanges: Disposable;
  private readonly acting = pLimit(1);
  private problem?: Notice;
  private problemTimer?: NodeJS.Timeout;
  private lastRead?: ChatRead;
  private listed = false;

  constructor(private readonly parts: LinkParts) {
    const { bridge, context, target, name, history } = parts;
    const { emit } = context;
    this.mirror = new Mirror({ name, emit, offer: (choices) => this.clickable(choices) }, history);
    this.controls = new Controls(emit, context.options);
    this.follower = new Follower({
      attach: () => bridge.attach(context.providerId, target, `__muster_${context.sessionId.replace(/\W/g, '')}`),
      read: (driver) => this.read(driver),
      notifications: (driver) => this.controls.showNotifications(driver).catch((error) => this.warn(error)),
      unreadable: (error, driver) => this.unreadable(error, driver),
      disconnected: (error) => this.disconnected(error),
    });
    this.providerChanges = bridge.catalog.onChange(() => this.follower.reloadScripts());
  }

  /** `stoppable` says whether the provider has a script for Stop. */
  async open(stoppable: boolean): Promise<void> {
    await this.follower.connect();
    if (this.follower.driver?.has('stopGeneration') ?? stoppable) this.cancel = () => this.stop();
  }

  async prompt(prompt: Prompt): Promise<void> {
    const { context, name } = this.parts;
    const text = typedText(prompt, name);
    await this.withChat(async (driver, read) => {
      if (read.status !== 'idle' || read.question) throw new Failure(`${name} is not ready for a prompt.`);
      this.mirror.expect(prompt);
      try {
        await sendPrompt(driver, {
          text,
          draft: read.draft,
          confirm: () => this.follower.until(() => !this.mirror.expecting, CONFIRM_MS),
          rescue: (output) => {
            const title = `This draft was in the input of ${name}, and could not be put back.`;
            context.emit({ type: 'notice', notice: { severity: 'warning', title, output } });
          },
        });
      } finally {
        if (this.mirror.expecting) this.mirror.expect();
      }
    });
  }

  async answer(requestId: string, answer: Answer): Promise<void> {
    const { asked } = this.mirror;
    const choice = asked?.choices.find(({ id }) => answer.kind === 'choice' && id === answer.choiceId);
    if (answer.kind === 'cancel') {
      // Nothing is clicked. If the IDE goes on asking once Stop has had its turn, so does Muster.
      void this.acting(() => this.askAgain(requestId));
      return;
    }
    const stale = new Failure(`${this.parts.name} no longer asks this, so nothing was clicked.`);
    if (asked?.id !== requestId || !choice) throw stale;
    await this.withChat(async (driver, read) => {
      if (this.mirror.asked !== asked || !sameQuestion(read.question, asked.question)) throw stale;
      await driver.resolve(choice.id, allows(choice) ? 'approve' : 'reject');
      await this.follower.until(() => this.mirror.asked !== asked, ANSWERED_MS);
    });
    await this.askAgain(requestId);
  }

  setOption(id: string, value: string | boolean): Promise<void> {
    return this.withChat((driver) => this.controls.choose(driver, id, String(value)));
  }

  async act(action: Action): Promise<void> {
    if (action.name === RECONNECT.name) return this.follower.reconnectNow();
    const act = (driver: Driver) => this.controls.act(driver, action);
    // These two are about the window, and work while its chat is closed.
    await (action.name === OPEN_PANEL.name || action.name === 'ide.dismiss'
      ? this.withWindow(act)
      : this.withChat(act));
  }

  async screenshot(): Promise<string> {
    if (!this.follower.attachment) throw this.failure();
    return this.follower.attachment.window.screenshot();
  }

  async close(): Promise<void> {
    this.parts.closed();
    this.providerChanges.dispose();
    clearTimeout(this.problemTimer);
    await this.follower.close();
    this.mirror.dispose();
  }

  private async stop(): Promise<void> {
    await this.withChat(async (driver, read) => {
      if (read.status !== 'busy' && !read.question) return;
      await driver.perform('stopGeneration');
      this.mirror.stopping();
      if (await this.follower.until(() => this.lastRead?.status !== 'busy', CONFIRM_MS)) return;
      throw driver.failure('stopGeneration', 'The chat goes on working.');
    });
  }

  private async askAgain(requestId: string): Promise<void> {
    if (this.mirror.asked?.id !== requestId) return;
    this.mirror.settled();
    await this.follower.read();
  }

  /** One thing at a time, as they share the window's focus. */
  private withWindow<T>(work: (driver: Driver) => Promise<T>): Promise<T> {
    return this.acting(async () => {
      if (!this.follower.driver) await this.follower.read();
      const { driver } = this.follower;
      if (!driver) throw this.failure();
      return driver.window.focused(() => work(driver));
    });
  }

  /** Nothing is typed or clicked unless the chat has just been recognised. */
  private withChat<T>(work: (driver: Driver, read: ChatRead) => Promise<T>): Promise<T> {
    return this.withWindow(async (driver) => {
      const read = await this.follower.read();
      if (!read) throw this.failure();
      return work(driver, read);
    });
  }

  private async read(driver: Driver): Promise<ChatRead> {
    let read = await driver.read();
    if (read.status === 'hidden') throw new ChatHidden(`The chat of ${this.parts.name} is not open.`);
    if (read.endHidden && read.status === 'idle' && this.lastRead?.status !== 'idle') {
      throw new EndHidden(`The chat of ${this.parts.name} is scrolled up.`);
    }
    const since = this.mirror.gapBefore(read);
    if (since !== undefined) read = await driver.read(since);
    this.lastRead = read;
    this.setProblem();
    this.mirror.apply(read);
    this.controls.follow(driver, read);
    if (!this.listed && read.status === 'idle') this.firstIdle(driver);
    return read;
  }

  private firstIdle({ scripts: { warning } }: Driver): void {
    this.listed = true;
    const warn = (error: unknown) => this.warn(error);
    this.withWindow((driver) => this.controls.listOnce(driver, warn)).catch(warn);
    if (!warning) return;
    const actions = [{ label: 'Dismiss', name: 'dismiss', arg: 'ide-version' }];
    this.parts.context.emit({
      type: 'banner',
      key: 'ide-version',
      notice: { severity: 'warning', title: warning, actions },
    });
  }

  private clickable(choices: Choice[]): Choice[] {
    const { driver } = this.follower;
    if (!driver?.has('resolveAction')) return [];
    if (!driver.answersByWord) return choices;
    return [choices.find(allows), choices.find((choice) => !allows(choice))].filter((choice) => choice !== undefined);
  }

  private unreadable(error: unknown, driver?: Driver): void {
    const open = driver?.has('openPanel') ? [OPEN_PANEL] : [];
    const command = driver?.provider.manifest.vscodeCommands?.focusPanel;
    if (error instanceof EndHidden) {
      const actions = open.map((action) => ({ ...action, label: 'Scroll to Its End' }));
      const detail = 'Muster cannot see whether it has finished or asks for approval.';
      this.setProblem({ severity: 'info', title: error.message, detail, actions });
    } else if (error instanceof ChatHidden) {
      const detail = `Muster follows it once it is${command ? `. In the IDE, the command ${command} opens it` : ''}.`;
      this.setProblem({ severity: 'info', title: error.message, detail, actions: driver?.inWebview ? [] : open });
    } else this.setProblem({ ...noticeOf(error), actions: [CONSOLE, ...open, RECONNECT] });
  }

  private disconnected(error?: unknown): void {
    this.controls.clearNotifications();
    this.setProblem({
      severity: 'warning',
      title: `${this.parts.name} is not connected.`,
      detail: `${error ? messageOf(error) : 'Its window has closed.'} Muster attaches again when it is back.`,
      actions: [RECONNECT, ATTACH],
    });
  }

  private setProblem(notice?: Notice): void {
    if (notice) this.mirror.lost();
    if (JSON.stringify(notice) === JSON.stringify(this.problem)) return;
    const waits = notice && !this.problem && this.lastRead;
    this.problem = notice;
    const show = () => {
      clearTimeout(this.problemTimer);
      this.problemTimer = undefined;
      this.parts.context.emit({ type: 'banner', key: PROBLEM, notice: this.problem });
    };
    if (waits) this.problemTimer = setTimeout(show, LOADING_MS);
    else if (!notice || !this.problemTimer) show();
  }

  private failure(): Failure {
    const { title = `${this.parts.name} is not connected.`, detail } = this.problem ?? {};
    return new Failure(title, { detail });
  }

  private warn(error: unknown): void {
    this.parts.log.warn(messageOf(error));
  }
}
