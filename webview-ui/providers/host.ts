import { signal } from '@preact/signals';
import type { ProvidersCalls, ToProvidersPage } from '../../src/core/providers-page';
import { Caller, type CallMessage } from '../shared/caller';
import { connectToEditor } from '../shared/transport';

const editor = connectToEditor<CallMessage<keyof ProvidersCalls>, ToProvidersPage>();

export const host = new Caller<ProvidersCalls>(editor.post);
/** Goes up whenever what the host has said may be out of date. */
export const revision = signal(0);
export const query = signal('');
/** The panel that the host has asked for. It is a new object each time. */
export const revealed = signal<{ id: string }>();

editor.listen((message) => {
  if (message.type === 'result') host.settle(message);
  if (message.type === 'changed') revision.value++;
  if (message.type === 'reveal') [query.value, revealed.value] = ['', { id: message.id }];
});
