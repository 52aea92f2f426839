import { fullDiskSuite } from '../full-disk';
import { soak } from '../suite';

soak('acp', 0, 40);
fullDiskSuite('acp');
