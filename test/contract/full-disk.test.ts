import { fullDiskSuite } from '../faults/full-disk';

fullDiskSuite('ollama');
