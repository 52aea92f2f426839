import { useEffect, useRef, useState } from 'preact/hooks';
import type { Run } from './highlight';

/** Code that only flies past in a burst or a quick scroll is gone before it would be coloured. */
const FIRST_DELAY_MS = 120;
/** While a block grows, it is coloured again this often, and less often the longer it is. */
const REPEAT_MS = 500;
const REPEAT_MS_PER_CHAR = 0.1;
/** Above the largest part that a block is cut into. Only minified code is longer, and it would freeze the page. */
const MAX_COLOURED_CHARS = 20_000;
/** Data, such as hex or base64. Some grammars take the square of a word's length. */
const HUGE_WORD = /(?<!\w)\w{2000}/;

export const canBeColoured = (code: string): boolean => code.length <= MAX_COLOURED_CHARS && !HUGE_WORD.test(code);

interface Coloured {
  code: string;
  language: string;
  runs: Run[];
}

/** The colours of the code, or of as much of its start as has been coloured so far. */
export function useColours(code: string, language: string): Coloured | undefined {
  const [coloured, setColoured] = useState<Coloured>();
  const latest = useRef(code);
  latest.current = code;
  const current = coloured?.language === language && code.startsWith(coloured.code) ? coloured : undefined;
  const isBehind = language !== '' && code !== (current?.code ?? '') && canBeColoured(code);
  useEffect(() => {
    if (!isBehind) return;
    const delay = coloured ? REPEAT_MS + code.length * REPEAT_MS_PER_CHAR : FIRST_DELAY_MS;
    const timer = setTimeout(async () => {
      const { highlighterFor } = await import('./highlight');
      const highlight = await highlighterFor(language);
      if (highlight && canBeColoured(latest.current))
        setColoured({ code: latest.current, language, runs: highlight(latest.current) });
    }, delay);
    return () => clearTimeout(timer);
  }, [isBehind, coloured, language]);
  return current;
}

export const spans = (runs: Run[]) =>
  runs.map(({ text, colour }) => (colour ? <span class={colour}>{text}</span> : text));
