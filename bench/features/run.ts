// Each feature that has no benchmark of its own, from the user's click or key to its result, on a small and a large input.
//
//   npm run bench features
import { main } from '../../scripts/main';
import { timeFeatures } from './tour';

const SMALL = { files: 300, changed: 3, messages: 20, providers: 1 };
const LARGE = { files: 30_000, changed: 300, messages: 6000, providers: 100 };

main(async () => {
  const [small, large] = [await timeFeatures(SMALL), await timeFeatures(LARGE)];
  console.table({ small: SMALL, large: LARGE });
  const row = (name: string) => ({ 'small, ms': Math.round(small[name]!), 'large, ms': Math.round(large[name]!) });
  console.table(Object.fromEntries(Object.keys(small).map((name) => [name, row(name)])));
});
