import { LLMock } from '@copilotkit/aimock';
import assert from 'node:assert/strict';
import { newChat } from '../support/chat';
import { openWorkbench, type Workbench } from '../support/workbench';

describe('Ollama in VS Code', function () {
  this.timeout(60_000);
  const mock = new LLMock({ host: '127.0.0.1', port: 0 });
  let w: Workbench;
  after(() => Promise.all([w?.close(), mock.stop()]));

  it('chats with the model that is picked, on the host of its settings, with no ollama program here', async () => {
    for (const model of ['small:1b', 'big:70b'])
      mock.addFixture({ match: { model }, response: { content: `I am ${model}` } });
    await mock.start();
    w = await openWorkbench({
      settings: { 'muster.providers': { ollama: { settings: { host: mock.url, temperature: 0.2 } } } },
    });
    const chat = await newChat(w, 'Ollama');
    await chat.button(/small:1b/).click();
    await chat.frame.getByRole('menuitemradio', { name: 'big:70b' }).click();
    await chat.button(/big:70b/).waitFor();
    await chat.send('Who are you?');
    await chat.paragraphs('I am big:70b').waitFor();
    await w.screenshot('ollama');
    assert.equal(mock.getLastRequest()?.body?.temperature, 0.2);
  });
});
