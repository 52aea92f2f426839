// Times search, the history and opening a chat, with 2,000 sessions and 200,000 messages stored.
//
//   npm run bench history -- [--only store|editor] [--keep FOLDER]
//
// `--keep` builds the history in that folder, or uses the one that is there.
import { copyFileSync, existsSync, mkdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { main } from '../../scripts/main';
import { numbered, openStore, sessionRecord } from '../../test/support/stored';
import { tempFolder } from '../../test/support/temp';
import { median, timed } from '../figures';
import { fillHistory, RARE } from './corpus';
import { timeEditor } from './editor';

/** Each is timed at every length, as it is typed. */
const QUERIES = [
  'addEventListener',
  'returns the value',
  'ystemDirectoryHan',
  '无法找到模块',
  RARE,
  '龘',
  'qz',
  'stationing interest',
];

const asTyped = (query: string) => [...query].map((_, at, all) => all.slice(0, at + 1).join(''));

async function build(home: string, folder: string): Promise<void> {
  const store = openStore(home);
  const saveMs = await timed(() => fillHistory(store, folder));
  const indexMs = await timed(() => store.search('x'));
  await store.close();
  console.log(`Saved in ${Math.round(saveMs / 1000)} s, indexed in ${Math.round(indexMs / 1000)} s.`);
}

async function timeStore(home: string, folder: string) {
  const store = openStore(home);
  const firstList = await timed(() => store.list({ folders: [folder], limit: 101 }));
  const searches: [ms: number, query: string][] = [];
  for (const query of QUERIES.flatMap(asTyped)) searches.push([await timed(() => store.search(query)), query]);
  const [slowest, slowestQuery] = searches.toSorted(([a], [b]) => b - a)[0]!;
  const record = sessionRecord();
  const saves = [];
  for (let length = 1; length <= 200; length++)
    saves.push(await timed(() => store.save(record, numbered('word '.repeat(length)))));
  await store.search('word');
  const figures = {
    'first page of the history, with the worker’s start (target 100)': firstList,
    'a later page': await timed(() => store.list({ folders: [folder], limit: 1001 })),
    [`search, median of ${searches.length} queries (target 50)`]: median(searches.map(([ms]) => ms)),
    [`search, the slowest: "${slowestQuery}"`]: slowest,
    'saving a streamed chunk': median(saves),
    'deleting a session, until the index is rewritten': await timed(() => store.delete(record.id)),
  };
  await store.close();
  return figures;
}

main(async () => {
  const { values: flags } = parseArgs({ options: { only: { type: 'string' }, keep: { type: 'string' } } });
  const kept = flags.keep ?? tempFolder();
  mkdirSync(join(kept, 'project'), { recursive: true });
  const folder = realpathSync(join(kept, 'project'));
  const file = join(kept, 'sessions.db');
  if (!existsSync(file)) await build(kept, folder);
  console.log(`The history takes ${Math.round(statSync(file).size / 1e6)} MB. Times are in milliseconds.`);
  for (const [name, time] of Object.entries({ store: timeStore, editor: timeEditor })) {
    if (flags.only && flags.only !== name) continue;
    const home = tempFolder();
    copyFileSync(file, join(home, 'sessions.db'));
    const figures = Object.entries(await time(home, folder));
    console.table(Object.fromEntries(figures.map(([what, figure]) => [what, { [name]: Number(figure.toFixed(2)) }])));
  }
});
