import type { SessionEvent } from '../core/events';
import type { Link, Runtime, SessionContext } from '../core/runtime';
import type { Ability } from '../core/state';

export interface ConnectionPorts {
  runtime(): Promise<Runtime>;
  context(): Omit<SessionContext, 'emit' | 'signal'>;
  receive(event: SessionEvent): void;
  opening(): void;
  opened(link: Link): void;
  failed(error: unknown): void;
}

/** Thrown at whoever still waits for a link that the session has let go of. */
export class Abandoned extends Error {
  constructor() {
    super('The session was closed.');
  }
}

/** A session's link to its agent, opened on demand. A link that has been let go is not heard any more. */
export class Connection {
  link?: Link;
  private opening?: Promise<Link>;
  private closing: Promise<unknown> = Promise.resolve();
  private attempt = new AbortController();

  constructor(private readonly ports: ConnectionPorts) {}

  open(): Promise<Link> {
    return (this.opening ??= this.openLink(this.context()));
  }

  async close(): Promise<void> {
    const { link } = this;
    this.forget();
    this.closing = Promise.allSettled([this.closing, link?.close()]);
    await this.closing;
  }

  context(): SessionContext {
    const { signal } = this.attempt;
    return { ...this.ports.context(), signal, emit: (event) => void (signal.aborted || this.ports.receive(event)) };
  }

  private async openLink(context: SessionContext): Promise<Link> {
    this.ports.opening();
    let link: Link;
    try {
      // Some agents refuse a conversation that another of their processes still holds.
      const [runtime] = await Promise.all([this.ports.runtime(), this.closing]);
      if (context.signal.aborted) throw new Abandoned();
      link = await runtime.open(context);
    } catch (error) {
      if (context.signal.aborted) throw new Abandoned();
      this.forget();
      this.ports.failed(error);
      throw error;
    }
    if (context.signal.aborted) {
      await link.close();
      throw new Abandoned();
    }
    this.link = link;
    this.ports.opened(link);
    return link;
  }

  private forget(): void {
    const { attempt } = this;
    this.attempt = new AbortController();
    this.link = this.opening = undefined;
    attempt.abort();
  }
}

export function abilitiesOf(link: Link): Ability[] {
  const has: Partial<Record<Ability, boolean>> = {
    cancel: link.cancel !== undefined,
    steer: link.steer !== undefined,
    fork: link.fork !== undefined,
    forkAt: link.forksAtCursor,
    paste: link.paste !== undefined,
    terminal: link.terminal !== undefined,
    screenshot: link.screenshot !== undefined,
    image: link.accepts?.image,
    audio: link.accepts?.audio,
  };
  return (Object.keys(has) as Ability[]).filter((ability) => has[ability]);
}
