import { LLMock } from '@copilotkit/aimock';
import assert from 'node:assert/strict';
import { newChat, shownChat } from '../support/chat';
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
      files: { 'deep/shopping.txt': 'milk', 'node_modules/shopping.txt': '', 'todo.txt': 'bread' },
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

  it('is given the text of files that are mentioned, picked or dropped, in a folder that git does not know', async () => {
    const chat = await shownChat(w);
    const chip = (name: string) => chat.frame.getByRole('group', { name: 'Attachments' }).getByText(name).waitFor();
    await chat.composer.pressSequentially('@shopp');
    await chat.frame.getByRole('option', { name: 'deep' }).waitFor();
    assert.equal(await chat.frame.getByRole('option', { name: 'node_modules' }).count(), 0);
    await chat.composer.press('Enter');
    await chip('shopping.txt');

    await chat.button('Attach Files').click();
    await w.pick('todo.txt');
    await chip('todo.txt');

    await chat.composer.evaluate((composer, uri) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.setData('text/uri-list', uri);
      composer.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
    }, `vscode-remote://host${w.folder}/README.md`);
    await chip('README.md');

    await chat.composer.press('Enter');
    await chat.paragraphs('I am big:70b').nth(1).waitFor();
    assert.match(mock.getLastRequest()?.body?.messages.at(-1).content, /milk[^]*bread[^]*# Project/);
  });
});
