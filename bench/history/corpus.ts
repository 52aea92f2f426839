// A large history made of real prose, code and Chinese: slices of what the TypeScript package ships.
import { globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Item } from '../../src/core/items';
import type { Store } from '../../src/store/store';
import { numbered, sessionRecord } from '../../test/support/stored';

export const SESSIONS = 2000;
export const MESSAGES = 200_000;
/** Two chats to open, each ending in its own word. */
export const CHATS = { short: { messages: 10, last: 'quokkashort' }, long: { messages: 10_000, last: 'quokkalong' } };
/** Only the oldest session has it. */
export const RARE = 'zanzibarQuux 龘';

const HOUR_MS = 3_600_000;

export async function fillHistory(store: Store, folder: string): Promise<void> {
  const lib = dirname(require.resolve('typescript'));
  const files = [...globSync('lib.*.d.ts', { cwd: lib }).sort(), 'zh-cn/diagnosticMessages.generated.json'];
  const source = files
    .map((file) => readFileSync(join(lib, file), 'utf8'))
    .join('\n')
    .replace(/[\s`*/]+/g, ' ');
  let seed = 1;
  const random = (below: number) => (seed = (seed * 48_271) % 2_147_483_647) % below;
  const text = (most: number) => source.substr(random(source.length - most), 20 + random(most));
  const message = (_: unknown, at: number): Item => {
    if (at % 5 === 0) return { kind: 'user', text: text(300), at };
    if (at % 5 !== 2) return { kind: 'agent', text: text(800) };
    const call = { title: text(30), toolKind: 'execute', status: 'completed', output: text(1600) } as const;
    return { kind: 'tool', id: `call${at}`, ...call, content: [], locations: [] };
  };

  const chats = Object.entries(CHATS);
  const ordinary = SESSIONS - chats.length;
  const size = Math.ceil((MESSAGES - CHATS.long.messages) / ordinary);
  const save = (name: string, hoursAgo: number, count: number, last: string) => {
    const record = sessionRecord({ name, cwd: folder, folder, updatedAt: Date.now() - hoursAgo * HOUR_MS });
    return store.save(record, numbered(...Array.from({ length: count - 1 }, message), last));
  };
  for (let left = ordinary; left > 0; left--) await save(text(30), left, size, left === ordinary ? RARE : 'Done.');
  for (const [name, { messages, last }] of chats) await save(`The ${name} chat`, 0, messages, last);
}
