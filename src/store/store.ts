import { randomUUID } from 'node:crypto';
import { Worker } from 'node:worker_threads';
import { Emitter, type Disposable, type Log } from '../core/lifecycle';
import { Failure, messageOf, type Notice } from '../core/notice';
import type { SessionStore } from '../core/storage';
import type { Call, Operations, Report, Save, WorkerOptions } from './messages';

/** Enough for the owner to stop its agent and save, and short enough to wait for a window that hangs. */
const HAND_OVER_MS = 5000;

export interface StoreOptions {
  home: string;
  workerPath: string;
  log: Log;
  /** Tells the user of something that no call failed for, such as a damaged database. */
  notify?(notice: Notice): void;
  handOverMs?: number;
}

interface Pending {
  call: Call;
  repeated?: boolean;
  resolve(value: unknown): void;
  reject(error: Error): void;
}

/** The sessions database, run in a worker that starts on first use, since all extensions share the host's thread. */
export class Store implements SessionStore {
  private readonly windowId = randomUUID();
  private readonly pending = new Map<number, Pending>();
  private readonly unsent: { save: Save; resolve(saved: Promise<boolean>): void }[] = [];
  private readonly changed = new Emitter();
  private readonly listed = new Emitter();
  private readonly holders = new Set<(id: string) => Promise<void>>();
  private worker?: Worker;
  private lastCallId = 0;
  private closing?: Promise<void>;

  constructor(private readonly options: StoreOptions) {}

  readonly copy = this.operation('copy');
  readonly load = this.operation('load');
  readonly items = this.operation('items');
  readonly release = this.operation('release');
  readonly takeOver = this.operation('takeOver');
  readonly list = this.operation('list');
  readonly search = this.operation('search');
  readonly find = this.operation('find');
  readonly delete = this.operation('delete');
  readonly watch = this.changed.on;
  /** `list` may now give something else, by this window's doing or another's. */
  readonly onListChange = this.listed.on;

  /** Saves that are asked for together share one message and one transaction. */
  readonly save = (...save: Save): Promise<boolean> =>
    new Promise((resolve) => {
      if (this.unsent.push({ save, resolve }) === 1) queueMicrotask(() => this.sendSaves());
    });

  onWanted(letGo: (id: string) => Promise<void>): Disposable {
    this.holders.add(letGo);
    return { dispose: () => void this.holders.delete(letGo) };
  }

  /** Has every watcher read again. A window that dies, a write from another host and midnight raise no file event. */
  recheck(): void {
    this.changed.fire();
    this.listed.fire();
  }

  close(): Promise<void> {
    this.sendSaves();
    return (this.closing ??= this.worker ? this.closeWorker() : Promise.resolve());
  }

  private async closeWorker(): Promise<void> {
    try {
      await this.call('close', []);
    } finally {
      await this.worker?.terminate();
    }
  }

  private sendSaves(): void {
    const batch = this.unsent.splice(0);
    if (batch.length === 0) return;
    const results = this.operation('saveAll')(batch.map(({ save }) => save));
    const answer = (result: boolean | Notice) =>
      typeof result === 'boolean' ? result : Promise.reject(new Failure(result.title, result));
    batch.forEach(({ resolve }, place) => resolve(results.then((all) => answer(all[place]!))));
  }

  private operation<Method extends keyof Operations>(method: Method): Operations[Method] {
    return ((...args: unknown[]) => this.call(method, args)) as Operations[Method];
  }

  private call(method: keyof Operations, args: unknown[]): Promise<unknown> {
    this.sendSaves();
    if (this.closing) return Promise.reject(new Failure('The history is closed.'));
    return new Promise((resolve, reject) =>
      this.send({ call: { id: ++this.lastCallId, method, args }, resolve, reject }),
    );
  }

  private send(pending: Pending): void {
    const worker = (this.worker ??= this.startWorker());
    worker.postMessage(pending.call);
    this.pending.set(pending.call.id, pending);
    worker.ref();
  }

  private startWorker(): Worker {
    const { home, workerPath, log, handOverMs = HAND_OVER_MS } = this.options;
    const workerData: WorkerOptions = { home, windowId: this.windowId, handOverMs };
    // Node 22 warns that its SQLite is experimental.
    const worker = new Worker(workerPath, { workerData, execArgv: ['--no-warnings'] });
    let cause = 'Its worker ended.';
    worker.on('message', (report: Report) => this.receive(report));
    worker.on('error', (error) => log.error(`The history's worker failed: ${(cause = messageOf(error))}`));
    worker.on('exit', () => this.replaceWorker(cause));
    return worker;
  }

  /** Every operation can be done twice, so what a dead worker left unanswered goes once to the next. */
  private replaceWorker(cause: string): void {
    const unanswered = [...this.pending.values()];
    this.pending.clear();
    this.worker = undefined;
    for (const pending of unanswered) {
      if (pending.repeated || this.closing)
        pending.reject(new Failure('The history stopped working.', { detail: cause }));
      else this.send({ ...pending, repeated: true });
    }
  }

  private receive(report: Report): void {
    const { log, notify } = this.options;
    switch (report.type) {
      case 'result': {
        const { id, value, failure } = report;
        const pending = this.pending.get(id);
        this.pending.delete(id);
        if (!this.pending.size) this.worker?.unref();
        return failure ? pending?.reject(new Failure(failure.title, failure)) : pending?.resolve(value);
      }
      case 'changed':
        return this.recheck();
      case 'listed':
        return this.listed.fire();
      case 'wanted':
        return void this.handOver(report.sessionId);
      case 'notice':
        log.warn(`${report.notice.title} ${report.notice.detail}`);
        return notify?.(report.notice);
      case 'warning':
        return log.warn(report.message);
    }
  }

  private async handOver(id: string): Promise<void> {
    try {
      await Promise.all([...this.holders].map((letGo) => letGo(id)));
      await this.release(id);
    } catch (error) {
      this.options.log.warn(`Could not hand over session ${id}: ${messageOf(error)}`);
    }
  }
}
