import { soak } from '../suite';

soak('acp-tcp', 40, 20);
