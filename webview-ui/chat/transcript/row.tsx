import { useMemo } from 'preact/hooks';
import type { Item } from '../../../src/core/items';
import { useChat } from '../context';
import type { ChatModel } from '../model/chat-model';
import { NoticeBox } from '../notice-box';
import { ToolCard } from '../tools/tool-card';
import { ChangesCard } from './changes-card';
import { MediaRow, Reply, Thought, UserMessage } from './messages';
import { ChildrenToggle, SubagentRow } from './subagent';

/** Deeper nesting would leave a narrow view no room. */
const MAX_INDENT = 3;

export interface RowProps<Kind = Item | undefined> {
  index: number;
  item: Kind;
  depth: number;
  open: boolean;
  childCount: number;
  childrenFolded: boolean;
  /** What comes after it: nothing yet, more of its message, more of its turn, or the end of the turn. */
  followedBy: 'stream' | 'part' | 'step' | 'end';
}

function followedBy(chat: ChatModel, next: number | undefined): RowProps['followedBy'] {
  if (next === undefined) return chat.get('inTurn') ? 'stream' : 'end';
  const item = chat.items.at(next);
  if (item && 'continues' in item) return 'part';
  return item?.kind === 'user' || item?.kind === 'changes' ? 'end' : 'step';
}

export function rowProps(chat: ChatModel, index: number, next: number | undefined): RowProps {
  const { items } = chat;
  const item = items.at(index);
  return {
    index,
    item,
    depth: Math.min(items.rows.depth(index), MAX_INDENT),
    open: items.isOpen(index) || (item?.kind === 'thought' && items.isOpen(items.startOf(index))),
    childCount: items.rows.childCount(index),
    childrenFolded: items.rows.isFolded(index),
    followedBy: followedBy(chat, next),
  };
}

function Body(props: RowProps<Item>) {
  const chat = useChat();
  const { item, index } = props;
  switch (item.kind) {
    case 'user':
      return <UserMessage {...props} item={item} />;
    case 'agent':
      return <Reply {...props} item={item} />;
    case 'thought':
      return <Thought {...props} item={item} />;
    case 'tool':
      return (
        <>
          <ToolCard index={index} item={item} open={props.open} />
          {props.childCount > 0 && <ChildrenToggle {...props} />}
        </>
      );
    case 'notice':
      return <NoticeBox notice={item} spent={index < (chat.get('turn') ?? 0) || chat.get('foreign')} />;
    case 'media':
      return <MediaRow index={index} item={item} />;
    case 'subagent':
      return <SubagentRow {...props} item={item} />;
    case 'changes':
      return <ChangesCard {...props} item={item} />;
  }
}

/** Drawn again only when its own item or place changes. */
export function Row(props: RowProps) {
  const { index, item, depth } = props;
  return useMemo(
    () => (
      <div class={`row row-${item?.kind ?? 'missing'}`} data-index={index} data-depth={depth || undefined}>
        {item && <Body {...props} item={item} />}
      </div>
    ),
    Object.values(props),
  );
}
