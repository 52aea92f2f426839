import { soak } from '../suite';

soak('acp', 0, 40);
