import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { OllamaRuntime } from '../../src/runtimes/ollama/ollama-runtime';
import type { ProviderDirectory, ProviderInfo } from '../../src/core/providers';
import { Sessions } from '../../src/sessions/sessions';
import { openStore, quietLog } from './stored';
import { until } from './until';

/** A loopback address at which nothing listens. */
export async function freeAddress(): Promise<string> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return `127.0.0.1:${port}`;
}

/** A window without an editor whose one provider is Ollama. `settings` may be changed while it runs. */
export function ollamaWindow(home: string, settings: { host: string } & Record<string, unknown>) {
  const provider: ProviderInfo = { id: 'ollama', name: 'Ollama', ways: { chat: 'ollama' }, settings };
  const providers: ProviderDirectory = {
    list: async () => [provider],
    find: async () => provider,
    whyUnavailable: async () => undefined,
    onChange: () => ({ dispose() {} }),
  };
  const sessions = new Sessions({ store: openStore(home), providers, log: quietLog, folders: () => [home] });
  sessions.addRuntime('ollama', async () => new OllamaRuntime(providers, async () => ({})));
  return { sessions, chat: () => sessions.create({ providerId: 'ollama', cwd: home }) };
}

export const bannerOf = (session, title: RegExp) =>
  until(`the banner ${title}`, () =>
    Object.values<{ title: string }>(session.state.banners).find((banner) => title.test(banner.title)),
  );
