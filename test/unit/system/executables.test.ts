import assert from 'node:assert/strict';
import { join } from 'node:path';
import { candidatesFor, findExecutable, missingInterpreter } from '../../../src/system/executables';
import { tempFolder } from '../../support/temp';

describe('Finding a program', () => {
  it('takes the first executable file on PATH', async () => {
    const root = tempFolder({
      'a/agent': 'not executable',
      'b/agent/x': '',
      'c/agent': '#!/bin/sh\n',
      'd/agent': '#!/bin/sh\n',
    });
    const PATH = ['a', 'b', 'c', 'd'].map((name) => join(root, name)).join(':');
    assert.equal(await findExecutable('agent', { PATH }), join(root, 'c/agent'));
    assert.equal(await findExecutable(join(root, 'd/agent'), {}), join(root, 'd/agent'));
    assert.equal(await findExecutable('other', { PATH }), undefined);
  });

  for (const platform of ['linux', 'darwin'] as const) {
    it(`never looks in the current folder on ${platform}`, () => {
      assert.deepEqual(candidatesFor('agent', { PATH: ':.:bin:/usr/bin' }, platform), ['/usr/bin/agent']);
      assert.deepEqual(candidatesFor('./agent', { PATH: '/usr/bin' }, platform), []);
    });
  }

  it('goes by PATHEXT on Windows, and never takes the extensionless script', () => {
    const env = { Path: '"C:\\Agent Tools";.', PathExt: '.EXE;.CMD' };
    const both = ['C:\\Agent Tools\\agent.exe', 'C:\\Agent Tools\\agent.cmd'];
    assert.deepEqual(candidatesFor('agent', env, 'win32'), both);
    assert.deepEqual(candidatesFor('C:\\Agent Tools\\agent', env, 'win32'), both);
    assert.deepEqual(candidatesFor('agent.CMD', env, 'win32'), ['C:\\Agent Tools\\agent.CMD']);
  });

  it('names the interpreter that a script lacks', async () => {
    const scripts = {
      env: '#!/usr/bin/env node\n',
      flags: '#!/usr/bin/env -S A=1 deno run\n',
      direct: '#! /opt/gone/python3 -u\n',
      fine: '#!/bin/sh\n',
    };
    const PATH = tempFolder(scripts);
    const missing = await Promise.all(
      Object.keys(scripts).map((name) => missingInterpreter(join(PATH, name), { PATH })),
    );
    assert.deepEqual(missing, ['node', 'deno', '/opt/gone/python3', undefined]);
    assert.equal(await missingInterpreter(process.execPath, {}), undefined);
  });
});
