import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { isolatedEnvironment, ollamaPath } from '../support/environment';
import { bannerOf, freeAddress, ollamaWindow } from '../support/ollama';
import { tempFolder } from '../support/temp';
import { until } from '../support/until';

describe('the real Ollama server', function () {
  this.timeout(60_000);

  it('is first not running and then has no models; each says what to do, and the prompt is kept', async () => {
    const [home, host] = [tempFolder(), await freeAddress()];
    const { sessions, chat } = ollamaWindow(home, { host });
    const session = await chat();
    session.send({ text: 'Hello' });
    const notRunning = await bannerOf(session, /is not running/);
    assert.deepEqual([notRunning.title, notRunning.output], [`Ollama is not running at ${host}.`, 'ollama serve']);

    const env = { ...isolatedEnvironment(home), OLLAMA_HOST: host, OLLAMA_NO_CLOUD: '1' };
    const server = spawn(ollamaPath, ['serve'], { env, stdio: 'ignore' });
    const exited = once(server, 'exit');
    try {
      await until('the server', () => fetch(`http://${host}`).catch(() => undefined), 40_000);
      await session.runAction(notRunning.actions[0]);
      assert.match((await bannerOf(session, /has no models/)).output, /^ollama pull \S+$/);
      assert.deepEqual(
        session.state.queue.map(({ text }) => text),
        ['Hello'],
      );
    } finally {
      server.kill();
      await Promise.all([exited, sessions.dispose()]);
    }
  });
});
