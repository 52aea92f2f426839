import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { IconButton } from '../../shared/button';
import { useChat } from '../context';

interface Found {
  text: string;
  hits: [index: number, count: number][];
  total: number;
  /** Which of all the occurrences is shown. */
  at: number;
}

/** Finds through the host, which has the items that are folded, off screen or not paged. */
export function FindBar() {
  const chat = useChat();
  const input = useRef<HTMLInputElement>(null);
  // Counts requests to open it, so that each one selects the text again. Zero is closed.
  const [opened, setOpened] = useState(0);
  const [text, setText] = useState('');
  const [found, setFound] = useState<Found>();
  const searching = useRef(Promise.resolve());

  useLayoutEffect(() => {
    const open = () => setOpened((count) => count + 1);
    function onKeyDown(event: KeyboardEvent) {
      const command = /Mac|iP/.test(navigator.platform) ? event.metaKey : event.ctrlKey;
      if (!command || event.shiftKey || event.altKey || event.key.toLowerCase() !== 'f') return;
      event.preventDefault();
      event.stopPropagation();
      open();
    }
    document.addEventListener('keydown', onKeyDown);
    const listener = chat.findWanted.on(open);
    return () => {
      document.removeEventListener('keydown', onKeyDown);
      listener.dispose();
    };
  }, [chat]);

  useLayoutEffect(() => {
    input.current?.focus();
    input.current?.select();
  }, [opened]);

  useLayoutEffect(() => {
    if (!opened) return;
    let wanted = true;
    // One at a time, so that in a huge chat the keys typed meanwhile cost a single search.
    searching.current = searching.current.then(async () => {
      const hits = wanted && text ? await chat.attempt(chat.calls.call('find', text)) : undefined;
      if (!wanted) return;
      show(hits && { text, hits, total: hits.reduce((sum, [, count]) => sum + count, 0), at: 0 });
    });
    return () => void (wanted = false);
  }, [text, opened, chat.get('id')]);

  function show(next: Found | undefined) {
    setFound(next);
    let occurrence = next?.at ?? 0;
    for (const [index, count] of next?.hits ?? []) {
      if (occurrence < count) return chat.reveal({ index, text: next?.text, occurrence });
      occurrence -= count;
    }
    chat.revealed.value = undefined;
  }

  function step(by: number) {
    if (found?.total) show({ ...found, at: (found.at + by + found.total) % found.total });
  }

  function close() {
    setOpened(0);
    show(undefined);
    chat.focusWanted.fire();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.isComposing) return;
    if (event.key === 'Escape') close();
    if (event.key === 'Enter' && event.target === input.current) step(event.shiftKey ? -1 : 1);
  }

  if (!opened) return null;
  return (
    <div class="find-bar" role="search" onKeyDown={onKeyDown}>
      <input
        ref={input}
        class="field"
        aria-label="Find"
        placeholder="Find"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <span class="muted" role="status">
        {found && (found.total ? `${found.at + 1} of ${found.total}` : 'No results')}
      </span>
      <IconButton icon="arrow-up" label="Previous Match" disabled={!found?.total} onClick={() => step(-1)} />
      <IconButton icon="arrow-down" label="Next Match" disabled={!found?.total} onClick={() => step(1)} />
      <IconButton icon="close" label="Close Find" onClick={close} />
    </div>
  );
}
