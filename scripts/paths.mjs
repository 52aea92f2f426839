// Where the project and its development tools are. Plain JavaScript, as the set-up reads it before any package exists.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const projectRoot = join(fileURLToPath(import.meta.url), '../..');
export const vsixPath = join(projectRoot, 'muster.vsix');

export const cacheHome = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
export const toolCache = join(cacheHome, 'muster-dev');
export const agentsPrefix = join(toolCache, 'agents');
export const ollamaPrefix = join(toolCache, 'ollama');
export const ollamaPath = join(ollamaPrefix, 'bin/ollama');
export const codeServerPrefix = join(toolCache, 'conda');
export const codeServerRoot = join(codeServerPrefix, 'share/code-server');

/** code-server's own launcher mangles arguments, so its script is run directly. */
export const codeServer = {
  node: join(codeServerPrefix, 'bin/node'),
  script: join(codeServerRoot, 'out/node/entry.js'),
};
