import type { SessionEvent } from '../../core/events';
import type { Item } from '../../core/items';

/** Agents change the white space of what they repeat. */
export const squeeze = (text: string): string => text.replace(/\s+/g, '');

const AGENTS_OWN =
  /^\s*(\[(Request interrupted|Function Response)[^\]]*\]\s*$|<(session_context|environment_context|system-reminder|local-command-\w+)>)/;

/** Whether a "user" message is really the agent's note to its model. */
export const isAgentsOwn = (text: string): boolean => AGENTS_OWN.test(text);

interface Turn {
  prompt: string;
  events: SessionEvent[];
}

/** Each chunk of a prompt repeats all before it, so only the last is worth reading. */
const isRevisedBy = (event: SessionEvent, next?: SessionEvent): boolean =>
  event.type === 'message' && next?.type === 'message' && event.id === next.id;

function turnsOf(events: SessionEvent[]): Turn[] {
  const turns: Turn[] = [{ prompt: '', events: [] }];
  for (const event of events.filter((event, at) => !isRevisedBy(event, events[at + 1]))) {
    if (event.type === 'message' && event.role === 'user' && !event.parent) {
      turns.push({ prompt: squeeze(event.text), events: [] });
    }
    turns.at(-1)!.events.push(event);
  }
  return turns;
}

/** The index of the first replayed turn after those of the stored prompts. */
function firstUnknown(turns: Turn[], prompts: string[]): number {
  let last = 0;
  let rest = '';
  let unmatched = 0;
  for (const prompt of prompts) {
    const next = turns.findIndex((turn, index) => index > last && turn.prompt.includes(prompt));
    // A prompt that got no reply is replayed in one piece with the one after it.
    const inSameTurn = next !== last + 1 && rest.includes(prompt);
    if (!inSameTurn && next < 0) {
      unmatched++;
      continue;
    }
    if (!inSameTurn) rest = turns[(last = next)]!.prompt;
    rest = rest.slice(rest.indexOf(prompt) + prompt.length);
    unmatched = 0;
  }
  // The agent may have reworded the last prompts, as it does with slash commands. Nothing is to be shown twice.
  return last + 1 + unmatched;
}

/** No tool call or subagent of the past is still running. */
function settled(events: SessionEvent[]): SessionEvent[] {
  const done = new Map<string, boolean>();
  const subagents = new Set<string>();
  for (const event of events) {
    if (event.type === 'subagent') subagents.add(event.id);
    if (event.type !== 'tool' || (!event.call.status && done.has(event.id))) continue;
    done.set(event.id, event.call.status === 'completed' || event.call.status === 'failed');
  }
  const open = [...done].filter(([, isDone]) => !isDone);
  return [
    ...events,
    ...open.map(([id]): SessionEvent => ({ type: 'tool', id, call: { status: 'unfinished' } })),
    ...[...subagents].map((id): SessionEvent => ({
      type: 'subagent',
      id,
      subagent: { state: 'idle', stoppable: false },
    })),
  ];
}

/** Of a `session/load` replay, the turns that the stored transcript lacks, such as those held in a terminal. */
export function missingTurns(replay: SessionEvent[], stored: Item[]): SessionEvent[] {
  const prompts = stored.flatMap((item) => (item.kind === 'user' && !item.parent ? squeeze(item.text) : []));
  const turns = turnsOf(replay);
  const from = prompts.length || hasReplies(stored) ? firstUnknown(turns, prompts) : 0;
  return settled(turns.slice(from).flatMap((turn) => turn.events));
}

export const hasReplies = (items: Item[]): boolean => items.some(({ kind }) => kind !== 'user' && kind !== 'notice');
