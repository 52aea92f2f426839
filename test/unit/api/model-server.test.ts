import assert from 'node:assert/strict';
import { LLMock } from '@copilotkit/aimock';
import { Catalog } from '../../../src/catalog/catalog';
import { OllamaRuntime } from '../../../src/runtimes/ollama/ollama-runtime';
import { Sessions } from '../../../src/sessions/sessions';
import { serveApi } from '../../support/api-server';
import { extensionRoot } from '../../support/built';
import { openStore, quietLog as log } from '../../support/stored';
import { tempFolder } from '../../support/temp';
import { until } from '../../support/until';

describe('the API over a model server', () => {
  let mock, catalog, sessions, api;
  before(async () => {
    mock = new LLMock({ host: '127.0.0.1', port: 0 });
    mock.addFixture({ match: { userMessage: 'ping' }, response: { content: 'Pong.' } });
    mock.addFixture({ match: { userMessage: 'ramble' }, response: { content: 'on and '.repeat(2000) }, latency: 50 });
    await mock.start();
    const [home, folder] = [tempFolder(), tempFolder()];
    const store = openStore(home);
    catalog = new Catalog({ extensionRoot, home, log, env: async () => ({}) });
    sessions = new Sessions({ store, providers: catalog, log, folders: () => [folder] });
    sessions.addRuntime('ollama', async () => new OllamaRuntime(catalog, async () => ({ OLLAMA_HOST: mock.url })));
    api = await serveApi({ sessions, store, catalog, home, folder });
  });
  after(async () => {
    api.server.dispose();
    await sessions.dispose();
    catalog.dispose();
    await mock.stop();
  });

  it('takes a turn and cancels another by the same routes', async () => {
    const made = await api.post('/api/agents/tabs', { agentId: 'ollama' });
    assert.deepEqual([made.status, made.body.status], [201, 'idle']);
    const tab = `/api/agents/tabs/${made.body.id}`;
    await api.post(`${tab}/prompt`, { text: 'ping' });
    const { body } = await api.get(`${tab}?wait=10`);
    assert.deepEqual([body.status, ...body.transcript.map(({ text }) => text)], ['idle', 'ping', 'Pong.']);

    await api.post(`${tab}/prompt`, { text: 'ramble' });
    await until('the first words', async () => (await api.get(tab)).body.total > 3);
    assert.equal((await api.post(`${tab}/cancel`)).status, 202);
    assert.equal((await api.get(`${tab}?wait=10`)).body.status, 'idle');
    assert.equal((await api.call('DELETE', tab)).status, 204);
  });
});
