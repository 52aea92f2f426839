import { useMemo, useState } from 'preact/hooks';
import type { ToolContent } from '../../../src/core/items';
import { IconButton } from '../../shared/button';
import { useChat } from '../context';
import { counted } from '../format';
import type { Run } from '../markdown/highlight';
import { Link } from '../markdown/link';
import { baseName, relativePath } from '../markdown/targets';
import { spans, useColours } from '../markdown/use-colours';
import { diffLines, withContext, type DiffLine } from './diff';
import { runsByLine, sliceRuns } from './runs';

/** Lines in a card that has not been opened, and lines drawn at a time in one that has. */
const GLANCE_LINES = 12;
const PAGE_LINES = 400;

export type Diff = Extract<ToolContent, { kind: 'diff' }>;

export function LineCounts({ added, removed }: { added: number; removed: number }) {
  return (
    <span class="line-counts">
      {added > 0 && <span class="code-added">+{added}</span>}
      {removed > 0 && <span class="code-removed">−{removed}</span>}
    </span>
  );
}

function Line({ line: { kind, text, number, changed }, runs = [{ text }] }: { line: DiffLine; runs?: Run[] }) {
  const Tag = kind === 'added' ? 'ins' : kind === 'removed' ? 'del' : 'div';
  const stretch = (from: number, to?: number) => spans(sliceRuns(runs, from, to));
  return (
    <Tag class={`diff-line ${kind}`} data-number={number}>
      {changed ? [stretch(0, changed[0]), <mark>{stretch(...changed)}</mark>, stretch(changed[1])] : spans(runs)}
    </Tag>
  );
}

/** A diff that does not say where it starts may be a fragment, whose numbers would be wrong. A new file starts at 1. */
const hasNumbers = ({ line, oldText }: Diff): boolean => line !== undefined || !oldText;

function Lines({ rows, path, numbered }: { rows: (DiffLine | number)[]; path: string; numbered: boolean }) {
  const code = rows.map((row) => (typeof row === 'number' ? '' : row.text)).join('\n');
  const coloured = useColours(code, /\w*$/.exec(baseName(path))?.[0].toLowerCase() ?? '');
  const runs = coloured?.code === code ? runsByLine(coloured.runs) : [];
  return (
    <div class={numbered ? 'diff-lines' : 'diff-lines unnumbered'}>
      {rows.map((row, at) =>
        typeof row === 'number' ? (
          <div class="diff-gap">{counted(row, 'unchanged line')}</div>
        ) : (
          <Line line={row} runs={runs[at]} />
        ),
      )}
    </div>
  );
}

interface Props {
  diff: Diff;
  /** The index of its item, or the id of its request. */
  source: number | string;
  /** Only its first lines are shown. */
  glance?: boolean;
  /** Its text has not travelled. */
  deferred?: boolean;
  sought?: string;
}

export function DiffView({ diff, source, glance, deferred, sought }: Props) {
  const { path, oldText, newText, line } = diff;
  const chat = useChat();
  const [pages, setPages] = useState(0);
  const lines = useMemo(() => diffLines(oldText ?? '', newText, line), [oldText, newText, line]);
  const rows = useMemo(() => withContext(lines, sought), [lines, sought]);
  const needle = sought?.toLowerCase();
  const lastFound = needle
    ? rows.findLastIndex((row) => typeof row !== 'number' && row.text.toLowerCase().includes(needle))
    : -1;
  const limit = Math.max((glance ? GLANCE_LINES : PAGE_LINES) + pages * PAGE_LINES, lastFound + 1);
  const count = (kind: DiffLine['kind']) => lines.filter((one) => one.kind === kind).length;
  return (
    <div class="card diff">
      <div class="card-head">
        <Link class="ellipsis" target={line ? `${path}:${line}` : path}>
          {relativePath(path, chat.get('cwd'))}
        </Link>
        <LineCounts added={count('added')} removed={count('removed')} />
        <span class="grow" />
        {chat.host.value.editor && (
          <IconButton icon="diff" label="Open Diff" onClick={() => chat.calls.tell('openDiff', source, path)} />
        )}
      </div>
      {rows.length > 0 && <Lines rows={rows.slice(0, limit)} path={path} numbered={hasNumbers(diff)} />}
      {rows.length === 0 && !deferred && <div class="card-note">No lines differ.</div>}
      {rows.length > limit && (
        <button type="button" class="show-more" onClick={() => setPages(pages + 1)}>
          Show more ({counted(rows.length - limit, 'line')})
        </button>
      )}
    </div>
  );
}
