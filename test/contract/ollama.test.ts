import { LLMock } from '@copilotkit/aimock';
import { OllamaRuntime } from '../../src/runtimes/ollama/ollama-runtime';
import { tempFolder } from '../support/temp';
import { contractSuite } from './suite';

contractSuite('Ollama', async () => {
  const mock = new LLMock({ host: '127.0.0.1', port: 0 });
  mock.addFixture({ match: { userMessage: 'ping' }, response: { content: 'Pong.' } });
  mock.addFixture({ match: { userMessage: 'ramble' }, response: { content: 'on and '.repeat(2000) }, latency: 50 });
  await mock.start();
  return {
    kind: 'ollama',
    providerId: 'ollama',
    cwd: tempFolder(),
    runtime: () => new OllamaRuntime({ find: async () => undefined }, async () => ({ OLLAMA_HOST: mock.url })),
    short: { prompt: 'ping', reply: 'Pong.' },
    endless: { prompt: 'ramble', started: (session) => session.journal.total > 1 },
    stop: () => mock.stop(),
  };
});
