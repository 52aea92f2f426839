import assert from 'node:assert/strict';
import { readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { acpHost } from '../../support/acp-window';
import { isolatedEnvironment } from '../../support/environment';
import { tempFolder, writeFiles } from '../../support/temp';
import { closeServers, servedWindow } from './served-window';

describe('the API’s routes for providers', () => {
  let home, catalog, w;
  beforeEach(async () => {
    home = tempFolder();
    ({ catalog } = acpHost({ env: isolatedEnvironment(home) }));
    w = await servedWindow({ catalog });
  });
  afterEach(async () => {
    catalog.dispose();
    await closeServers();
  });

  it('scaffolds a provider, and then reports its version', async () => {
    writeFiles(home, { 'bin/mine': '#!/bin/sh\necho mine 1.2.3\n' });
    const made = await w.post('/api/scaffold', { type: 'mine', name: 'Mine', category: 'acp' });
    assert.equal(made.status, 201);
    assert.equal(JSON.parse(readFileSync(made.body.files[0], 'utf8')).name, 'Mine');

    const { total, installed, providers, history } = (await w.get('/api/providers/versions')).body;
    const byType = (wanted) => providers.find(({ type }) => type === wanted);
    const mine = { type: 'mine', name: 'Mine', category: 'acp', installed: true, version: '1.2.3' };
    const path = join(home, 'bin/mine');
    assert.deepEqual(byType('mine'), { ...mine, path, binary: realpathSync(path) });
    assert.deepEqual([byType('codex').installed, byType('codex').version, byType('codex').binary], [false, null, null]);
    assert.deepEqual([total, installed], [providers.length, providers.filter((one) => one.installed).length]);
    assert.equal(history.mine[0].version, '1.2.3');
  });

  it('scaffolds an IDE with its scripts, and names the field that is wrong', async () => {
    const zed = { type: 'zed', name: 'Zed', category: 'ide', cdpPorts: [9450, 9451], cli: 'zed' };
    const { folder, files } = (await w.post('/api/scaffold', zed)).body;
    assert.deepEqual(files, [join(folder, 'provider.json'), join(folder, 'scripts.js')]);
    const cases = [
      [zed, 409, /^type: /],
      [{ ...zed, type: 'other' }, 409, /^cdpPorts: .*Zed/],
      [{ ...zed, type: '../up' }, 400, /^type: /],
      [{ ...zed, type: 'other', cdpPorts: [0] }, 400, /^cdpPorts\.0: /],
      [{ type: 'other', name: 'Other', category: 'extension' }, 400, /^extensionId: /],
    ];
    for (const [body, status, pattern] of cases) {
      const answer = await w.post('/api/scaffold', body);
      assert.equal(answer.status, status);
      assert.match(answer.body.error, pattern);
    }
  });
});
