import { soak } from '../suite';

soak('ollama', 120, 40);
