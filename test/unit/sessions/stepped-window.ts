import { Emitter } from '../../../src/core/lifecycle';
import { Sessions } from '../../../src/sessions/sessions';
import { openStore } from '../../support/stored';
import { tempFolder } from '../../support/temp';
import { until } from '../../support/until';

const quiet = () => {};
const windows = [];

export const closeWindows = () => Promise.all(windows.splice(0).map((sessions) => sessions.dispose()));

export const say = (text) => ({ type: 'text', role: 'agent', text });
export const END = { type: 'turn-end', reason: 'end_turn' };
export const permission = (id, rest = {}) => ({
  type: 'request',
  request: {
    kind: 'permission',
    id,
    title: `Request ${id}`,
    choices: [
      { id: 'yes', name: 'Yes', kind: 'allow_once' },
      { id: 'no', name: 'No', kind: 'reject_once' },
    ],
    ...rest,
  },
});
export const textsOf = async (session) => (await session.history()).map((item) => item.text ?? item.title);

/** Real sessions on a real store, with a runtime whose every step the test takes, so that races can be staged. */
export function steppedWindow({ home = tempFolder(), folder = tempFolder(), link = {}, ...options } = {}) {
  const store = openStore(home);
  const provider = { id: 'agent', name: 'Agent', ways: { chat: 'acp' }, settings: {} };
  const providers = { find: async () => provider, onChange: new Emitter().on };
  const log = { trace: quiet, info: quiet, warn: quiet, error: quiet };
  const sessions = new Sessions({ store, providers, log, folders: () => [folder], ...options });
  const agent = { contexts: [], prompts: [], answers: [], cancels: 0, closes: 0, beforeOpen: async () => {} };
  const emit = (...events) => events.forEach((event) => agent.contexts.at(-1).emit(event));
  sessions.addRuntime('acp', async () => ({
    async open(context) {
      await agent.beforeOpen();
      agent.contexts.push(context);
      context.emit({ type: 'report', report: { agentSessionId: context.agentSessionId ?? 'first' } });
      return {
        async prompt(prompt) {
          agent.prompts.push(prompt);
          context.emit({ type: 'prompt', prompt, cursor: `before ${prompt.text}` });
        },
        answer: (id, answer) => void agent.answers.push([id, answer]),
        cancel: () => void agent.cancels++,
        close: async () => void agent.closes++,
        ...link,
      };
    },
    dispose: async () => {},
  }));
  windows.push(sessions);
  const prompted = (count) => until(`${count} prompts`, () => agent.prompts.length >= count);

  async function working(text = 'go') {
    const session = await sessions.create({ providerId: 'agent', cwd: folder });
    const count = agent.prompts.length + 1;
    session.send({ text });
    await prompted(count);
    return session;
  }

  return {
    home,
    folder,
    store,
    sessions,
    agent,
    emit,
    prompted,
    working,
    sent: () => agent.prompts.map(({ text }) => text),
  };
}
