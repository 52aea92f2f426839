import type { ProviderDirectory } from '../../core/providers';
import type { Link, Runtime, SessionContext } from '../../core/runtime';
import { OllamaLink } from './ollama-link';
import { readSettings } from './settings';

export class OllamaRuntime implements Runtime {
  constructor(
    private readonly providers: Pick<ProviderDirectory, 'find'>,
    /** The provider's environment, for `OLLAMA_HOST`. */
    private readonly environment: (providerId: string) => Promise<Record<string, string | undefined>>,
  ) {}

  async open(context: SessionContext): Promise<Link> {
    const link = new OllamaLink(context, async () => {
      const [provider, env] = await Promise.all([
        this.providers.find(context.providerId),
        this.environment(context.providerId),
      ]);
      return readSettings(provider?.settings ?? {}, env);
    });
    await link.refresh();
    return link;
  }

  /** The server keeps no conversations. */
  async deleteSession(): Promise<boolean> {
    return true;
  }

  /** Each request ends with its session. */
  async dispose(): Promise<void> {}
}
