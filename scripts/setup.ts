import { main } from './main';
import { installTestTools } from './tools';

main(async () => installTestTools());
