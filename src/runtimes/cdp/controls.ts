import type { SessionEvent } from '../../core/events';
import { Failure, type Action } from '../../core/notice';
import type { SessionOption } from '../../core/state';
import type { Driver } from './driver';
import { entriesOf, notificationsOf, type ChatRead, type Entry } from './results';
import { parameters, type ScriptName } from './script-code';

/** Each is an option of the session if the provider has both of its scripts. */
const MENUS = [
  { id: 'chat', name: 'Chat', list: 'listSessions', set: 'switchSession', shown: 'title' },
  { id: 'mode', name: 'Mode', list: 'listModes', set: 'setMode', shown: 'mode' },
  { id: 'model', name: 'Model', list: 'listModels', set: 'setModel', shown: 'model' },
] as const;

type Menu = (typeof MENUS)[number];

/** The name of a chat that has no title yet. */
const UNTITLED = 'New chat';
/** More would crowd out the composer. */
const SHOWN_NOTIFICATIONS = 3;

export const OPEN_PANEL: Action = { label: 'Open Its Chat', name: 'ide.open-panel' };
const ACTIONS: [ScriptName, Action][] = [
  ['newSession', { label: 'New Chat in the IDE', name: 'ide.new-chat' }],
  ['focusEditor', { label: 'Go to the IDE', name: 'ide.focus' }],
  ['openPanel', OPEN_PANEL],
];
const REFRESH: Action = { label: 'Refresh Chats, Modes and Models', name: 'ide.refresh' };

/** What there is to an IDE besides the conversation: its chats, modes, models, buttons and notifications. */
export class Controls {
  private readonly entries = new Map<string, Entry[]>();
  private readonly values = new Map<string, string>();
  private notifications: string[] = [];
  private reported = '';

  /** `before` has the choices of an earlier attachment, which spares the user the menus opening again. */
  constructor(
    private readonly emit: (event: SessionEvent) => void,
    before: Pick<SessionOption, 'id' | 'value' | 'choices'>[],
  ) {
    for (const { id, value, choices } of before) {
      if (!choices) continue;
      this.entries.set(
        id,
        choices.map(({ name }) => ({ id: name, name })),
      );
      this.values.set(id, String(value));
    }
  }

  /** Takes the current choices from a read, which opens no menu. */
  follow(driver: Driver, read?: ChatRead): void {
    for (const { id, shown } of MENUS) {
      const value = read?.[shown] ?? (id === 'chat' && read?.messages.length === 0 ? UNTITLED : undefined);
      if (value) this.values.set(id, value);
      const entries = this.entries.get(id);
      // A chat's title is a placeholder until it has been answered.
      const lasts = id !== 'chat' || (read?.status === 'idle' && read.messages.length > 1);
      if (value && lasts && entries && !entries.some(({ name }) => name === value)) {
        entries.unshift({ id: value, name: value });
      }
    }
    const options = this.menus(driver).flatMap(({ id, name }): SessionOption[] => {
      const value = this.values.get(id) ?? '';
      const names = new Set([...(this.entries.get(id) ?? []).map((entry) => entry.name), value].filter(Boolean));
      const choices = [...names].map((choice) => ({ value: choice, name: choice }));
      return choices.length ? [{ id, name, category: id, value, choices }] : [];
    });
    const actions = ACTIONS.flatMap(([script, action]) => (driver.has(script) ? [action] : []));
    const report = { options, actions: this.menus(driver).length ? [...actions, REFRESH] : actions };
    if (JSON.stringify(report) === this.reported) return;
    this.reported = JSON.stringify(report);
    this.emit({ type: 'report', report });
  }

  /** Lists what has never been listed. It opens real menus in the user's window, so it is never done on a timer. */
  async listOnce(driver: Driver, warn: (error: unknown) => void): Promise<void> {
    for (const menu of this.menus(driver).filter(({ id }) => !this.entries.has(id))) {
      this.entries.set(menu.id, []);
      await this.list(driver, menu).catch(warn);
    }
  }

  async choose(driver: Driver, id: string, name: string): Promise<void> {
    const menu = this.menus(driver).find((offered) => offered.id === id);
    if (!menu) throw new Failure(`${driver.provider.name} has no option "${id}".`);
    if (name === this.values.get(id)) return;
    if (menu.set === 'switchSession') await driver.switchTo(name);
    else await driver.perform(menu.set, parameters[menu.set](name));
    this.values.set(id, name);
    this.follow(driver);
  }

  async act(driver: Driver, { name, label, arg = '' }: Action): Promise<void> {
    if (name === REFRESH.name) {
      for (const menu of this.menus(driver)) await this.list(driver, menu);
    } else if (name === 'ide.dismiss') {
      // Its place in the list may have changed since it was shown.
      const found = (await driver.run('listNotifications', notificationsOf)).find(({ message }) => message === arg);
      if (found) await driver.perform('dismissNotification', parameters.dismissNotification(arg, found.index));
      await this.showNotifications(driver);
    } else {
      const [script] = ACTIONS.find(([, action]) => action.name === name) ?? [];
      if (!script) throw new Failure(`"${label}" is not available in this session.`);
      if (script === 'focusEditor') await driver.window.bringToFront();
      await driver.perform(script);
    }
  }

  async showNotifications(driver: Driver): Promise<void> {
    const listed = driver.has('listNotifications') ? await driver.run('listNotifications', notificationsOf) : [];
    const shown = listed.slice(0, SHOWN_NOTIFICATIONS);
    const before = this.notifications;
    this.notifications = shown.map(({ message }) => message);
    for (const message of before) {
      if (!this.notifications.includes(message)) this.emit({ type: 'banner', key: `ide:${message}` });
    }
    for (const { message, severity } of shown.filter(({ message }) => !before.includes(message))) {
      const actions = driver.has('dismissNotification')
        ? [{ label: 'Dismiss in the IDE', name: 'ide.dismiss', arg: message }]
        : [];
      const notice = { severity, title: `${driver.provider.name}: ${message}`, actions };
      this.emit({ type: 'banner', key: `ide:${message}`, notice });
    }
  }

  clearNotifications(): void {
    for (const message of this.notifications.splice(0)) this.emit({ type: 'banner', key: `ide:${message}` });
  }

  private menus(driver: Driver): Menu[] {
    return MENUS.filter(({ list, set }) => driver.has(list) && driver.has(set));
  }

  private async list(driver: Driver, { id, list }: Menu): Promise<void> {
    const entries = await driver.run(list, entriesOf);
    const active = entries.find((entry) => entry.active);
    this.entries.set(id, entries);
    if (active) this.values.set(id, active.name);
    this.follow(driver);
  }
}
