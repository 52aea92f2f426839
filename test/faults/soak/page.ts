import { killedPageSuite } from '../killed-page';
import { seedsFrom } from '../suite';

killedPageSuite(seedsFrom(Number(process.env.TEST_SEED ?? 0) + 200, 30));
