import * as vscode from 'vscode';
import { oneLine } from '../../core/excerpt';
import type { Disposable } from '../../core/lifecycle';
import { plain } from '../../core/plain';
import type { TerminalPort } from '../../core/runtime';
import { titleOf } from '../../core/state';
import type { Session } from '../../sessions/session';
import { PacedOutput } from './paced-output';

/** A longer name would push the other tabs out of sight. */
const NAME_CHARS = 32;

const RESET = '\x1bc';
/** VS Code does not say whether a terminal has the focus or its panel is open, but the terminal reports its focus when asked. */
const REPORT_FOCUS = '\x1b[?1004h';
const STOP_REPORTING_FOCUS = '\x1b[?1004l';
const FOCUS: Record<string, boolean> = { '\x1b[I': true, '\x1b[O': false };
/** Undoes what a program that was killed has left on: colours, a hidden cursor, the mouse and the kitty keyboard. */
const PLAIN_MODES = '\x1b[0m\x1b[?25h\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[<99u';

const nameOf = ({ state }: Session) => plain(oneLine(titleOf(state), NAME_CHARS));

export interface TabPorts {
  location: vscode.TerminalOptions['location'];
  /** Whether another session's tab has this name. */
  isTaken(name: string): boolean;
  focused(): void;
  closed(): void;
}

/** A VS Code terminal that shows a session's screen. Its agent may end and start again within it, and outlives it. */
export class TerminalTab implements vscode.Pseudoterminal {
  readonly terminal: vscode.Terminal;
  /** No two are alike, since VS Code tells which editor tab is in front by its name alone. */
  name = '';
  size?: vscode.TerminalDimensions;
  private readonly written = new vscode.EventEmitter<string>();
  private readonly renamed = new vscode.EventEmitter<string>();
  readonly onDidWrite = this.written.event;
  readonly onDidChangeName = this.renamed.event;
  private readonly output = new PacedOutput((data) => this.written.fire(data.replaceAll(STOP_REPORTING_FOCUS, '')));
  private title = '';
  private isOpen = false;
  private hasFocus = false;
  private note?: string;
  private port?: TerminalPort;
  private attached?: Disposable;
  private viewing?: Disposable;

  constructor(
    private readonly session: Session,
    private readonly ports: TabPorts,
  ) {
    const { location } = ports;
    const iconPath = new vscode.ThemeIcon('terminal');
    this.rename();
    this.terminal = vscode.window.createTerminal({ name: this.name, pty: this, iconPath, location, isTransient: true });
  }

  open(size?: vscode.TerminalDimensions): void {
    this.isOpen = true;
    this.size = size ?? this.size;
    this.written.fire(REPORT_FOCUS);
    // Shown any earlier, a terminal in the editor area does not get the keyboard.
    this.terminal.show();
    this.update();
  }

  close(): void {
    this.isOpen = false;
    this.attached?.dispose();
    this.viewing?.dispose();
    this.output.dispose();
    this.ports.closed();
  }

  setDimensions(size: vscode.TerminalDimensions): void {
    this.size = size;
    this.port?.resize(size.columns, size.rows);
  }

  handleInput(input: string): void {
    const data = this.output.filter(input);
    if (Object.hasOwn(FOCUS, data)) {
      this.hasFocus = FOCUS[data]!;
      this.updateViewing();
      if (this.hasFocus) this.ports.focused();
    }
    if (data) this.port?.input(data);
    if (!this.port && data === '\r') this.session.start();
  }

  /** Follows the session's state. */
  update(): void {
    if (!this.isOpen) return;
    this.rename();
    const port = this.session.link?.terminal;
    if (port !== this.port) {
      this.attached?.dispose();
      this.port = port;
      this.note = undefined;
      this.written.fire(port ? RESET + REPORT_FOCUS : PLAIN_MODES);
      if (this.size) port?.resize(this.size.columns, this.size.rows);
      this.attached = port?.attach((data) => this.output.write(data));
    }
    const note = port ? undefined : this.describeAbsence();
    if (note && note !== this.note) this.written.fire(`\r\n\x1b[2m${plain(note)}\x1b[0m\r\n`);
    this.note = note;
    this.updateViewing();
  }

  updateViewing(): void {
    const inFront = vscode.window.tabGroups.all.some(
      ({ activeTab }) => activeTab?.input instanceof vscode.TabInputTerminal && activeTab.label === this.name,
    );
    const inView = this.isOpen && (this.hasFocus || inFront);
    if (inView === Boolean(this.viewing)) return;
    const { viewing } = this;
    // Set first: being viewed changes the session's state, which leads back here.
    this.viewing = inView ? { dispose() {} } : undefined;
    if (inView) this.viewing = this.session.view();
    else viewing?.dispose();
  }

  private rename(): void {
    const title = nameOf(this.session);
    if (title === this.title) return;
    this.name = this.title = title;
    for (let count = 2; this.ports.isTaken(this.name); count++) this.name = `${title} (${count})`;
    this.renamed.fire(this.name);
  }

  private describeAbsence(): string | undefined {
    const { status, providerName, foreign, banners } = this.session.state;
    if (foreign) return 'This session is now open in another window.';
    if (status === 'starting') return `Starting ${providerName}…`;
    if (status === 'failed' && banners.problem) return `${banners.problem.title} Press Enter to try again.`;
    const over = status === 'failed' || status === 'stopped';
    return over ? `${providerName} is not running. Press Enter to start it again.` : undefined;
  }
}
