import { loadScripts } from '../../catalog/ide/scripts';
import type { Log } from '../../core/lifecycle';
import { Failure, type Action } from '../../core/notice';
import type { Link, Runtime, SessionContext } from '../../core/runtime';
import type { Bridge } from './bridge';
import { IdeLink } from './link';
import { parseTarget } from './windows';

/** Enough of the transcript to know the recent messages of several chats again. */
const HISTORY_ITEMS = 1000;

/** Chats in other IDEs, over the Chrome DevTools Protocol. */
export class CdpRuntime implements Runtime {
  private readonly links = new Map<string, IdeLink>();

  constructor(
    private readonly bridge: Bridge,
    private readonly log: Log,
  ) {}

  /** An IDE that is not there is no failure: the link waits for it. */
  async open(context: SessionContext): Promise<Link> {
    const { bridge, log } = this;
    const target = parseTarget(context.target);
    const [provider, history] = await Promise.all([
      bridge.catalog.provider(context.providerId),
      context.history(HISTORY_ITEMS),
    ]);
    const stoppable = [...loadScripts(provider, bridge.page.helpers).byName.keys()].some((name) =>
      /stopGeneration$/i.test(name),
    );
    const closed = () => void (this.links.get(context.sessionId) === link && this.links.delete(context.sessionId));
    const link: IdeLink = new IdeLink({ bridge, context, target, name: provider.name, history, log, closed });
    this.links.set(context.sessionId, link);
    await link.open(stoppable);
    return link;
  }

  async act(action: Action, { sessionId }: SessionContext): Promise<boolean> {
    const link = this.links.get(sessionId);
    if (!link) throw new Failure('This session is not attached.', { detail: 'Run "Muster: Attach to IDE…".' });
    await link.act(action);
    return true;
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.links.values()].map((link) => link.close()));
  }
}
