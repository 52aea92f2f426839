import { killedPageSuite } from '../../faults/killed-page';

killedPageSuite([200, 201, 202]);
