// Ends a window's processes when its extension host has gone, however it went: the system then closes our input.
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { endTrees, type Tree } from './process-tree';

/** Time for an agent to save its session. */
const GRACE_MS = 1000;

const trees = new Map<number, Tree>();

createInterface({ input: process.stdin })
  .on('line', (line) => {
    const message = JSON.parse(line) as Tree | number;
    if (typeof message === 'number') trees.delete(message);
    else trees.set(message.pid, message);
  })
  .on('close', () => {
    if (trees.size) void endTrees([...trees.values()], () => sleep(GRACE_MS));
  });
