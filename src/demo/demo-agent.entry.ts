// A real ACP agent with a script in place of a model. It reads and changes no file, and runs no command.
import { agent, ndJsonStream, PROTOCOL_VERSION, type SessionConfigOption } from '@agentclientprotocol/sdk/unstable';
import { randomUUID } from 'node:crypto';
import { Readable, Writable } from 'node:stream';
import { COMMANDS, sceneFor } from './scenes';
import { Stage, type Settings } from './stage';

interface DemoSession {
  cwd: string;
  settings: Settings;
  turn?: AbortController;
}

const sessions = new Map<string, DemoSession>();

const optionsOf = ({ mode, pace }: Settings): SessionConfigOption[] => [
  {
    id: 'mode',
    name: 'Mode',
    category: 'mode',
    type: 'select',
    currentValue: mode,
    options: [
      { value: 'ask', name: 'Ask first', description: 'Asks before each edit and command' },
      { value: 'auto', name: 'Auto', description: 'Goes ahead without asking' },
      { value: 'plan', name: 'Plan', description: 'Only proposes a plan' },
    ],
  },
  {
    id: 'pace',
    name: 'Pace',
    category: 'model',
    type: 'select',
    currentValue: pace,
    options: [
      { value: 'lifelike', name: 'Scripted', description: 'Streams at the pace of a model' },
      { value: 'instant', name: 'Scripted, instant', description: 'Without pauses' },
    ],
  },
];

const app = agent({ name: 'demo' })
  .onRequest('initialize', () => ({
    protocolVersion: PROTOCOL_VERSION,
    agentInfo: { name: 'muster-demo', title: 'Demo (scripted)', version: '1' },
    agentCapabilities: {
      promptCapabilities: { image: true, embeddedContext: true },
      sessionCapabilities: { resume: {}, delete: {} },
    },
  }))
  .onRequest('session/new', ({ params }) => {
    const sessionId = randomUUID();
    return { sessionId, ...open(sessionId, params.cwd) };
  })
  .onRequest('session/resume', ({ params }) => open(params.sessionId, params.cwd))
  .onRequest('session/delete', ({ params }) => void sessions.delete(params.sessionId))
  .onRequest('session/set_config_option', ({ params }) => {
    const { settings } = sessions.get(params.sessionId)!;
    Object.assign(settings, { [params.configId]: params.value });
    return { configOptions: optionsOf(settings) };
  })
  .onRequest('session/prompt', async ({ params: { sessionId, prompt }, client }) => {
    const session = sessions.get(sessionId)!;
    const { signal } = (session.turn = new AbortController());
    const typed = prompt.findLast((block) => block.type === 'text')?.text ?? '';
    try {
      await sceneFor(typed, session.settings)(new Stage(client, sessionId, session.cwd, session.settings, signal));
    } catch (error) {
      if (!signal.aborted) throw error;
    }
    return { stopReason: signal.aborted ? 'cancelled' : 'end_turn' };
  })
  .onNotification('session/cancel', ({ params }) => sessions.get(params.sessionId)?.turn?.abort());

const link = app.connect(
  ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>),
);
void link.closed.then(() => process.exit());

function open(sessionId: string, cwd: string) {
  const settings: Settings = { mode: 'ask', pace: 'lifelike' };
  sessions.set(sessionId, { cwd, settings });
  const update = { sessionUpdate: 'available_commands_update', availableCommands: COMMANDS } as const;
  void link.client.notify('session/update', { sessionId, update });
  return { configOptions: optionsOf(settings) };
}
