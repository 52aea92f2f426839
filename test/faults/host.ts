// The test's side of `host-process.ts`: its commands, and a view that is built from its feed alone.
import assert from 'node:assert/strict';
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { nodeOptions } from '../../scripts/bundle';
import type { Item } from '../../src/core/items';
import { applyPatch, type Patch, type Snapshot } from '../../src/core/protocol';
import type { SessionState } from '../../src/core/state';
import { builtEntry, extensionRoot } from '../support/built';
import { tempFolder } from '../support/temp';

export interface Truth {
  items: Item[];
  state: SessionState;
  linked: boolean;
}

let bundle: string | undefined;

/** Bundled, a host starts several times faster than from source. */
function hostProgram(): string {
  if (bundle) return bundle;
  const folder = tempFolder();
  symlinkSync(join(extensionRoot, 'node_modules'), join(folder, 'node_modules'), 'junction');
  const outfile = join(folder, 'host.js');
  const entryPoints = [join(__dirname, 'host-process.ts')];
  buildSync({ ...nodeOptions, entryPoints, outfile, minify: false, supported: { 'dynamic-import': false } });
  return (bundle = outfile);
}

export class Host {
  readonly process: ChildProcess;
  readonly exited: Promise<unknown>;
  view?: { seq: number; state: SessionState; total: number; items: Map<number, Item> };
  /** By session: the streamed text that a crash may no longer lose. */
  readonly due = new Map<string, string>();
  /** Sessions of which some such text was not in the store. */
  readonly late = new Set<string>();
  private readonly calls = new Map<number, PromiseWithResolvers<any>>();
  private lastId = 0;

  /** `wrapper` is a command line that ends by running its arguments in its own place. */
  constructor(wrapper: string[] = []) {
    const programs = [hostProgram(), extensionRoot, builtEntry('watchdog'), builtEntry('store-worker')];
    const [command, ...args] = [...wrapper, process.execPath, ...programs];
    this.process = spawn(command, args, { stdio: ['ignore', 'inherit', 'inherit', 'ipc'] });
    this.process.on('message', (message) => this.receive(message));
    this.exited = once(this.process, 'exit').then(() => {
      for (const call of this.calls.values()) call.reject(new Error('The host has ended.'));
    });
  }

  call(method: string, ...args: unknown[]): Promise<any> {
    const call = Promise.withResolvers();
    this.calls.set(++this.lastId, call);
    this.process.send({ id: this.lastId, method, args }, (error) => error && call.reject(error));
    return call.promise;
  }

  truth(): Promise<Truth> {
    return this.call('truth');
  }

  async kill(): Promise<void> {
    this.process.kill('SIGKILL');
    await this.exited;
  }

  private receive({ id, value, error, view, due }: any): void {
    if (view) return this.show(view);
    if (due?.late) this.late.add(due.id);
    if (due) return void this.due.set(due.id, (this.due.get(due.id) ?? '') + due.text);
    if (error) this.calls.get(id)?.reject(new Error(error));
    else this.calls.get(id)?.resolve(value);
    this.calls.delete(id);
  }

  private show(message: Snapshot | Patch): void {
    const { seq, total } = message;
    if (message.type === 'snapshot') {
      this.view = { seq, total, state: message.state, items: new Map(message.items) };
      return;
    }
    const { view } = this;
    assert.equal(seq, view.seq + 1, 'no patch is skipped');
    Object.assign(view, { seq, total, state: applyPatch(view.state, view.items, message) });
  }
}
