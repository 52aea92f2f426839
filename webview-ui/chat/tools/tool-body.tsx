import { isOpenTool, type ToolCall } from '../../../src/core/items';
import { undisguised } from '../../../src/core/undisguised';
import { Media } from '../attachments';
import { useChat } from '../context';
import { Link } from '../markdown/link';
import { Markdown } from '../markdown/markdown';
import { relativePath } from '../markdown/targets';
import { DiffView } from './diff-view';
import { Output } from './output';

/** A search can name thousands of files. */
const MAX_LOCATIONS = 30;

/** Agents send both Markdown and raw output as a tool's text. Only a plan or a fenced block is surely Markdown. */
const isMarkdown = ({ toolKind }: ToolCall, text: string): boolean =>
  toolKind === 'think' || toolKind === 'switch_mode' || text.startsWith('```');

interface Props {
  tool: ToolCall & { deferred?: true };
  /** The index of its item, or the id of its request. */
  source: number | string;
  sought?: string;
}

/** All that is known of a tool call. */
export function ToolBody({ tool, source, sought }: Props) {
  const chat = useChat();
  const { command, content, input, output, locations, deferred } = tool;
  const diffed = new Set(content.map((part) => part.kind === 'diff' && part.path));
  const places = locations.filter(({ path }) => !diffed.has(path)).slice(0, MAX_LOCATIONS);
  const repeatsDiff = content.some(({ kind }) => kind === 'diff') && !sought;
  const repeatsFolder = !sought && input === JSON.stringify({ cwd: chat.get('cwd') }, null, 2);
  return (
    <div class="tool-body" aria-busy={deferred}>
      {command && <pre class="output command">{undisguised(command)}</pre>}
      {places.length > 0 && (
        <div class="locations">
          {places.map(({ path, line }) => {
            const suffix = line ? `:${line}` : '';
            return <Link target={path + suffix}>{relativePath(path, chat.get('cwd')) + suffix}</Link>;
          })}
        </div>
      )}
      {input && !repeatsDiff && !repeatsFolder && <Output text={input} />}
      {content.map((part) =>
        part.kind === 'diff' ? (
          <DiffView diff={part} source={source} deferred={deferred} sought={sought} />
        ) : part.kind === 'media' ? (
          <Media media={part.media} />
        ) : isMarkdown(tool, part.text) ? (
          <Markdown text={part.text} />
        ) : (
          part.text.trim() && <Output text={part.text} />
        ),
      )}
      {output?.trim() && <Output text={output} live={isOpenTool(tool)} />}
    </div>
  );
}
