// The order in which the picker offers agents.
import { NOT_INSTALLED, type Provider } from './provider';

/** Why each provider cannot be opened. One that is not listed can, or has not been looked at yet. */
export type Reasons = Record<string, string | undefined>;

/**
 * Those that can start come first: the recently used, then the featured, then the rest by name, then the demo.
 * Someone who has no agent is offered the demo before all else.
 */
export function rankProviders(providers: Provider[], recent: string[], reasons: Reasons) {
  const place = ({ id, manifest }: Provider) =>
    recent.includes(id) ? recent.indexOf(id) - recent.length : manifest.demo ? 2e6 : (manifest.featured ?? 1e6);
  const sorted = providers.toSorted((a, b) => place(a) - place(b));
  // What is there and needs one more step, such as its adapter, counts as installed.
  const usable = sorted.filter(({ id }) => reasons[id] !== NOT_INSTALLED);
  const isUsers = ({ id, manifest }: Provider) => recent.includes(id) || !manifest.demo;
  if (!usable.some(isUsers)) usable.sort((a, b) => Number(!a.manifest.demo) - Number(!b.manifest.demo));
  return { usable, absent: sorted.filter(({ id }) => reasons[id] === NOT_INSTALLED) };
}
