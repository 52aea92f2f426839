// Finds and makes sessions for callers outside the editor.
import { realpath, stat } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import type { Definition, NewTab } from '../core/dashboard';
import type { ProviderInfo } from '../core/providers';
import type { Way } from '../core/state';
import type { Session } from '../sessions/session';
import { isInside } from '../system/paths';
import { quoted, Refusal } from './refusal';
import type { ServedWindow } from './window';

const WAYS: Way[] = ['chat', 'terminal', 'ide'];
/** Such a session needs one of the IDE's windows, which the user picks. From then on it is a tab like any other. */
const ATTACH_FIRST = 'Attach to it in VS Code, with "Muster: Attach to IDE…"';

export async function tabOf({ sessions }: ServedWindow, id: string): Promise<Session> {
  await sessions.restore();
  const session = sessions.get(id);
  if (!session?.state.open) throw new Refusal(404, `id: This window has no open tab ${quoted(id)}.`);
  return session;
}

async function definitionOf({ catalog }: ServedWindow, provider: ProviderInfo, asked = WAYS): Promise<Definition> {
  const { id, name, description } = provider;
  const offered = asked.filter((way) => provider.ways[way]);
  const reasons = await Promise.all(
    offered.map(async (way) => (await catalog.whyUnavailable(id, way)) ?? (way === 'ide' ? ATTACH_FIRST : undefined)),
  );
  const ways = offered.filter((_, at) => !reasons[at]);
  const available = ways.length > 0;
  return { id, name, description, ways, available, reason: available ? undefined : (reasons[0] ?? 'Cannot be opened') };
}

export async function definitions(window: ServedWindow): Promise<Definition[]> {
  return Promise.all((await window.catalog.list()).map((provider) => definitionOf(window, provider)));
}

/** The place that `given` really is, spelt as the window spells it. A relative path starts at the first folder. */
export async function placeIn(folders: string[], given = '.'): Promise<{ cwd: string; folder: string }> {
  const path = resolve(folders[0] ?? '', given);
  const outside = new Refusal(400, `cwd: ${quoted(given)} is not a folder inside ${folders.join(' or ')}.`);
  // Merely looking at a path on another Windows machine hands it the user's credentials.
  if (path.startsWith('\\\\') && !folders.some((folder) => isInside(folder, path))) throw outside;
  const real = await realpath(path).catch(() => undefined);
  if (!real || !(await stat(real)).isDirectory()) throw outside;
  const places = await Promise.all(
    folders.map(async (folder) => ({ folder, root: await realpath(folder).catch(() => folder) })),
  );
  const [nearest] = places.filter(({ root }) => isInside(root, real)).sort((a, b) => b.root.length - a.root.length);
  if (!nearest) throw outside;
  return { cwd: join(nearest.folder, relative(nearest.root, real)), folder: nearest.folder };
}

export async function createTab(window: ServedWindow, { agentId, cwd, way }: NewTab): Promise<Session> {
  const provider = await window.catalog.find(agentId);
  if (!provider) throw new Refusal(400, `agentId: There is no agent ${quoted(agentId)}. GET /api/agents lists them.`);
  if (way && !provider.ways[way]) {
    throw new Refusal(400, `way: ${provider.name} offers only ${Object.keys(provider.ways).join(' and ')}.`);
  }
  const place = await placeIn(window.folders(), cwd);
  const { ways, reason } = await definitionOf(window, provider, way && [way]);
  if (reason) throw new Refusal(409, `agentId: ${provider.name} is not available. ${reason}`);
  // A terminal UI may never say that it is ready, and nobody is there to look. So it starts with its first prompt.
  const lazy = ways[0] === 'terminal';
  return window.sessions.create({ providerId: provider.id, way: ways[0], lazy, ...place });
}
