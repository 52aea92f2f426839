import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { QueuedPrompt } from '../../../src/core/state';
import { Button, IconButton } from '../../shared/button';
import { Icon } from '../../shared/icon';
import { isPlainEnter } from '../composer/keys';
import { useChat } from '../context';
import { counted } from '../format';
import { previewOf } from '../transcript/messages';

function QueuedEditor({ prompt, onDone }: { prompt: QueuedPrompt; onDone(): void }) {
  const chat = useChat();
  const box = useRef<HTMLTextAreaElement>(null);
  const edit = useRef({ text: prompt.text, finished: false });
  useLayoutEffect(() => {
    box.current!.value = prompt.text;
    box.current!.focus();
    // The prompt left while it was being edited: the new wording goes to the composer rather than being lost.
    return () => {
      const { text, finished } = edit.current;
      if (!finished && text !== prompt.text) chat.draft.add({ text });
    };
  }, []);
  function finish(save: boolean) {
    const { text, finished } = edit.current;
    if (finished) return;
    edit.current.finished = true;
    if (save && text.trim() && text !== prompt.text) chat.calls.tell('editQueued', prompt.id, text);
    onDone();
  }
  function onKeyDown(event: KeyboardEvent) {
    if (!isPlainEnter(event) && (event.key !== 'Escape' || event.isComposing)) return;
    event.preventDefault();
    finish(event.key === 'Enter');
    chat.focusWanted.fire();
  }
  return (
    <textarea
      ref={box}
      class="field grow"
      aria-label="Queued text"
      onInput={(event) => (edit.current.text = event.currentTarget.value)}
      onKeyDown={onKeyDown}
      onBlur={() => finish(true)}
    />
  );
}

function Entry({ prompt, position, count }: { prompt: QueuedPrompt; position: number; count: number }) {
  const chat = useChat();
  const { calls } = chat;
  const { id, text, attachments } = prompt;
  const [editing, setEditing] = useState(false);
  const move = (by: number) => calls.tell('moveQueued', id, chat.get('queue').indexOf(prompt) + by);
  // Only the composer can change attachments.
  async function takeBack() {
    chat.draft.add(await calls.call('removeQueued', id));
    chat.focusWanted.fire();
  }
  const edit = () => (attachments?.length ? chat.attempt(takeBack()) : setEditing(true));
  if (editing) {
    return (
      <li>
        <QueuedEditor prompt={prompt} onDone={() => setEditing(false)} />
      </li>
    );
  }
  return (
    <li>
      <span class="ellipsis queued-text" title={previewOf(text)}>
        {previewOf(text)}
      </span>
      {prompt.maybeSent && (
        <span class="tag" title="The window ended while this was being sent. Check before you send it again.">
          May have been sent
        </span>
      )}
      {attachments?.length ? <Icon name="attach" label={attachments.map(({ name }) => name).join(', ')} /> : null}
      {!chat.get('foreign') && (
        <span class="queued-actions">
          {chat.can('steer') && chat.get('inTurn') && (
            <Button kind="quiet" title="Put it into the running turn" onClick={() => calls.tell('steerQueued', id)}>
              Steer
            </Button>
          )}
          {chat.can('paste') && (
            <Button kind="quiet" title="Put it into the terminal’s input" onClick={() => calls.tell('pasteQueued', id)}>
              Paste
            </Button>
          )}
          {count > 1 && <IconButton icon="arrow-up" label="Move Up" disabled={!position} onClick={() => move(-1)} />}
          {count > 1 && (
            <IconButton icon="arrow-down" label="Move Down" disabled={position === count - 1} onClick={() => move(1)} />
          )}
          <IconButton icon="edit" label="Edit" onClick={edit} />
          <IconButton icon="close" label="Remove" onClick={() => calls.tell('removeQueued', id)} />
        </span>
      )}
    </li>
  );
}

export function Queue() {
  const chat = useChat();
  const queue = chat.get('queue').filter((prompt) => prompt !== chat.leaving.value);
  const paused = chat.get('queuePaused');
  if (!queue.length) return null;
  return (
    <div class="card queue" role="group" aria-label="Queue">
      <div class="card-head">
        <Icon name={paused ? 'debug-pause' : 'list-ordered'} />
        <strong>{paused ? 'Queue paused' : 'Queued'}</strong>
        <span class="tag grow">{counted(queue.length, 'prompt')}</span>
        {paused && !chat.get('foreign') && (
          <Button kind="quiet" icon="play" onClick={() => chat.calls.tell('resumeQueue')}>
            Resume
          </Button>
        )}
      </div>
      <ol>
        {queue.map((prompt, position) => (
          <Entry key={prompt.id} prompt={prompt} position={position} count={queue.length} />
        ))}
      </ol>
    </div>
  );
}
