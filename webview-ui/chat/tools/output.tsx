import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { styledRuns, type StyledText } from './ansi';

/** A terminal's colours can be faint on a card, so their lightness is kept away from the background's. */
const readable = (color: string) =>
  `light-dark(oklch(from ${color} min(l, 0.48) c h), oklch(from ${color} max(l, 0.7) c h))`;

function styled({ text, color, background, decorations }: StyledText) {
  if (!color && !background && !decorations.length) return text;
  const style = { color: color && !background ? readable(color) : color, background };
  return (
    <span class={decorations.map((name) => `ansi-${name}`).join(' ')} style={style}>
      {text}
    </span>
  );
}

/** Program output with its colours. While it is `live` it keeps to its end, unless the reader scrolls up. */
export function Output({ text, live }: { text: string; live?: boolean }) {
  const box = useRef<HTMLPreElement>(null);
  const atEnd = useRef(true);
  const runs = useMemo(() => styledRuns(text.trimEnd()).map(styled), [text]);
  useLayoutEffect(() => {
    if (live && atEnd.current) box.current!.scrollTop = box.current!.scrollHeight;
  }, [text, live]);
  function onScroll() {
    const { scrollTop, clientHeight, scrollHeight } = box.current!;
    atEnd.current = scrollTop + clientHeight >= scrollHeight - 2;
  }
  return (
    <pre class="output" ref={box} tabIndex={0} onScroll={onScroll}>
      {runs}
    </pre>
  );
}
