import assert from 'node:assert/strict';
import { inputsIn, readServers } from '../../../../src/editor/acp/mcp-config';

const variables = { folder: '/work/shop', home: '/home/dev', env: { PORT: '1' }, inputs: { token: '${env:PORT}' } };
const read = (servers: unknown) => readServers(servers, 'mcp.json', variables);

describe('MCP servers in a configuration', () => {
  it('get their variables filled in once', () => {
    const servers = {
      db: {
        command: '${userHome}/db',
        args: ['${workspaceFolder}', 5],
        env: { NAME: '${workspaceFolderBasename}', OFF: null },
      },
      web: { url: 'http://127.0.0.1:${env:PORT}/${env:UNSET}', headers: { Authorization: '${input:token}' } },
    };
    assert.deepEqual(inputsIn(servers), ['token']);
    assert.deepEqual(read(servers), [
      { name: 'db', type: 'stdio', command: '/home/dev/db', args: ['/work/shop', '5'], env: { NAME: 'shop' } },
      { name: 'web', type: 'http', url: 'http://127.0.0.1:1/', headers: { Authorization: '${env:PORT}' } },
    ]);
  });

  it('are refused by name and with the reason', () => {
    assert.throws(() => read([]), /mcp.json must be an object/);
    for (const entry of [null, 'db', {}, { command: 'db', args: 'x' }, { type: 'ws', url: 'ws://127.0.0.1' }]) {
      assert.throws(() => read({ db: entry }), /“db” in mcp.json cannot be used. It needs a "command"/);
    }
    assert.throws(() => read({ db: { command: '${command:pick}' } }), /\$\{command:pick\} has no value/);
    assert.throws(() => read({ db: { command: 'db', env: ['A=1'] } }), /must be objects/);
  });
});
