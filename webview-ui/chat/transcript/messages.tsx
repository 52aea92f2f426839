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
/** More than any preview holds, so that a prompt of megabytes is not read to its end. */
const PREVIEWED_CHARS = 5000;
const THOUGHT_PREVIEW_CHARS = 200;

const startOf = (prompt: string): string => prompt.slice(0, PREVIEWED_CHARS).replaceAll('\r', '');

export const previewOf = (prompt: string): string => PROMPT_PREVIEW.exec(startOf(prompt))?.[0] ?? '';

interface BubbleProps {
  prompt: Prompt;
  whole?: boolean;
  /** The rest of it is on its way. */
  busy?: boolean;
}

export function Bubble({ prompt: { text, attachments }, whole, busy }: BubbleProps) {
  return (
    <div class="bubble" aria-busy={busy}>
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

const isLong = (text: string): boolean =>
  text.length > PREVIEWED_CHARS || previewOf(text).length < startOf(text).trimEnd().length;

export function UserMessage({ index, item, open }: RowProps<UserItem>) {
  const chat = useChat();
  const whole = useWholeItem(index, item, open || (item.attachments?.some(({ kind }) => kind === 'image') ?? false));
  const beginsTurn = !item.steered && !item.parent;
  return (
    <>
      <h2 class="screen-reader-only" aria-label="You said" />
      <Bubble prompt={whole} whole={open} busy={open && whole.deferred} />
      <div class="prompt-actions">
        <CopyButton label="Copy Prompt" text={() => chat.promptText(index, item)} />
        {beginsTurn && chat.can('forkAt') && (
          <IconButton icon="repo-forked" label="Fork from Here" onClick={() => chat.calls.tell('fork', index)} />
        )}
        {beginsTurn && chat.can('rewind') && (
          <IconButton icon="discard" label="Rewind" onClick={() => chat.run('rewind', index)} />
        )}
      </div>
      {item.steered && <span class="prompt-note">Sent into the running turn</span>}
      {isLong(item.text) && (
        <span class="prompt-note">
          <Button kind="link" aria-expanded={open} onClick={() => chat.items.toggle(index)}>
            {open ? 'Show Less' : 'Show All'}
          </Button>
        </span>
      )}
      {beginsTurn && <h2 class="screen-reader-only" aria-label={`${chat.get('providerName')} said`} />}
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
