import { bundleAll } from './bundle';
import { main } from './main';

main(() => bundleAll({ debug: process.argv.includes('--debug') }));
