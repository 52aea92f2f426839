import './tools.css';
import { useComputed } from '@preact/signals';
import { isOpenTool, type ToolCall, type ToolItem, type ToolKind, type ToolStatus } from '../../../src/core/items';
import { IconButton } from '../../shared/button';
import { Icon } from '../../shared/icon';
import { Media } from '../attachments';
import { useChat } from '../context';
import { Disclosure } from '../disclosure';
import { shortTitle } from '../markdown/targets';
import { useWholeItem } from '../model/use-whole-item';
import { DiffView } from './diff-view';
import { Output } from './output';
import { ToolBody } from './tool-body';

/** The end of a command's output that shows in a card that has not been opened. */
const GLANCE_LINES = 4;
const GLANCE_CHARS = 600;
const GLANCE_PARTS = 3;

export const TOOL_ICONS: Record<ToolKind, string> = {
  read: 'file',
  edit: 'edit',
  delete: 'trash',
  move: 'arrow-right',
  search: 'search',
  execute: 'terminal',
  think: 'lightbulb',
  fetch: 'globe',
  switch_mode: 'arrow-swap',
  other: 'tools',
};

const STATUS_WORDS: Record<Exclude<ToolStatus, 'completed'>, string> = {
  pending: 'pending',
  in_progress: 'running',
  failed: 'failed',
  cancelled: 'cancelled',
  unfinished: 'unfinished',
};

function Status({ tool: { status, exit, decision }, asking }: { tool: ToolCall; asking: boolean }) {
  if (asking) return <span class="tag state-requires_action">needs you</span>;
  if (decision && !decision.allowed) return null;
  if (exit?.signal || exit?.code) return <span class="tag state-failed">{exit.signal ?? `exit ${exit.code}`}</span>;
  if (status === 'completed') return <Icon name="check" label="completed" class="code-added" />;
  return <span class={`tag state-${status}`}>{STATUS_WORDS[status]}</span>;
}

function Decision({ decision: { allowed, choice, rule } }: { decision: NonNullable<ToolCall['decision']> }) {
  return (
    <span class={allowed ? 'tag' : 'tag state-failed'} title={rule ? `${choice}, by the rule ${rule}` : choice}>
      {allowed ? 'allowed' : 'rejected'}
      {rule && ' by rule'}
    </span>
  );
}

/** What is worth seeing without opening the card: its edits, its images, and how its command or its failure ended. */
function Glance({ index, item }: { index: number; item: ToolItem }) {
  const failure = item.status === 'failed' ? item.content.find((part) => part.kind === 'text')?.text : undefined;
  const output = (item.output ?? failure ?? '').trimEnd().slice(-GLANCE_CHARS);
  const parts = item.content.filter((part) => part.kind !== 'text').slice(0, GLANCE_PARTS);
  if (!output && !parts.length) return null;
  return (
    <div class="tool-body">
      {parts.map((part) =>
        part.kind === 'diff' ? (
          <DiffView diff={part} source={index} deferred={item.deferred} glance />
        ) : (
          <Media media={part.media} />
        ),
      )}
      {output && <Output text={output.split('\n').slice(-GLANCE_LINES).join('\n')} />}
    </div>
  );
}

export function ToolCard({ index, item, open }: { index: number; item: ToolItem; open: boolean }) {
  const chat = useChat();
  const whole = useWholeItem(index, item, open);
  const sought = useComputed(() => (chat.revealed.value?.index === index ? chat.revealed.value.text : undefined));
  const asking =
    isOpenTool(item) && chat.get('requests').some((request) => 'toolId' in request && request.toolId === item.id);
  return (
    <div class="tool" data-status={item.status}>
      <div class="tool-head">
        <Disclosure index={index} open={open} title={item.title}>
          <Icon name={TOOL_ICONS[item.toolKind]} />
          <span class="ellipsis">{shortTitle(item.title, chat.get('cwd'))}</span>
          {item.decision && <Decision decision={item.decision} />}
          <Status tool={item} asking={asking} />
        </Disclosure>
        {item.stoppable && !chat.get('foreign') && (
          <IconButton icon="stop-circle" label="End Command" onClick={() => chat.calls.tell('stopTool', item.id)} />
        )}
      </div>
      {open && item.decision?.rule && <div class="tool-body muted">Rule: {item.decision.rule}</div>}
      {open ? (
        <ToolBody tool={whole} source={index} sought={sought.value} />
      ) : (
        !asking && item.decision?.allowed !== false && <Glance index={index} item={item} />
      )}
    </div>
  );
}
