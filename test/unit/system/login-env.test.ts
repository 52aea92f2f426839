import assert from 'node:assert/strict';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { readLoginEnv } from '../../../src/system/login-env';
import { acpWindow } from '../../support/acp-window';
import { isolatedEnvironment } from '../../support/environment';
import { tempFolder, writeFiles } from '../../support/temp';

describe('The login environment', () => {
  it('has what the start-up files set, whatever else they print', async () => {
    const home = tempFolder({
      '.bashrc': 'echo Welcome\nread answer\nexport PATH="$HOME/tools:$PATH" NOTE="a=b\nc"\n',
    });
    const base = isolatedEnvironment(home);
    const env = await readLoginEnv({ ...base, PATH: `${home}/venv:${base.PATH}`, ELECTRON_RUN_AS_NODE: '1' });
    assert.deepEqual([env.PATH, env.NOTE], [`${home}/venv:${home}/tools:${base.PATH}`, 'a=b\nc']);
    assert.deepEqual(
      Object.keys(env).filter((name) => /MUSTER|ELECTRON|VSCODE/.test(name)),
      [],
    );
  });

  it('is the editor’s own if the shell fails', async () => {
    for (const SHELL of ['/no/such/shell', '/bin/false']) {
      const base = { HOME: tempFolder(), PATH: '/somewhere', SHELL };
      assert.deepEqual(await readLoginEnv(base), base);
    }
  });

  it('asks no shell on Windows, and spells names one way', async () => {
    assert.deepEqual(await readLoginEnv({ Path: 'C:\\Tools' }, 'win32'), { PATH: 'C:\\Tools' });
  });

  it('starts an agent that only a start-up file puts on PATH, and names its node once that is gone', async () => {
    const home = tempFolder({ '.bashrc': 'export PATH="$HOME/tools:$PATH"\n' });
    const w = await acpWindow({}, { env: await readLoginEnv(isolatedEnvironment(home)) });
    try {
      const [relay, address] = w.agent.entry.args;
      writeFiles(home, { 'tools/agent': `#!/usr/bin/env node\nimport(${JSON.stringify(relay)});\n` });
      symlinkSync(process.execPath, join(home, 'tools/node'));
      w.agents.scripted = { command: 'agent', args: [address] };
      assert.equal((await w.turn(await w.chat(), 'Hello')).text, 'Hello');
      rmSync(join(home, 'tools/node'));
      await assert.rejects(w.chat({ cwd: tempFolder() }), /needs .*\bnode\b/);
    } finally {
      await w.close();
    }
  });
});
