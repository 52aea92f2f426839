// Plain JavaScript, as the set-up needs it before any package exists.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** The first of these commands that is on PATH. @param {string[]} names */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const endings = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  return names
    .flatMap((name) => folders.flatMap((folder) => endings.map((ending) => join(folder, name + ending))))
    .find(existsSync);
}

const MAC_CHROME = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

export const findChromium = () =>
  process.env.CHROMIUM_PATH ||
  findProgram('chromium', 'google-chrome', 'chromium-browser') ||
  [MAC_CHROME].find(existsSync);
