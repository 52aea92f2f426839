// A window in a process of its own, which a test can kill or confine.
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { numbered, openStore, sessionRecord } from '../../support/stored';

const [scenario, home] = process.argv.slice(2) as [string, string];
const store = openStore(home);
const record = sessionRecord({ id: 'theirs' });

const scenarios = {
  /** Streams until it is killed. Item N says N. */
  async stream() {
    for (let index = 0; ; index++) {
      await store.save(record, [[index, { kind: 'agent', text: `${index} `.repeat(2000) }]]);
      if (index === 20) process.send!({ saved: index + 1 });
    }
  },

  /** This process may not grow a file past a limit, until it lifts that limit. */
  async fill() {
    await store.save(record, numbered('before'));
    process.on('SIGXFSZ', () => {});
    const limitFiles = (bytes: number | string) =>
      execFileSync('/usr/bin/prlimit', [`--pid=${process.pid}`, `--fsize=${bytes}:`]);
    limitFiles(statSync(join(home, 'sessions.db')).size);
    const items = numbered('before', 'during '.repeat(20_000));
    const refusal = await store.save(record, items).catch((error) => error.message);
    const meanwhile = { items: await store.items(record.id, 0, 9), hits: (await store.search('before')).length };
    limitFiles('unlimited');
    const retried = await store.save(record, items);
    process.send!({ refusal, meanwhile, retried, hits: (await store.search('during')).length });
  },
};

void scenarios[scenario as keyof typeof scenarios]();
