import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { Store, StoreOptions } from '../../../src/store/store';
import { openStore } from '../../support/stored';
import { tempFolder } from '../../support/temp';

/** Gives each test of a suite a home of its own, and closes the windows that it opened on it. */
export function homeWithWindows() {
  const opened: Store[] = [];
  const place = {
    home: '',
    file: '',
    window(options?: Partial<StoreOptions>): Store {
      opened.push(openStore(place.home, options));
      return opened.at(-1)!;
    },
  };
  beforeEach(() => {
    place.home = join(tempFolder(), '.muster');
    place.file = join(place.home, 'sessions.db');
  });
  afterEach(() => Promise.all(opened.splice(0).map((store) => store.close())));
  return place;
}

/** Runs a scenario of `other-window.ts` in a process of its own, and waits for its first message. */
export async function otherProcess(scenario: string, home: string) {
  const child = fork(join(__dirname, 'other-window.ts'), [scenario, home], { execArgv: ['--import=tsx'] });
  const exited = once(child, 'exit');
  const [message] = await once(child, 'message');
  return { message, kill: () => (child.kill('SIGKILL'), exited) };
}
