import type { ComponentChildren } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { CopyButton } from '../../shared/button';

/** Code that only flies past in a burst or a quick scroll is gone before it would be coloured. */
const FIRST_DELAY_MS = 120;
/** While a block grows, it is coloured again this often, and less often the longer it is. */
const REPEAT_MS = 500;
const REPEAT_MS_PER_CHAR = 0.1;
/** Above the largest part that a block is cut into. Only minified code is longer, and it would freeze the page. */
const MAX_COLOURED_CHARS = 20_000;

interface Coloured {
  code: string;
  language: string;
  nodes: ComponentChildren;
}

/** The code with its colours, as far as they are known: what came since is plain. */
function useColours(code: string, language: string): ComponentChildren {
  const [coloured, setColoured] = useState<Coloured>();
  const latest = useRef(code);
  latest.current = code;
  const current = coloured?.language === language && code.startsWith(coloured.code) ? coloured : undefined;
  const isBehind = language !== '' && current?.code !== code && code.length <= MAX_COLOURED_CHARS;
  useEffect(() => {
    if (!isBehind) return;
    const delay = coloured ? REPEAT_MS + code.length * REPEAT_MS_PER_CHAR : FIRST_DELAY_MS;
    const timer = setTimeout(async () => {
      const { highlighterFor } = await import('./highlight');
      const highlight = await highlighterFor(language);
      if (!highlight) return;
      const runs = highlight(latest.current);
      const nodes = runs.map(({ text, colour }) => (colour ? <span class={colour}>{text}</span> : text));
      setColoured({ code: latest.current, language, nodes: <>{nodes}</> });
    }, delay);
    return () => clearTimeout(timer);
  }, [isBehind, coloured, language]);
  return [current?.nodes, code.slice(current?.code.length)];
}

export function CodeBlock({ code, info = '' }: { code: string; info?: string }) {
  const language = /^[\w+#-]*/.exec(info)?.[0].toLowerCase() ?? '';
  return (
    <div class="code-block">
      <pre tabIndex={0}>
        <code>{useColours(code, language)}</code>
      </pre>
      <CopyButton label="Copy Code" text={() => code} />
    </div>
  );
}
