// Loaded into an agent's process: it leaves a child behind, and on a signal closes its output or its input and lives on.
import { spawn } from 'node:child_process';
import { closeSync } from 'node:fs';

spawn('sleep', ['600'], { stdio: 'ignore', detached: true }).on('error', () => {});

process.on('SIGALRM', () => {
  process.stdin.destroy();
  closeSync(0);
});

process.on('SIGUSR2', () => {
  process.stdout.write = () => true;
  closeSync(1);
});
