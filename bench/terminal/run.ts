// What a hook adds to an agent's event, and what 50 MB of terminal output does to the editor.
import { main } from '../../scripts/main';
import { measureFlood } from './flood';
import { measureHook } from './hook';

main(async () => {
  await measureHook();
  await measureFlood();
});
