// What the tests and benchmarks need beyond the project's packages. Each step is instant once it is done.
import { copyFileSync, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { findChromium, findProgram } from './find-program.mjs';
import { fromCondaForge, installCodeServer, npm, packagesAreCurrent, run } from './install.mjs';
import { agentsPrefix, ollamaPath, ollamaPrefix, projectRoot, toolCache } from './paths.mjs';

function installSystemPackages(): void {
  // `ip` brings up loopback in the tests' network namespace, and `ps` lists what they started.
  // The API's documented examples use `curl` and `jq`.
  const present = {
    chromium: findChromium(),
    iproute2: findProgram('ip'),
    procps: findProgram('ps'),
    curl: findProgram('curl'),
    jq: findProgram('jq'),
  };
  const missing = Object.entries(present).flatMap(([name, path]) => (path ? [] : [name]));
  if (missing.length > 0 && findProgram('apt-get') && process.getuid?.() === 0) {
    const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
    run('apt-get', ['update', '-qq'], { env });
    run('apt-get', ['install', '-qq', '--yes', ...missing], { env, stdio: ['ignore', 'ignore', 'inherit'] });
  }
  if (!findChromium()) {
    throw new Error('Install Chromium or Chrome (on Debian: sudo apt-get install chromium), or set CHROMIUM_PATH.');
  }
}

function installAgents(): void {
  const pinned = join(projectRoot, 'test/agents');
  if (packagesAreCurrent(agentsPrefix, join(pinned, 'package-lock.json'))) return;
  mkdirSync(agentsPrefix, { recursive: true });
  for (const name of ['package.json', 'package-lock.json']) copyFileSync(join(pinned, name), join(agentsPrefix, name));
  npm(agentsPrefix, 'ci', '--ignore-scripts');
}

export function installWorkbench(): void {
  installCodeServer();
  installSystemPackages();
}

/** The program of a desktop VS Code, given that or a version such as `stable` or `1.105.0`. */
export async function installDesktop(version = 'stable'): Promise<string> {
  if (existsSync(version)) return version;
  const { downloadAndUnzipVSCode } = await import('@vscode/test-electron');
  return downloadAndUnzipVSCode({ version, cachePath: join(toolCache, 'vscode') });
}

export function installTestTools(): void {
  installWorkbench();
  installAgents();
  fromCondaForge(ollamaPrefix, 'ollama=0.24=cpu*', ollamaPath);
}
