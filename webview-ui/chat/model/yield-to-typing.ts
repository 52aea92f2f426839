import type { HostMessage } from '../../../src/core/protocol';
import type { ChatTransport } from './chat-model';

/** Longer than the gap between a typist's keys, and too short to see a stream stall. */
const TYPING_MS = 200;

/**
 * While the user types, streamed items are drawn just after a key, never just before one.
 * A browser draws once per refresh of the screen, so a key that follows a patch would wait for the next.
 */
export const yieldToTyping = (transport: ChatTransport): ChatTransport => ({
  post: (message) => transport.post(message),
  listen(receive) {
    const held: HostMessage[] = [];
    let typing: ReturnType<typeof setTimeout> | undefined;
    const release = () => held.splice(0).forEach((message) => receive(message));
    function endTyping() {
      clearTimeout(typing);
      typing = undefined;
      release();
    }
    function onKeyDown({ key }: KeyboardEvent) {
      if (key === 'Enter') return endTyping();
      clearTimeout(typing);
      typing = setTimeout(endTyping, TYPING_MS);
      requestAnimationFrame(() => setTimeout(release));
    }
    addEventListener('keydown', onKeyDown, true);
    const stopListening = transport.listen((message) => {
      held.push(message);
      if (!typing || message.type !== 'patch' || message.state) release();
    });
    return () => {
      removeEventListener('keydown', onKeyDown, true);
      stopListening();
      endTyping();
    };
  },
});
