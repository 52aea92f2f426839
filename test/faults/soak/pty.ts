import { fullDiskSuite } from '../full-disk';
import { soak } from '../suite';

soak('pty', 80, 40);
fullDiskSuite('pty');
