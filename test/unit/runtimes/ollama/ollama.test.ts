import assert from 'node:assert/strict';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { readSettings } from '../../../../src/runtimes/ollama/settings';
import { rewind, tellAgent } from '../../../../src/sessions/rewind';
import { bannerOf, ollamaWindow } from '../../../support/ollama';
import { tempFolder, writeFiles } from '../../../support/temp';
import { until } from '../../../support/until';

const line = (message, more = {}) =>
  `${JSON.stringify({ message: { role: 'assistant', content: '', ...message }, done: false, ...more })}\n`;
const DONE = { done: true, done_reason: 'stop', prompt_eval_count: 30, eval_count: 12 };

// aimock neither shows a request as it came nor names thinking as Ollama does, so these use a scripted server.
describe('Ollama', () => {
  let requests, models, reply, home, settings, window;
  const server = createServer(async (request, response) => {
    if (request.url === '/api/tags') return void response.end(JSON.stringify({ models }));
    requests.push(await json(request));
    reply(response);
  });
  const said = () => requests.at(-1).messages.map(({ role, content }) => `${role}: ${content}`);
  const link = (name: string) => ({ kind: 'link', name, uri: pathToFileURL(join(home, name)).href });

  async function turn(session, prompt) {
    const before = requests.length;
    session.send(typeof prompt === 'string' ? { text: prompt } : prompt);
    await until('the turn', () => requests.length > before && !session.state.inTurn);
  }

  async function restart(session) {
    await window.sessions.dispose();
    window = ollamaWindow(home, settings);
    return window.sessions.open(session.id);
  }

  before(() => once(server.listen(0, '127.0.0.1'), 'listening'));
  after(() => server.close());
  beforeEach(() => {
    requests = [];
    models = [{ name: 'embedder', capabilities: ['embedding'] }, { name: 'small:latest' }, { name: 'big:70b' }];
    reply = (response) =>
      response.end(line({ thinking: 'Hm.' }) + line({ content: 'An' }) + line({ content: 'swer' }, DONE));
    home = tempFolder({ 'notes.txt': '\ufeffbuy milk\r\n', 'app.bin': new Uint8Array([1, 0, 2]) });
    settings = { host: `127.0.0.1:${server.address().port}` };
    window = ollamaWindow(home, settings);
  });
  afterEach(() => window.sessions.dispose());

  it('streams thinking and text, with the settings, images and files, and no tools', async () => {
    Object.assign(settings, {
      systemPrompt: 'Be brief.',
      think: 'high',
      contextLength: 8192,
      temperature: 0,
      keepAlive: '-1',
      options: '{"top_k":2}',
    });
    const session = await window.chat();
    await turn(session, {
      text: 'Look',
      attachments: [{ kind: 'image', name: 'a.png', mimeType: 'image/png', data: 'AAAA' }, link('notes.txt')],
    });
    assert.deepEqual(requests[0], {
      model: 'small:latest',
      stream: true,
      think: 'high',
      keep_alive: -1,
      options: { num_ctx: 8192, temperature: 0, top_k: 2 },
      messages: [
        { role: 'system', content: 'Be brief.' },
        {
          role: 'user',
          content: '<attachment name="notes.txt">\nbuy milk\r\n\n</attachment>\n\nLook',
          images: ['AAAA'],
        },
      ],
    });
    assert.deepEqual((await session.history()).slice(1), [
      { kind: 'thought', text: 'Hm.' },
      { kind: 'agent', text: 'Answer' },
    ]);
    assert.deepEqual(session.state.usage, { used: 42, size: 8192 });
  });

  it('keeps its context and its model after a restart, also when an attached file has gone', async () => {
    const long = 'A paragraph.\n\n'.repeat(300);
    reply = (response) => response.end(line({ content: long }, DONE));
    let session = await window.chat();
    await session.setOption('model', 'big:70b');
    assert.deepEqual(
      session.state.options[0].choices.map(({ value }) => value),
      ['small:latest', 'big:70b'],
    );
    tellAgent(session, 'Handed over.');
    await turn(session, { text: 'One', attachments: [link('notes.txt')] });
    rmSync(join(home, 'notes.txt'));
    session = await restart(session);
    await turn(session, 'Two');
    assert.equal(requests[1].model, 'big:70b');
    assert.match(said()[0], /^user: Handed over\.\n\nnotes.txt cannot be sent.*\n\nOne$/);
    assert.deepEqual(said().slice(1), [`assistant: ${long}`, 'user: Two']);
  });

  it('forgets what was rewound, forks, and keeps no copy of what is deleted', async () => {
    const session = await window.chat();
    await turn(session, 'One');
    await turn(session, 'Two');
    await rewind(session, 3, 'unused');
    const fork = await window.sessions.fork(session);
    await turn(fork, 'Three');
    assert.deepEqual(said(), ['user: One', 'assistant: Answer', 'user: Three']);
    assert.equal(await window.sessions.delete(fork.id), true);
  });

  it('stops while the model is still loading, and hangs up', async () => {
    let hungUp;
    reply = (response) => (hungUp = once(response, 'close'));
    const session = await window.chat();
    session.send({ text: 'Hello' });
    await until('the request', () => requests.length);
    await session.stop();
    await hungUp;
    assert.deepEqual([session.state.status, (await session.history()).at(-1).title], ['idle', 'Stopped.']);
  });

  it('keeps a prompt whose file is too large, and passes over what is no model or no text', async () => {
    writeFiles(home, { 'large.txt': 'x'.repeat(1_000_001) });
    models = [null, { name: 5 }, { name: 'small', capabilities: 1 }];
    reply = (response) => response.end(line({ content: ['no'], thinking: 1 }) + line({ content: 'Yes' }, DONE));
    const [session, other] = [await window.chat(), await window.chat()];
    session.send({ text: 'Read', attachments: [link('large.txt')] });
    assert.equal((await bannerOf(session, /large.txt cannot be sent/)).detail, 'It is larger than 1 MB.');
    await turn(other, 'Hello');
    assert.deepEqual(
      [session.state.queue[0].text, (await other.history()).map(({ text }) => text)],
      ['Read', ['Hello', 'Yes']],
    );
  });

  const faults = {
    'sends a line without end': [
      (response) => response.write(line({ content: 'x'.repeat(5e6) }).slice(0, -10)),
      /a line of more than 4 MB/,
    ],
    refuses: [
      (response) => response.writeHead(500, { 'content-type': 'application/json' }).end('{"error":"out of memory"}'),
      /could not answer\. out of memory/,
    ],
    'reports an error in the stream': [(response) => response.end('{"error":"runner died"}\n'), /runner died/],
    'hangs up': [
      (response) => response.write(line({ thinking: 'H' }), () => response.destroy()),
      /connection to Ollama .* failed/,
    ],
  };
  for (const [fault, [misbehave, expected]] of Object.entries(faults)) {
    it(`fails the turn when the server ${fault}, and asks once when tried again`, async () => {
      const [session, behave] = [await window.chat(), reply];
      reply = misbehave;
      await turn(session, 'Hello');
      const { title, detail, actions } = (await session.history()).at(-1);
      assert.match(`${title} ${detail}`, expected);
      reply = behave;
      await session.runAction(actions[0]);
      await until('the answer', () => requests.length === 2 && session.state.status === 'idle');
      assert.deepEqual(said(), ['user: Hello']);
    });
  }

  it('says when the reply was cut, and when it had to take another model', async () => {
    reply = (response) => response.end(line({ content: 'Cut' }, { done: true, done_reason: 'length' }));
    settings.model = 'missing';
    const session = await window.chat();
    await turn(session, 'Hello');
    await bannerOf(session, /does not have missing, so this chat uses small:latest/);
    assert.match((await session.history()).at(-1).title, /token limit/);
    assert.equal(session.state.usage, undefined);
  });

  it('keeps a prompt whose attachment it cannot send, and names it', async () => {
    const session = await window.chat();
    session.send({ text: 'Read', attachments: [link('app.bin')] });
    assert.equal((await bannerOf(session, /app.bin cannot be sent/)).detail, 'It is not a text file.');
    assert.deepEqual([session.state.queue.length, requests], [1, []]);
  });

  it('takes its host from the setting, then OLLAMA_HOST, and names a bad setting', async () => {
    const hostOf = (host, OLLAMA_HOST) => readSettings({ host }, { OLLAMA_HOST }).host;
    assert.equal(hostOf(' box:1 ', 'other'), 'box:1');
    assert.equal(hostOf('', '0.0.0.0:8080'), '127.0.0.1:8080');
    assert.equal(hostOf(undefined, 'http://[::]'), 'http://127.0.0.1');
    assert.equal(hostOf(undefined, undefined), '127.0.0.1:11434');
    assert.throws(() => readSettings({ options: '{top_k' }, {}), /"options" is not a JSON object/);
    settings.host = 'not an address';
    await bannerOf(await window.chat(), /"not an address", is not an address/);
  });
});
