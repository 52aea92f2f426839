import { soak } from '../suite';

soak('cdp', 160, 40);
