import { soak } from '../suite';

soak('pty', 80, 40);
