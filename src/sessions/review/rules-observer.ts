import type { Log } from '../../core/lifecycle';
import { messageOf } from '../../core/notice';
import type { ProviderDirectory } from '../../core/providers';
import { bypassesChecks } from '../../core/rules-modes';
import type { SessionContext } from '../../core/runtime';
import type { SessionObserver } from '../observer';
import type { Session } from '../session';

const BANNER = 'rules';

export interface RulesPorts {
  /** The user's rules, as written. */
  setting(): unknown;
  /** Outlives the window. */
  memory: { get<T>(key: string): T | undefined; update(key: string, value: unknown): unknown };
  providers: Pick<ProviderDirectory, 'find'>;
  log: Log;
}

/** Answers requests by the user's rules, and keeps each provider's mode and other options for its next session. */
export class RulesObserver implements SessionObserver {
  readonly abilities = ['rules' as const];
  /** So that a warning that the user has dismissed comes back only when it says something new. */
  private readonly warned = new WeakMap<Session, string | undefined>();

  constructor(private readonly ports: RulesPorts) {}

  optionsFor(providerId: string): SessionContext['options'] {
    return this.ports.memory.get(`options:${providerId}`) ?? [];
  }

  async optionChosen({ state }: Session, id: string): Promise<void> {
    const option = state.options.find((offered) => offered.id === id);
    if (!option || bypassesChecks(option, (await this.ports.providers.find(state.providerId))?.modes)) return;
    const others = this.optionsFor(state.providerId).filter((known) => known.id !== id);
    const { category, value } = option;
    this.ports.memory.update(`options:${state.providerId}`, [...others, { id, category, value }]);
  }

  readonly decide: SessionObserver['decide'] = async (session, request) => {
    if (!this.hasRules) return undefined;
    this.check(session);
    return (await import('./apply-rules')).decide(session, request, this.ports.setting(), this.ports.providers);
  };

  readonly event: SessionObserver['event'] = (session, event) => {
    if (event.type === 'prompt' || (event.type === 'report' && event.report.options)) this.check(session);
  };

  /** Shows or removes the warning that rules are not in force. */
  check(session: Session): void {
    if (!this.hasRules && !this.warned.get(session)) return;
    this.warn(session).catch((error) => this.ports.log.error(`Checking the rules failed: ${messageOf(error)}`));
  }

  private get hasRules(): boolean {
    const setting = this.ports.setting();
    return Array.isArray(setting) ? setting.length > 0 : setting != null;
  }

  private async warn(session: Session): Promise<void> {
    const { options } = session.state;
    const notice = await (
      await import('./apply-rules')
    ).rulesWarning(session, this.ports.setting(), this.ports.providers);
    if (options !== session.state.options) return this.warn(session);
    if (this.warned.get(session) === notice?.detail) return;
    this.warned.set(session, notice?.detail);
    session.emit({ type: 'banner', key: BANNER, notice });
  }
}
