import type { MediaItem, TextItem, UserItem } from '../../../src/core/items';
import type { Prompt } from '../../../src/core/prompt';
import { Button, CopyButton, IconButton } from '../../shared/button';
import { Icon } from '../../shared/icon';
import { Chip, Media } from '../attachments';
import { useChat } from '../context';
import { Disclosure } from '../disclosure';
import { Markdown } from '../markdown/markdown';
import { useWholeItem } from '../model/use-whole-item';
import type { RowProps } from './row';

/** A prompt longer than about half a screen is folded, as a pasted log would bury the reply. */
const PROMPT_PREVIEW = /^(?:.{0,150}\n?){0,14}/u;
const THOUGHT_PREVIEW_CHARS = 200;

export const previewOf = (prompt: string): string => PROMPT_PREVIEW.exec(prompt.replaceAll('\r', ''))?.[0] ?? '';

export function Bubble({ prompt: { text, attachments }, whole }: { prompt: Prompt; whole?: boolean }) {
  return (
    <div class="bubble">
      {text && <p>{whole || !isLong(text) ? text : `${previewOf(text).trimEnd()}…`}</p>}
      {attachments?.length ? (
        <div class="chips">
          {attachments.map((one) =>
            one.kind === 'image' && one.data ? <Media media={one} /> : <Chip attachment={one} />,
          )}
        </div>
      ) : null}
    </div>
  );
}

const isLong = (text: string): boolean => previewOf(text).length < text.replaceAll('\r', '').trimEnd().length;

export function UserMessage({ index, item, open }: RowProps<UserItem>) {
  const chat = useChat();
  const whole = useWholeItem(index, item, item.attachments?.some(({ kind }) => kind === 'image') ?? false);
  const beginsTurn = !item.steered && !item.parent;
  return (
    <>
      <h2 class="screen-reader-only" aria-label="You said" />
      <div class="prompt-actions">
        <CopyButton label="Copy Prompt" text={() => item.text} />
        {beginsTurn && chat.can('forkAt') && (
          <IconButton icon="repo-forked" label="Fork from Here" onClick={() => chat.calls.tell('fork', index)} />
        )}
        {beginsTurn && chat.can('rewind') && (
          <IconButton icon="discard" label="Rewind" onClick={() => chat.run('rewind', index)} />
        )}
      </div>
      <Bubble prompt={whole} whole={open} />
      {item.steered && <span class="prompt-note">Sent into the running turn</span>}
      {isLong(item.text) && (
        <span class="prompt-note">
          <Button kind="link" aria-expanded={open} onClick={() => chat.items.toggle(index)}>
            {open ? 'Show Less' : 'Show All'}
          </Button>
        </span>
      )}
    </>
  );
}

function Part({ item, followedBy }: RowProps<TextItem>) {
  return <Markdown text={(item.lead ?? '') + item.text} streaming={followedBy === 'stream'} />;
}

export function Reply(props: RowProps<TextItem>) {
  const chat = useChat();
  const { index, followedBy } = props;
  return (
    <>
      <Part {...props} />
      {(followedBy === 'end' || followedBy === 'step') && (
        <div class={followedBy === 'end' ? 'reply-actions' : 'reply-actions floating'}>
          <CopyButton label="Copy as Markdown" text={() => chat.calls.call('messageText', index)} />
        </div>
      )}
    </>
  );
}

export function Thought(props: RowProps<TextItem>) {
  const { index, item, open, followedBy } = props;
  const firstLine = item.text.trimStart().slice(0, THOUGHT_PREVIEW_CHARS).split('\n')[0]?.replace(/[*`#]/g, '');
  return (
    <>
      {!item.continues && (
        <Disclosure index={index} open={open}>
          <Icon name="lightbulb" />
          <span>{followedBy === 'stream' ? 'Thinking…' : 'Thinking'}</span>
          {!open && <span class="ellipsis thought-preview">{firstLine}</span>}
        </Disclosure>
      )}
      {open && (
        <div class="thought">
          <Part {...props} />
        </div>
      )}
    </>
  );
}

export function MediaRow({ index, item }: { index: number; item: MediaItem }) {
  return <Media media={useWholeItem(index, item, item.media.kind !== 'blob').media} />;
}
