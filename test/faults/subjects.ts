// An agent for each runtime, with the ways in which it can fail. Each prompt ends in a tag such as `p3.`, to be known by.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Way } from '../../src/core/state';
import { isolatedEnvironment } from '../support/environment';
import { scriptedAgent } from '../support/scripted-agent';
import { tempFolder, type Files } from '../support/temp';
import { noted, TUI_PROGRAM, tuiProvider } from '../support/terminal-window';
import { faultyWire } from './wire';

export interface Subject {
  /** For the host's `open`. */
  window: { providerId: string; way: Way; env: Record<string, string>; settings?: object; port?: number };
  /** In Muster's data folder. */
  files?: Files;
  /** The first words of a prompt that is answered at once, one that runs until it is stopped, and one that asks. */
  prompts: { short: string; endless: string; asking?: string };
  /** Part of the answer to a short prompt. */
  reply: string;
  /** In the command line of the agent's process, if Muster starts one. Signals then do what `wire` would. */
  program?: string;
  wire?: Awaited<ReturnType<typeof faultyWire>>;
  /** For an agent that is more than its connection. */
  quit?(): Promise<unknown>;
  restart?(): Promise<unknown>;
  /** Every prompt that reached the agent since `reset`. */
  received(folder: string): string[] | Promise<string[]>;
  reset?(): unknown;
  close?(): unknown;
}

const CHUNK_MS = 10;
const PROMPTS = { short: 'ping', endless: 'go on', asking: 'ask' };

/** Numbered words, so that a gap or a repeat shows. */
async function count(say: (text: string) => void, goesOn: () => boolean): Promise<void> {
  for (let word = 0; goesOn(); word++) {
    say(`w${word} `);
    await sleep(CHUNK_MS);
  }
}

async function acp(transport: 'stdio' | 'tcp' | 'ws'): Promise<Subject> {
  let received: string[] = [];
  const agent = await scriptedAgent({
    capabilities: { sessionCapabilities: { resume: {} } },
    async play(turn) {
      let cancelled = false;
      void turn.cancelled.then(() => (cancelled = true));
      received.push(turn.text);
      if (turn.text.startsWith(PROMPTS.short)) turn.say('Pong.');
      else if (turn.text.startsWith(PROMPTS.asking)) await turn.ask(turn.text, { title: 'Edit a file' });
      else await count(turn.say, () => !cancelled && turn.peer.alive);
      if (cancelled) turn.end('cancelled');
    },
  });
  const wire =
    transport === 'stdio' ? undefined : await faultyWire(Number(new URL(await agent.listen(transport)).port));
  const scripted = wire
    ? { name: 'Scripted', url: `${transport}://127.0.0.1:${wire.port}` }
    : { ...agent.entry, args: ['--import', join(__dirname, 'unruly.mjs'), ...agent.entry.args] };
  const env = isolatedEnvironment(tempFolder());
  return {
    window: { providerId: 'scripted', way: 'chat', env, settings: { agents: { scripted } } },
    prompts: PROMPTS,
    reply: 'Pong.',
    program: wire ? undefined : 'scripted-agent-relay',
    wire,
    received: () => received,
    reset: () => (received = []),
    close: () => [agent.stop(), wire?.close()],
  };
}

async function terminal(): Promise<Subject> {
  return {
    window: { providerId: 'tui', way: 'terminal', env: isolatedEnvironment(tempFolder(), TUI_PROGRAM) },
    files: tuiProvider(),
    prompts: PROMPTS,
    reply: 'Pong.',
    program: '/scripted-tui',
    received: (folder) => noted(folder, 'prompt'),
  };
}

async function ollama(): Promise<Subject> {
  let received: string[] = [];
  const server = createServer(async (request, response) => {
    if (request.method === 'GET') return response.end(JSON.stringify({ models: [{ name: 'fake' }] }));
    const body: any = await json(request).catch(() => undefined);
    if (!body) return;
    const say = (content: string, done = false) =>
      response.write(`${JSON.stringify({ message: { content }, done })}\n`);
    // Prompts that got no reply are sent again as part of the next.
    const prompt = body.messages.at(-1).content.split('\n').at(-1);
    received.push(prompt);
    if (prompt.startsWith(PROMPTS.endless)) return count(say, () => !response.destroyed);
    say('Pong.', true);
    response.end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const wire = await faultyWire((server.address() as AddressInfo).port);
  return {
    window: { providerId: 'ollama', way: 'chat', env: { OLLAMA_HOST: `127.0.0.1:${wire.port}` } },
    prompts: { ...PROMPTS, asking: undefined },
    reply: 'Pong.',
    wire,
    received: () => received,
    reset: () => (received = []),
    close: () => [wire.close(), server.close()],
  };
}

async function ide(): Promise<Subject> {
  const { openSampleIde, SAMPLE_PROVIDERS } = await import('../support/ide');
  const other = await openSampleIde();
  const wire = await faultyWire(other.port);
  return {
    window: { providerId: 'sample', way: 'ide', env: {}, port: wire.port },
    files: SAMPLE_PROVIDERS,
    prompts: { short: 'ping', endless: 'hold', asking: 'deploy' },
    reply: 'heard',
    wire,
    quit: () => other.quit(),
    restart: () => other.start().then(() => other.show()),
    received: () => other.page.evaluate('sent'),
    reset: () => other.show(),
    close: () => (wire.close(), other.close()),
  };
}

export const SUBJECTS = {
  acp: () => acp('stdio'),
  'acp-tcp': () => acp('tcp'),
  'acp-ws': () => acp('ws'),
  pty: terminal,
  ollama,
  cdp: ide,
};
