import { soak } from '../suite';

soak('acp-ws', 60, 20);
