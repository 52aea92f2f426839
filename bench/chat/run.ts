// Times chat clients on the same work, in turn, and prints their medians. Linux only: CPU time comes from /proc.
//
//   npm run bench chat -- [--clients muster,floor,native] [--runs N] [--scale X] [--seed N] [--limit SECONDS] [--shots]
import { parseArgs } from 'node:util';
import { main } from '../../scripts/main';
import { writeFiles } from '../../test/support/temp';
import { testResults } from '../../test/support/window';
import { median } from '../figures';
import { type ClientName, clients, loadAgent } from './clients';
import { type Figures, measure } from './measure';

/** Muster's targets, as multiples of `floor`. */
const TARGETS: Record<Exclude<keyof Figures, 'elements'>, number> = {
  streamCpuMs: 1.3,
  streamLagMs: 1.3,
  burstMs: 2,
  burstFreezeMs: 2.5,
  workMs: 2.5,
  workFreezeMs: 2.5,
  lateStreamCpuMs: 1.3,
  lateStreamLagMs: 1.3,
  lateReplyMs: 1.5,
};
/** A few screenfuls, however long the chat is. */
const MAX_ELEMENTS = 800;
const MEASURES = [...Object.keys(TARGETS), 'elements'] as (keyof Figures)[];

const medians = (runs: Figures[]) =>
  Object.fromEntries(MEASURES.map((key) => [key, Math.round(median(runs.map((run) => run[key])))])) as Figures;

function againstTarget(key: keyof Figures, muster: Figures, floor: Figures) {
  if (key === 'elements') return { target: MAX_ELEMENTS, met: muster.elements < MAX_ELEMENTS };
  const ratio = muster[key] / floor[key];
  return { ratio: Number(ratio.toFixed(2)), target: TARGETS[key], met: ratio <= TARGETS[key] };
}

main(async () => {
  const { values: flags } = parseArgs({
    options: {
      clients: { type: 'string', default: 'muster,floor' },
      runs: { type: 'string', default: '3' },
      scale: { type: 'string', default: '1' },
      seed: { type: 'string', default: '1' },
      limit: { type: 'string', default: '180' },
      shots: { type: 'boolean', default: false },
    },
  });
  const positive = (flag: 'runs' | 'scale' | 'seed' | 'limit') => {
    if (Number(flags[flag]) > 0) return Number(flags[flag]);
    throw new Error(`--${flag} needs a number above 0, not "${flags[flag]}".`);
  };
  const entrants = flags.clients.split(',').map((name) => {
    if (Object.hasOwn(clients, name)) return { name: name as ClientName, runs: [] as Figures[] };
    throw new Error(`There is no client "${name}". Choose from: ${Object.keys(clients).join(', ')}.`);
  });
  const agent = loadAgent(positive('seed'));
  const conditions = { agent, scale: positive('scale'), limitSeconds: positive('limit'), shots: flags.shots };

  for (let run = 1; run <= positive('runs'); run++) {
    for (const { name, runs } of entrants) {
      runs.push(await measure(name, conditions));
      console.error(`${name}, run ${run}: ${JSON.stringify(medians(runs.slice(-1)))}`);
    }
  }

  const results = Object.fromEntries(entrants.map(({ name, runs }) => [name, medians(runs)]));
  const { muster, floor } = results;
  const row = (key: keyof Figures) => ({
    ...Object.fromEntries(Object.entries(results).map(([name, figures]) => [name, figures[key]])),
    ...(muster && floor && againstTarget(key, muster, floor)),
  });
  console.table(Object.fromEntries(MEASURES.map((key) => [key, row(key)])));
  writeFiles(testResults, { 'bench-chat.json': results });
});
