import { useMemo } from 'preact/hooks';
import { CopyButton } from '../../shared/button';
import { spans, useColours } from './use-colours';

export function CodeBlock({ code, info = '' }: { code: string; info?: string }) {
  const coloured = useColours(code, /^[\w+#-]*/.exec(info)?.[0].toLowerCase() ?? '');
  const start = useMemo(() => <>{spans(coloured?.runs ?? [])}</>, [coloured]);
  return (
    <div class="code-block">
      <pre tabIndex={0}>
        <code>
          {start}
          {code.slice(coloured?.code.length)}
        </code>
      </pre>
      <CopyButton label="Copy Code" text={() => code} />
    </div>
  );
}
