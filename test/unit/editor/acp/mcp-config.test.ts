import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { inputsIn, readServers } from '../../../../src/editor/acp/mcp-config';
import { builtEntry } from '../../../support/built';
import { tempFolder } from '../../../support/temp';

const variables = { folder: '/code/shop', home: '/home/dev', env: { PORT: '1' }, inputs: { token: '${env:PORT}' } };
const read = (servers: unknown) => readServers(servers, 'mcp.json', variables);

describe('MCP servers in a configuration', () => {
  it('may have their type in any letter case, and an envFile as Windows saves it, but only in UTF-8', async () => {
    const text = '\uFEFFNAME="José"\r\nPORT=80\r\n';
    const folder = tempFolder({ good: text, wide: Buffer.from(text, 'utf16le') });
    const server = (file) => read({ a: { type: 'STDIO ', command: 'a', envFile: join(folder, file) } });
    assert.deepEqual((await server('good'))[0].env, { NAME: 'José', PORT: '80' });
    await assert.rejects(server('wide'), /envFile .*wide cannot be read: .*utf-8/);
    await assert.rejects(server('.'), /cannot be read: it is not a file/);
    await assert.rejects(read({ a: { type: 'local', command: 'a' } }), /"type" must be "stdio", "http" or "sse"/);
  });

  it('get their variables filled in once', async () => {
    const servers = {
      db: {
        command: '${userHome}/db',
        args: ['${workspaceFolder}', 5],
        env: { NAME: '${workspaceFolderBasename}', OFF: null },
      },
      web: { url: 'http://127.0.0.1:${env:PORT}/${env:UNSET}', headers: { Authorization: '${input:token}' } },
    };
    assert.deepEqual(inputsIn(servers), ['token']);
    assert.deepEqual(await read(servers), [
      { name: 'db', type: 'stdio', command: '/home/dev/db', args: ['/code/shop', '5'], env: { NAME: 'shop' } },
      { name: 'web', type: 'http', url: 'http://127.0.0.1:1/', headers: { Authorization: '${env:PORT}' } },
    ]);
  });

  it('start in their cwd, with the variables of their envFile under those of env', async () => {
    const folder = tempFolder({ '.env': '\uFEFFA="one two"\r\n# note\r\nB=file\r\n', 'tools/keep': '' });
    const script =
      'const { A, B, ELECTRON_RUN_AS_NODE: e } = process.env; console.log([process.cwd(), A, B, e].join())';
    const db = {
      command: process.execPath,
      args: ['-e', script],
      cwd: 'tools',
      envFile: '${workspaceFolder}${/}.env',
      env: { B: 'own' },
    };
    const [{ command, args, env }]: any = await readServers({ db }, 'mcp.json', { ...variables, folder });
    const printed = execFileSync(command, [builtEntry('run-in'), ...args.slice(1)], { env, encoding: 'utf8' });
    assert.equal(printed, `${realpathSync(join(folder, 'tools'))},one two,own,\n`);
    await assert.rejects(read({ db }), /Its envFile .*\.env does not exist/);
  });

  it('are refused by name and with the reason', async () => {
    await assert.rejects(read([]), /mcp.json must be an object/);
    for (const entry of [null, 'db', {}, { command: 'db', args: 'x' }, { type: 'http' }]) {
      await assert.rejects(read({ db: entry }), /“db” in mcp.json cannot be used. It needs a "command"/);
    }
    await assert.rejects(read({ db: { command: '${command:pick}' } }), /\$\{command:pick\} has no value/);
    await assert.rejects(read({ db: { command: 'db', env: ['A=1'] } }), /must be objects/);
  });
});
