import type { Item, Subagent, SubagentItem } from '../../../src/core/items';
import { IconButton } from '../../shared/button';
import { Icon } from '../../shared/icon';
import { useChat } from '../context';
import { counted } from '../format';
import type { RowProps } from './row';

const STATE_WORDS: Record<Subagent['state'], string> = {
  running: 'working',
  idle: 'idle',
  requires_action: 'needs you',
  unknown: 'status unknown',
};

export function ChildrenToggle({ index, childCount, childrenFolded }: RowProps<Item>) {
  const chat = useChat();
  return (
    <button
      type="button"
      class="disclosure steps"
      aria-expanded={!childrenFolded}
      onClick={() => chat.items.toggleChildren(index)}
    >
      {counted(childCount, 'step')}
    </button>
  );
}

export function SubagentRow({ index, item, childCount, childrenFolded }: RowProps<SubagentItem>) {
  const chat = useChat();
  return (
    <>
      <div class="tool-head">
        <button
          type="button"
          class="disclosure"
          aria-expanded={!childrenFolded}
          onClick={() => chat.items.toggleChildren(index)}
        >
          <Icon name="hubot" label="Subagent" />
          <span class="ellipsis subagent-title">{item.title}</span>
          <span class={`tag state-${item.state}`}>{STATE_WORDS[item.state]}</span>
          {childrenFolded && childCount > 0 && <span class="tag">{counted(childCount, 'step')}</span>}
        </button>
        {item.stoppable && item.state !== 'idle' && !chat.get('foreign') && (
          <IconButton icon="stop-circle" label="End Subagent" onClick={() => chat.calls.tell('stopTool', item.id)} />
        )}
      </div>
      {item.description && !childrenFolded && <div class="subagent-task">{item.description}</div>}
    </>
  );
}
