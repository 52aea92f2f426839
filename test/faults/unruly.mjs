// Loaded into an agent's process: it leaves a child behind, and on SIGUSR2 closes its output and lives on.
import { spawn } from 'node:child_process';
import { closeSync } from 'node:fs';

spawn('sleep', ['600'], { stdio: 'ignore', detached: true }).on('error', () => {});

process.on('SIGUSR2', () => {
  process.stdout.write = () => true;
  closeSync(1);
});
