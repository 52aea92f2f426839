import { Emitter } from '../../core/lifecycle';
import type { Attachment } from './bridge';
import type { Driver } from './driver';
import type { ChatRead } from './results';
import { Watcher } from './watcher';

/** The least time between two reads of a chat that keeps changing. */
const READ_REST_MS = 50;
/** Where the whole page is watched, typing in an editor starts reads too. */
const PAGE_READ_REST_MS = 200;
/** Reconnection waits double from the first to the last, which a closed IDE then costs one refused connection. */
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 15_000;

export interface FollowerPorts {
  attach(): Promise<Attachment>;
  /** Reads the chat, and passes it on. */
  read(driver: Driver): Promise<ChatRead>;
  notifications(driver: Driver): Promise<void>;
  unreadable(error: unknown, driver?: Driver): void;
  disconnected(error?: unknown): void;
}

/** Stays connected to one window, and reads its chat whenever that changes. */
export class Follower {
  attachment?: Attachment;
  driver?: Driver;
  private watcher = new Watcher();
  private running: Promise<unknown> = Promise.resolve();
  private next?: Promise<ChatRead | undefined>;
  private resting?: NodeJS.Timeout;
  private retry?: NodeJS.Timeout;
  private readonly due = new Set<string>();
  private readonly wasRead = new Emitter();
  private closed = false;

  constructor(private readonly ports: FollowerPorts) {}

  /** Resolves after the first attempt. If that failed, the others follow by themselves. */
  async connect(nextWaitMs = FIRST_RETRY_MS): Promise<void> {
    clearTimeout(this.retry);
    this.retry = undefined;
    let attachment: Attachment;
    try {
      attachment = await this.ports.attach();
    } catch (error) {
      if (this.closed) return;
      this.ports.disconnected(error);
      return this.reconnectIn(nextWaitMs);
    }
    if (this.closed) return attachment.close();
    this.attachment = attachment;
    this.watcher = new Watcher();
    const { window } = attachment;
    window.onSignal((topic) => this.request(topic));
    window.onFramesChanged(() => this.request('chat', 'notifications'));
    window.onGone(() => this.drop(attachment));
    this.due.add('notifications');
    await this.read();
  }

  /** Does not wait for the next attempt. */
  async reconnectNow(): Promise<void> {
    await (this.retry ? this.connect() : this.read());
  }

  /** The provider's files have changed. */
  reloadScripts(): void {
    this.driver = undefined;
    this.request('chat');
  }

  /** A read that starts after this call. Undefined if the chat cannot be read. */
  read(): Promise<ChatRead | undefined> {
    this.due.add('chat');
    return this.run();
  }

  /** Resolves to whether `holds` has become true, which is checked after each read. */
  async until(holds: () => boolean, timeoutMs: number): Promise<boolean> {
    await this.read();
    if (holds()) return true;
    await new Promise<void>((resolve) => {
      const end = () => (clearTimeout(timer), listener.dispose(), resolve());
      const timer = setTimeout(() => void this.read().then(end), timeoutMs);
      const listener = this.wasRead.on(() => (holds() || this.closed) && end());
    });
    return holds();
  }

  async close(): Promise<void> {
    const { attachment } = this;
    this.closed = true;
    this.attachment = this.driver = undefined;
    clearTimeout(this.retry);
    clearTimeout(this.resting);
    this.wasRead.fire();
    if (!attachment) return;
    await this.watcher.stop();
    await attachment.close();
  }

  private reconnectIn(ms: number): void {
    this.retry = setTimeout(() => void this.connect(Math.min(ms * 2, LAST_RETRY_MS)), ms);
  }

  private drop(attachment: Attachment): void {
    if (this.attachment !== attachment) return;
    this.attachment = this.driver = undefined;
    void attachment.close();
    this.ports.disconnected();
    this.reconnectIn(FIRST_RETRY_MS);
  }

  private request(...topics: string[]): void {
    for (const topic of topics) this.due.add(topic);
    if (!this.resting) void this.run();
  }

  private run(): Promise<ChatRead | undefined> {
    return (this.running = this.next ??= this.running.then(() => this.pass()));
  }

  private async pass(): Promise<ChatRead | undefined> {
    this.next = undefined;
    const { attachment } = this;
    if (!attachment) return undefined;
    const due = new Set(this.due);
    this.due.clear();
    this.rest();
    let read: ChatRead | undefined;
    let { driver } = this;
    try {
      driver ??= await attachment.driver();
      if (this.attachment !== attachment) return undefined;
      this.driver = driver;
      try {
        if (due.has('chat')) read = await this.ports.read(driver);
      } finally {
        if (this.attachment === attachment) await this.watcher.follow(driver);
      }
    } catch (error) {
      if (this.attachment === attachment) this.ports.unreadable(error, driver);
    }
    if (driver && this.attachment === attachment && due.has('notifications')) await this.ports.notifications(driver);
    this.wasRead.fire();
    return read;
  }

  private rest(): void {
    clearTimeout(this.resting);
    this.resting = setTimeout(
      () => {
        this.resting = undefined;
        if (this.due.size) void this.run();
      },
      this.watcher.wholePage ? PAGE_READ_REST_MS : READ_REST_MS,
    );
  }
}
