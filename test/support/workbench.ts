// A real VS Code (code-server in Chromium, or a desktop one) with the packaged extension, in a throw-away profile and home.
import { existsSync, globSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { BrowserContext, Page } from 'playwright-core';
import { vsixPath } from '../../scripts/paths.mjs';
import { attachBrowser, type BrowserOptions, launchBrowser } from './browser';
import { installExtensions, startServer } from './code-server';
import { DESKTOP_SETTINGS, desktopProgram, startDesktop } from './desktop';
import { isolatedEnvironment, type Programs } from './environment';
import { failureRecorders } from './failure';
import { descendantsOf } from './processes';
import { type Files, tempFolder, writeFiles } from './temp';
import { driveWindow, testResults, type Window } from './window';

export type { Window };

const THEMES = {
  dark: 'Dark Modern',
  light: 'Light Modern',
  'high-contrast': 'Default High Contrast',
  'high-contrast-light': 'Default High Contrast Light',
};

const QUIET_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'telemetry.telemetryLevel': 'off',
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'chat.disableAIFeatures': true,
  'muster.upstream.registry': '',
  // In a browser VS Code saves by itself, which it does not on the desktop.
  'files.autoSave': 'off',
  // Terminals are then text in the page, where a test can read them.
  'terminal.integrated.gpuAcceleration': 'off',
};

type Settings = Record<string, unknown>;

export interface WorkbenchOptions extends BrowserOptions {
  /** User settings, machine-scoped ones included. */
  settings?: Settings;
  theme?: keyof typeof THEMES;
  /** The folder to open, or a `.code-workspace` file. By default a new folder with a README.md. */
  folder?: string;
  /** Written into the folder. */
  files?: Files;
  home?: string;
  /** Written into the home folder. `bin/` is on PATH, and login shells read `.bashrc`. */
  homeFiles?: Files;
  /** Put on PATH, which otherwise holds only git and the shell's tools: not even `node`. */
  programs?: Programs;
  env?: Record<string, string>;
  /** The extension under test: a VSIX, an unpacked folder, or false for none. By default `muster.vsix`. */
  vsix?: string | false;
  /** More extensions, as VSIX files or unpacked folders. */
  extensions?: string[];
  /** Built-in extensions that the test needs, by folder name, such as `git`. */
  builtIns?: string[] | 'all';
  /** Turns Workspace Trust on, so that the folder opens in Restricted Mode. */
  restricted?: boolean;
  /** Turns on code-server's /proxy/<port>/, which `asExternalUri` then gives. */
  proxy?: boolean;
  /** The `profile` of a workbench that has `quit`: starts VS Code again with the same home, folder and open editors. */
  profile?: string;
}

export type Workbench = Awaited<ReturnType<typeof openWorkbench>>;

export async function openWorkbench(options: WorkbenchOptions = {}) {
  const { profile = tempFolder(), vsix = vsixPath, builtIns = [], restricted = false } = options;
  const lastRunFile = join(profile, 'last-run.json');
  const lastRun = existsSync(lastRunFile) ? JSON.parse(readFileSync(lastRunFile, 'utf8')) : {};
  const home: string = options.home ?? lastRun.home ?? join(profile, 'home');
  const folder: string = options.folder ?? lastRun.folder ?? join(profile, 'project');
  if (!existsSync(folder)) writeFiles(folder, { 'README.md': '# Project\n' });
  writeFiles(folder, options.files ?? {});
  const env = { ...isolatedEnvironment(home, options.programs), ...options.env };
  writeFiles(home, options.homeFiles ?? {});

  /** Changes user settings as an edit of settings.json does. `undefined` removes one. */
  function updateSettings(changes: Settings): void {
    // A remote window reads machine-scoped settings from the second file only.
    for (const name of ['data/User/settings.json', 'data/Machine/settings.json']) {
      const path = join(profile, name);
      writeFiles(profile, { [name]: { ...(existsSync(path) && JSON.parse(readFileSync(path, 'utf8'))), ...changes } });
    }
  }
  updateSettings({
    ...QUIET_SETTINGS,
    ...(desktopProgram && DESKTOP_SETTINGS),
    'security.workspace.trust.startupPrompt': 'never',
    'workbench.colorTheme': THEMES[options.theme ?? 'dark'],
    ...options.settings,
  });

  const extensions = [...(vsix ? [vsix] : []), ...(options.extensions ?? [])];
  const isPacked = (path: string) => path.endsWith('.vsix');
  const common = { env, workspaceTrust: restricted };
  const serverStart = desktopProgram
    ? installExtensions(
        profile,
        extensions.filter((path) => !isPacked(path)),
      ).then(() =>
        startDesktop(desktopProgram, profile, { ...common, folder, extensions: extensions.filter(isPacked) }),
      )
    : // The browser keeps a window's state by origin, so a profile keeps its port.
      installExtensions(profile, extensions).then(() =>
        startServer(profile, { ...common, builtIns, port: lastRun.port ?? 0, proxy: options.proxy }),
      );
  const browserStart = desktopProgram
    ? serverStart.then(({ port }) => attachBrowser(port))
    : launchBrowser(options, join(profile, 'browser'));

  const otherBrowsers: BrowserContext[] = [];

  async function close(): Promise<void> {
    failureRecorders.delete(recordFailure);
    await Promise.allSettled([browserStart, ...otherBrowsers].map(async (browser) => (await browser).close()));
    await Promise.allSettled([serverStart.then((server) => server.stop())]);
  }

  /** The extension host's log, and those of the output channels, each under its path. */
  function logs(): string {
    const files = globSync('data/logs/*/exthost*/**/*.log', { cwd: profile }).sort();
    return files.map((file) => `==> ${file}\n${readFileSync(join(profile, file), 'utf8')}`).join('\n');
  }

  const pageErrors: string[] = [];
  async function recordFailure(name: string): Promise<void> {
    writeFiles(testResults, { [`${name}.log`]: [logs(), '==> page errors', ...pageErrors].join('\n') });
    for (const [index, page] of [await browserStart, ...otherBrowsers]
      .flatMap((browser) => browser.pages())
      .entries()) {
      await driveWindow(page).screenshot(index ? `${name}-window-${index + 1}` : name);
    }
  }

  try {
    const [server, browser]: [Awaited<typeof serverStart>, BrowserContext] = await Promise.all([
      serverStart,
      browserStart,
    ]);
    writeFileSync(lastRunFile, JSON.stringify({ home, folder, port: server.port }));
    browser.on('weberror', (event) => pageErrors.push(event.error().stack ?? event.error().message));
    const url = `http://127.0.0.1:${server.port}`;

    const show = async (page: Page, path: string): Promise<Window> => {
      const query = new URLSearchParams({ [path.endsWith('.code-workspace') ? 'workspace' : 'folder']: path });
      if (!desktopProgram) await page.goto(`${url}/?${query}`, { waitUntil: 'commit' });
      const window = driveWindow(page);
      await window.ready();
      return window;
    };

    /** Every process of this VS Code: extension hosts, terminals and whatever the extension has started. */
    const processes = () => descendantsOf(server.pid);
    /** Process ids, oldest first. */
    const extensionHosts = () =>
      processes()
        .filter((row) => row.command.includes('--type=extensionHost'))
        .map((row) => row.pid);

    failureRecorders.add(recordFailure);
    return {
      ...(await show(browser.pages()[0]!, folder)),
      browser,
      url,
      profile,
      home,
      folder,
      env,
      /** Uncaught errors of the workbench and its webviews. */
      pageErrors,
      updateSettings,
      setTheme: (theme: keyof typeof THEMES) => updateSettings({ 'workbench.colorTheme': THEMES[theme] }),
      logs,
      processes,
      extensionHosts,
      /** Kills an extension host outright, by default the newest. VS Code then starts another by itself. */
      killExtensionHost(pid = extensionHosts().at(-1)): void {
        if (pid === undefined) throw new Error('No extension host is running.');
        process.kill(pid, 'SIGKILL');
      },
      /** Another window, with an extension host of its own and the same home. */
      async openWindow(path = folder): Promise<Window> {
        if (desktopProgram) throw new Error('A second window needs code-server.');
        // As a second page of one browser, it can leave VS Code's webviews waiting for their service worker for good.
        const other = await launchBrowser(options, tempFolder());
        otherBrowsers.push(other);
        return show(other.pages()[0]!, path);
      },
      close,
      /** Closes as a user does, so that the profile remembers the open editors. `close` does not wait for that. */
      async quit(): Promise<void> {
        if (desktopProgram) throw new Error('Quitting and starting again needs code-server.');
        for (const page of browser.pages()) {
          // In a browser, VS Code waits for its state to be saved only before a reload.
          await page.route(`${url}/?*`, (route) => route.fulfill({ contentType: 'text/html', body: '' }));
          await Promise.all([page.waitForEvent('load'), driveWindow(page).runCommand('Developer: Reload Window')]);
        }
        await close();
      },
    };
  } catch (error) {
    await recordFailure('workbench-start').catch(() => {});
    await close();
    throw error;
  }
}
