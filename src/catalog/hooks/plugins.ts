// The source of the files that run inside agents whose hooks are plugins.
import { HOOK_VERSION, sourceOf, URL_VARIABLE } from './command';

/** An agent waits for its plugin. This outlasts the 20 s that a prompt may wait for its snapshot. */
const GIVE_UP_MS = 25_000;

export const PLUGIN_MARK = '// Written by Muster';

const prelude = (
  providerId: string,
  events: string[],
) => `${PLUGIN_MARK} (hooks ${HOOK_VERSION}), which replaces any edit.
// It reports status to the Muster terminal that the agent runs in, and elsewhere does nothing.
import { request } from 'node:http';

const url = process.env.${URL_VARIABLE};
const events = ${JSON.stringify(events)};
let sent = Promise.resolve();

const post = (name, payload) =>
  new Promise((done) => {
    const options = { method: 'POST', agent: false, signal: AbortSignal.timeout(${GIVE_UP_MS}) };
    request(url + '/${sourceOf(providerId)}/' + name, options, (response) => done(response.resume()))
      .on('error', done)
      .end(JSON.stringify(payload));
  });

// One at a time, so that they arrive in order.
const report = (name, payload) => (sent = sent.then(() => post(name, payload)).then(() => {}, () => {}));
`;

export const opencodePlugin = (providerId: string, events: string[]): string => `${prelude(providerId, events)}
const send = (name, payload) => (url && events.includes(name) ? report(name, payload) : undefined);
const answers = new Map();

function onEvent(event) {
  if (event?.type !== 'session.idle') return send(event?.type, event);
  const answer = answers.get(event.properties?.sessionID);
  answers.delete(event.properties?.sessionID);
  return send(event.type, { ...event, last_assistant_message: answer });
}

const tool = (call) => ({ session_id: call?.sessionID, tool_name: call?.tool, tool_use_id: call?.callID });
const typed = (parts) => parts?.flatMap((part) => (part.type === 'text' && !part.synthetic ? part.text : [])).join(' ');

export const Muster = async () =>
  url
    ? {
        event: async ({ event }) => onEvent(event),
        'chat.message': async (chat, message) => send('chat.message', { session_id: chat?.sessionID, prompt: typed(message?.parts) }),
        'tool.execute.before': async (call, input) => send('tool.execute.before', { ...tool(call), tool_input: input?.args }),
        'tool.execute.after': async (call, result) =>
          send('tool.execute.after', { ...tool(call), tool_input: call?.args, tool_response: result?.output }),
        'experimental.text.complete': async (part, result) => void answers.set(part?.sessionID, result?.text),
      }
    : {};

export default {
  id: 'muster',
  server: Muster,
  setup(api) {
    let stopped = !url;
    (async () => {
      if (stopped) return;
      for await (const event of api.event.subscribe()) {
        if (stopped) return;
        onEvent(event);
      }
    })().catch(() => {});
    return () => void (stopped = true);
  },
};
`;

export const piExtension = (providerId: string, events: string[]): string => `${prelude(providerId, events)}
const textOf = (content) =>
  Array.isArray(content) ? content.flatMap((part) => (part?.type === 'text' ? part.text : [])).join('') : content;

function payloadOf({ messages, message, images, systemPrompt, systemPromptOptions, ...event } = {}, context) {
  const answer = messages?.findLast?.((it) => it?.role === 'assistant');
  return {
    prompt: typeof message === 'string' ? message : undefined,
    last_assistant_message: textOf(answer?.content) || undefined,
    stopReason: answer?.stopReason,
    error_details: answer?.errorMessage,
    sessionFile: context?.sessionManager?.getSessionFile?.(),
    ...event,
  };
}

export default function (api) {
  if (!url) return;
  for (const name of events) {
    try {
      api.on(name, async (event, context) => {
        try {
          await report(name, payloadOf(event, context));
        } catch {}
      });
    } catch {}
  }
}
`;
