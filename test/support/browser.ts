import { type BrowserContext, chromium } from 'playwright-core';
import { findChromium } from '../../scripts/find-program.mjs';
import { tempFolder } from './temp';

const QUIET_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];
/** Shorter than a test's own limit, so that the failure names the element. */
export const ACTION_TIMEOUT_MS = 15_000;

export interface BrowserOptions {
  browserFlags?: string[];
  viewport?: { width: number; height: number };
  deviceScaleFactor?: number;
}

/** A headless Chromium with one blank page. `dataFolder` holds its storage. */
export async function launchBrowser(options: BrowserOptions = {}, dataFolder = tempFolder()): Promise<BrowserContext> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error('Chromium is not installed. Run "npm run setup".');
  const context = await chromium.launchPersistentContext(dataFolder, {
    executablePath,
    // Debian's launcher is a shell script that needs the system's tools.
    env: { HOME: dataFolder, PATH: '/usr/bin:/bin', LANG: 'C.UTF-8' },
    args: [...QUIET_FLAGS, ...(options.browserFlags ?? [])],
    viewport: options.viewport ?? { width: 1440, height: 900 },
    deviceScaleFactor: options.deviceScaleFactor,
    permissions: ['clipboard-read', 'clipboard-write'],
    // code-server would compress 20 MB of scripts at every start.
    extraHTTPHeaders: { 'accept-encoding': 'identity' },
  });
  return prepared(context);
}

/** The window of an Electron app that has opened a debugging port. */
export async function attachBrowser(port: number): Promise<BrowserContext> {
  const [context] = (await chromium.connectOverCDP(`http://127.0.0.1:${port}`)).contexts();
  if (context!.pages().length === 0) await context!.waitForEvent('page');
  return prepared(context!);
}

async function prepared(context: BrowserContext): Promise<BrowserContext> {
  context.setDefaultTimeout(ACTION_TIMEOUT_MS);
  // tsx wraps named functions in this helper, also those that a test sends to `evaluate`.
  await context.addInitScript('globalThis.__name = (value) => value');
  return context;
}
