// Finds the windows behind a debugging port, and the one that a session belongs to.
import { z } from 'zod';
import type { IdeFields } from '../../catalog/ide/schema';
import { Failure } from '../../core/notice';
import type { DebugPort, Page } from './debug-port';
import { IdeWindow } from './ide-window';
import type { Identity, PageFunctions } from './page-functions';

const targetSchema = z.object({
  /** The IDE's provider, which for an extension's session is not the session's own. */
  ide: z.string(),
  port: z.int().min(1).max(65535),
  /** It outlives a reload, and not a restart. */
  targetId: z.string(),
  /** By which the window is known again after a restart. */
  workspace: z.string().optional(),
});

/** What `SessionRecord.target` holds, as JSON. */
export type Target = z.infer<typeof targetSchema>;

export function parseTarget(text = ''): Target {
  try {
    return targetSchema.parse(JSON.parse(text));
  } catch {
    throw new Failure('This session names no IDE window.', { detail: 'Run "Muster: Attach to IDE…" to choose one.' });
  }
}

export const sameWindow = (a: Target, b: Target): boolean =>
  a.ide === b.ide &&
  a.port === b.port &&
  (a.targetId === b.targetId || (a.workspace !== undefined && a.workspace === b.workspace));

const NOT_A_WINDOW = /^(devtools|chrome(-\w+)?|about|data):/;
const DEFAULT_TITLE_EXCLUDES = 'extension-output|Launchpad';

export function windowPages(pages: Page[], { targetFilter: filter = {} }: IdeFields): Page[] {
  const titleExcludes = new RegExp(filter.titleExcludes ?? DEFAULT_TITLE_EXCLUDES, 'i');
  // The query may hold the folder's name, which says nothing of the page.
  const address = ({ url }: Page) => url.split('?')[0]!;
  const real = pages.filter(({ url, title }) => !NOT_A_WINDOW.test(url) && !titleExcludes.test(title));
  const allowed = real.filter((page) => !filter.urlExcludes?.some((text) => address(page).includes(text)));
  const workbenches = allowed.filter((page) => address(page).includes(filter.urlIncludes ?? 'workbench.html'));
  // A workbench that is served to a browser has no such address.
  return workbenches.length ? workbenches : allowed;
}

export interface FoundWindow extends Identity {
  page: Page;
  window: IdeWindow;
}

export interface Finder {
  page: PageFunctions;
  /** Resolves to the id of an element that only Muster's own window holds. */
  ownMark?(): Promise<string>;
}

/** Attaches to a page. A window with no folder goes by its address. */
export async function openWindow(finder: Finder, port: DebugPort, page: Page, binding?: string): Promise<FoundWindow> {
  const ownMark = await finder.ownMark?.();
  const window = await IdeWindow.attach(port, page.targetId, binding);
  try {
    const identity = await finder.page.call(window, await window.mainFrame(), 'identify', ownMark);
    return { ...identity, workspace: identity.workspace ?? page.url, page, window };
  } catch (error) {
    await window.detach();
    throw error;
  }
}

/** The target's own page if it is still there, else one that has the same workspace open. Never Muster's own window. */
export async function findWindow(
  finder: Finder,
  port: DebugPort,
  ide: IdeFields,
  target: Target,
  binding?: string,
): Promise<FoundWindow> {
  const pages = windowPages(await port.pages(), ide);
  const exact = pages.filter(({ targetId }) => targetId === target.targetId);
  for (const page of exact.length ? exact : pages) {
    const found = await openWindow(finder, port, page, binding);
    if (!found.own && (exact.length || found.workspace === target.workspace)) return found;
    await found.window.detach();
  }
  throw new Error('That window is not open.');
}
