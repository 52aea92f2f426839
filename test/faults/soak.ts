// What `npm run soak` runs: 200 seeds, from `TEST_SEED` on.
import { SUBJECTS } from './subjects';
import { faultSuite, seedsFrom } from './suite';

const SEEDS_EACH = 40;
const first = Number(process.env.TEST_SEED ?? 0);

for (const [index, name] of Object.keys(SUBJECTS).entries()) {
  faultSuite(name, seedsFrom(first + index * SEEDS_EACH, SEEDS_EACH));
}
