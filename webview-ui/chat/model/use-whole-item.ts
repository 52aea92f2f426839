import { useEffect, useRef, useState } from 'preact/hooks';
import type { Item } from '../../../src/core/items';
import { useChat } from '../context';

/** A running command that is being watched is fetched again this often, at most. */
const REFRESH_MS = 200;

/** The item with its big bodies once they have come, if they are `wanted`. Until then it is still `deferred`. */
export function useWholeItem<Kind extends Item>(index: number, item: Kind, wanted: boolean): Kind {
  const chat = useChat();
  const [fetched, setFetched] = useState<{ outline: Kind; whole?: Kind }>();
  const latest = useRef(item);
  latest.current = item;
  const needed = wanted && item.deferred;
  const isBehind = needed && fetched?.outline !== item;
  useEffect(() => {
    if (!isBehind) return;
    const timer = setTimeout(
      async () => {
        const outline = latest.current;
        setFetched({ outline, whole: (await chat.attempt(chat.calls.call('item', index))) as Kind | undefined });
      },
      fetched ? REFRESH_MS : 0,
    );
    return () => clearTimeout(timer);
  }, [isBehind, fetched]);
  return (needed && fetched?.whole) || item;
}
