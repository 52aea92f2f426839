// An ACP v1 agent that produces repeatable load, so that any client can be timed on the same work.
// A prompt names the workload and a tag; the turn's last words are "finished <tag>".
//
//   say <tag>                    one short chunk
//   burst <tag> <chunks>         Markdown in 16-character chunks, as fast as the pipe takes them
//   paced <tag> <chunks> <hz>    the same Markdown at a fixed rate
//   work <tag> <steps>           per step: a paragraph, a code block and a tool call with a diff or output
//
// LOAD_SEED varies the text. LOAD_START_MS delays `initialize`, as a real agent's start-up does.
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const CHUNK_CHARS = 16;
const WORDS =
  `agent buffer cache change commit editor error file handler index module option parser queue request result
  session stream test token update value window worker`.split(/\s+/);

let state = Number(process.env.LOAD_SEED ?? 1);
const random = (n: number) => (state = (state * 48271) % 2147483647) % n;
const word = () => WORDS[random(WORDS.length)]!;
const times = (n: number, make: (index: number) => string) => Array.from({ length: n }, (_, i) => make(i));
const words = (n: number) => times(n, word).join(' ');
const codeLine = (i: number) => `const ${word()}${i} = await ${word()}.${word()}("${word()}", ${random(999)});`;

const paragraph = () => `The ${words(14)} **${words(2)}** and \`${word()}()\` ${words(22)}.\n\n`;
const codeBlock = () => `\`\`\`ts\n${times(12, codeLine).join('\n')}\n\`\`\`\n\n`;
const list = () => `${times(5, () => `- ${words(8)}`).join('\n')}\n\n`;
const table = () => `| name | use |\n| --- | --- |\n${times(4, () => `| ${word()} | ${words(4)} |`).join('\n')}\n\n`;
const heading = () => `## ${words(4)}\n\n`;
const BLOCKS = [heading, paragraph, paragraph, list, codeBlock, paragraph, table];

function* markdownChunks(count: number) {
  for (let sent = 0, block = 0; sent < count; block++) {
    const text = BLOCKS[block % BLOCKS.length]!();
    for (let at = 0; at < text.length; at += CHUNK_CHARS, sent++) yield text.slice(at, at + CHUNK_CHARS);
  }
}

async function send(message: object) {
  if (!process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)) await once(process.stdout, 'drain');
}

let toolCalls = 0;
let sessions = 0;
const cancelled = new Set<string>();
const folders = new Map<string, string>();

interface Params {
  sessionId: string;
  cwd: string;
  prompt: { text?: string }[];
}

async function prompt({ sessionId, prompt: blocks }: Params) {
  cancelled.delete(sessionId);
  const update = (body: object) => send({ method: 'session/update', params: { sessionId, update: body } });
  const say = (text: string) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
  const typed = blocks.map((block) => block.text ?? '').join(' ');
  const [, workload, tag, size, hz] = /(say|burst|paced|work) (\w+) ?(\d+)? ?(\d+)?/.exec(typed) ?? [];

  if (workload === 'burst' || workload === 'paced') {
    const start = performance.now();
    let sent = 0;
    for (const chunk of markdownChunks(Number(size))) {
      if (cancelled.has(sessionId)) return { stopReason: 'cancelled' };
      await say(chunk);
      const early = workload === 'paced' ? start + (++sent * 1000) / Number(hz) - performance.now() : 0;
      if (early > 1) await sleep(early);
    }
  }
  for (let step = 0; workload === 'work' && step < Number(size); step++) {
    if (cancelled.has(sessionId)) return { stopReason: 'cancelled' };
    const toolCallId = `call-${++toolCalls}`;
    const path = `${folders.get(sessionId)}/src/${word()}${step % 20}.ts`;
    const oldText = times(30, codeLine).join('\n');
    const edits = step % 3 === 0;
    const content = edits
      ? { type: 'diff', path, oldText, newText: `${oldText}\n${codeLine(30)}` }
      : { type: 'content', content: { type: 'text', text: times(20, () => words(9)).join('\n') } };
    await say(paragraph());
    await say(codeBlock());
    await update({
      sessionUpdate: 'tool_call',
      toolCallId,
      title: `${edits ? 'Edit' : 'Search'} ${word()}`,
      kind: edits ? 'edit' : 'search',
      status: 'in_progress',
    });
    await update({ sessionUpdate: 'tool_call_update', toolCallId, status: 'completed', content: [content] });
  }
  await say(`finished ${tag}\n`);
  return { stopReason: 'end_turn' };
}

const methods: Record<string, (params: Params) => unknown> = {
  initialize: async () => {
    await sleep(Number(process.env.LOAD_START_MS ?? 0));
    return {
      protocolVersion: 1,
      agentCapabilities: {},
      authMethods: [],
      agentInfo: { name: 'load-agent', version: '1.0.0' },
    };
  },
  'session/new': ({ cwd }) => {
    const sessionId = `load-${process.pid}-${++sessions}`;
    folders.set(sessionId, cwd);
    return { sessionId };
  },
  'session/prompt': prompt,
  'session/cancel': ({ sessionId }) => cancelled.add(sessionId),
};

process.stdout.setMaxListeners(0);
createInterface({ input: process.stdin })
  .on('close', () => process.exit(0))
  .on('line', async (line) => {
    const { id, method, params } = JSON.parse(line);
    if (method === undefined) return;
    const handler = methods[method];
    const reply = handler
      ? { result: await handler(params) }
      : { error: { code: -32601, message: 'Method not found' } };
    if (id !== undefined) await send({ id, ...reply });
  });
