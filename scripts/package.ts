import { main } from './main';
import { packageVsix } from './vsix';

main(packageVsix);
