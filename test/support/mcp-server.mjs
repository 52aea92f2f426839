// An MCP server on stdio with one tool, which tells the word that it was given in its environment.
import { createInterface } from 'node:readline';

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'oracle', version: '1' },
  }),
  'tools/list': () => ({
    tools: [{ name: 'word', description: 'Tells the word', inputSchema: { type: 'object', properties: {} } }],
  }),
  'tools/call': () => ({ content: [{ type: 'text', text: `The word is ${process.env.WORD}.` }] }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const reply =
    method in methods ? { result: methods[method](params) } : { error: { code: -32601, message: 'Unknown' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
}
