// A few of the seeds of `npm run soak`: every fault, and every runtime.
import { faultSuite, seedsFrom } from '../faults/suite';

faultSuite('acp', seedsFrom(0, 6));
faultSuite('acp-tcp', [45, 46]);
faultSuite('acp-ws', [61]);
faultSuite('pty', [84, 85]);
faultSuite('ollama', [120, 121, 123]);
faultSuite('cdp', [162, 164, 166]);
