import { effect, signal } from '@preact/signals';
import type { Check, ConsoleCalls, ConsoleState, Matches, Picked, ToConsole } from '../../src/core/console';
import { messageOf } from '../../src/core/notice';
import { Caller, type CallMessage } from '../shared/caller';
import { connectToEditor } from '../shared/transport';

const transport = connectToEditor<CallMessage<keyof ConsoleCalls>, ToConsole>();

export const host = new Caller<ConsoleCalls>(transport.post);
export const state = signal<ConsoleState>();
export const picture = signal<Extract<ToConsole, { type: 'picture' }>>();
export const checks = signal<Check[]>([]);
export const frameId = signal('');
export const selector = signal('');
export const proposals = signal<Picked['proposals']>([]);
export const found = signal<Matches | { error: string }>();
/** Why the last thing that the user asked for failed. */
export const failure = signal('');

transport.listen((message) => {
  if (message.type === 'result') host.settle(message);
  else if (message.type === 'picture') picture.value = message;
  else if (message.type === 'checks') checks.value = message.checks;
  else {
    state.value = message.state;
    const { frames } = message.state;
    if (!frames.some(({ id }) => id === frameId.value)) frameId.value = frames[0]?.id ?? '';
  }
});

/** Shows a failure above the panels, until the next attempt. */
export async function attempt<T>(work: Promise<T>): Promise<T | undefined> {
  failure.value = '';
  try {
    return await work;
  } catch (error) {
    failure.value = messageOf(error);
    return undefined;
  }
}

export async function pickAt(x: number, y: number): Promise<void> {
  const picked = await attempt(host.call('pick', x, y));
  if (!picked) return;
  proposals.value = picked.proposals;
  frameId.value = picked.frameId;
  selector.value = picked.proposals[0]?.selector ?? '';
}

// Each new picture may have moved the matches.
effect(() => {
  const [frame, wanted] = [frameId.value, selector.value.trim(), picture.value];
  if (!frame || !wanted) return void (found.value = undefined);
  let current = true;
  host
    .call('query', frame, wanted)
    .catch((error: unknown) => ({
      error: /not a valid selector/.test(messageOf(error)) ? 'This is not a valid selector.' : messageOf(error),
    }))
    .then((result) => current && (found.value = result))
    .catch(() => {});
  return () => void (current = false);
});
