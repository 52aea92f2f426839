import { writeFileSync } from 'node:fs';
import { main } from './main';
import { providerFiles } from './provider-files';

main(async () => {
  for (const [path, text] of await providerFiles()) writeFileSync(path, text);
});
