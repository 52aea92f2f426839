import './composer.css';
import { useComputed } from '@preact/signals';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { isBlank } from '../../../src/core/prompt';
import { IconButton } from '../../shared/button';
import { Icon } from '../../shared/icon';
import { Chip } from '../attachments';
import { useChat } from '../context';
import { CompletionList, useCompletions, wordAt, type Completion } from './completions';
import { attachFiles } from './files';
import { belongsToInputMethod, isPlainEnter, typeInto } from './keys';
import { Options } from './options';

function Attachments() {
  const chat = useChat();
  const attachments = useComputed(() => chat.draft.prompt.value.attachments).value;
  if (!attachments?.length) return null;
  return (
    <div class="chips" role="group" aria-label="Attachments">
      {attachments.map((attachment) => (
        <Chip
          attachment={attachment}
          onRemove={() => {
            chat.draft.detach(attachment);
            chat.focusWanted.fire();
          }}
        />
      ))}
    </div>
  );
}

/** Says before Send what the agent will refuse. A file on disk can go to it as a link instead. */
function Unwanted() {
  const chat = useChat();
  const attachments = useComputed(() => chat.draft.prompt.value.attachments).value;
  // Until an agent has started, it has no abilities at all.
  const unwanted = attachments?.find(
    ({ kind, uri }) =>
      (kind === 'image' || kind === 'audio') && chat.can('cancel') && !chat.can(kind) && !uri?.startsWith('file:'),
  );
  if (!unwanted) return null;
  return (
    <div class="composer-note" role="status">
      <Icon name="warning" />
      {`${chat.get('providerName')} takes no ${unwanted.kind === 'image' ? 'images' : 'audio'}. Remove ${unwanted.name} to send.`}
    </div>
  );
}

function usePlaceholder(): string {
  const chat = useChat();
  if (chat.get('foreign')) return 'Read-only in this window';
  if (chat.get('inTurn')) return 'Queue a follow-up';
  const hints = [chat.host.value.editor && '@ for files', chat.get('commands').length > 0 && '/ for commands'];
  return [`Ask ${chat.get('providerName') || 'the agent'}`, ...hints].filter(Boolean).join(', ');
}

function PromptBox() {
  const chat = useChat();
  const box = useRef<HTMLTextAreaElement>(null);
  const listId = useId();
  const { text } = chat.draft.prompt.value;
  const [caret, setCaret] = useState<number>();
  const [choice, setChoice] = useState<{ word?: string; active: number }>({ active: 0 });
  const word = caret === undefined ? undefined : wordAt(text, caret);
  const completions = useCompletions(word);
  const active = choice.word === word ? Math.min(choice.active, completions.length - 1) : 0;

  useLayoutEffect(() => {
    const focus = () => box.current?.focus();
    // When the editor gives the page the keyboard, it goes to the composer. The page never takes it.
    const onPageFocus = () => document.activeElement === document.body && focus();
    const flush = () => chat.draft.flush();
    const ending = new AbortController();
    addEventListener('focus', onPageFocus, ending);
    addEventListener('pagehide', flush, ending);
    if (document.hasFocus()) onPageFocus();
    const listener = chat.focusWanted.on(focus);
    return () => {
      ending.abort();
      listener.dispose();
    };
  }, [chat]);

  function accept({ text: completed, mention }: Completion) {
    if (caret === undefined || !word) return;
    typeInto(box.current!, completed, caret - word.length, caret);
    setCaret(undefined);
    if (mention) chat.attach(chat.calls.call('attach', mention));
  }

  async function recall() {
    const last = await chat.lastPrompt();
    if (last && !chat.draft.prompt.value.text) chat.draft.type(last);
  }

  /** Returns whether the list took the key. */
  function completionKey(event: KeyboardEvent): boolean {
    const chosen = completions[active];
    if (!chosen) return false;
    const step = { ArrowDown: 1, ArrowUp: completions.length - 1 }[event.key];
    const isTypedOut = !chosen.mention && chosen.label === word;
    if (step !== undefined) setChoice({ word, active: (active + step) % completions.length });
    else if (event.key === 'Escape') setCaret(undefined);
    else if ((event.key === 'Tab' && !event.shiftKey) || (isPlainEnter(event) && !isTypedOut)) accept(chosen);
    else return false;
    return true;
  }

  function composerKey(event: KeyboardEvent): boolean {
    const { key, ctrlKey, shiftKey, altKey, metaKey } = event;
    if (isPlainEnter(event)) chat.send();
    else if (key === 'j' && ctrlKey && !shiftKey && !altKey && !metaKey) typeInto(box.current!, '\n');
    else if (key === 'Escape' && chat.canStop.value) chat.stop();
    else if (key === 'ArrowUp' && !box.current!.value) void recall();
    else return false;
    return true;
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.defaultPrevented || belongsToInputMethod(event) || !(completionKey(event) || composerKey(event))) return;
    event.preventDefault();
    // VS Code would act on the key too, such as Ctrl+J for its panel.
    event.stopPropagation();
  }

  function onPaste(event: ClipboardEvent) {
    const data = event.clipboardData;
    // Office programs copy a picture of their text along with it, and the text is what is meant.
    if (!data?.files.length || (data.types.includes('text/html') && data.getData('text/plain'))) return;
    event.preventDefault();
    attachFiles(chat, [...data.files]);
  }

  const followCaret = () => caret !== undefined && setCaret(box.current!.selectionStart);
  const isListed = completions.length > 0;
  return (
    <>
      {isListed && <CompletionList id={listId} completions={completions} active={active} onAccept={accept} />}
      <textarea
        ref={box}
        aria-label="Prompt"
        data-focus-home
        aria-autocomplete="list"
        aria-controls={isListed ? listId : undefined}
        aria-activedescendant={isListed ? `${listId}-${active}` : undefined}
        placeholder={usePlaceholder()}
        disabled={chat.get('foreign')}
        value={text}
        onInput={({ currentTarget }) => {
          chat.draft.type(currentTarget.value);
          setCaret(currentTarget.selectionStart);
        }}
        onKeyDown={onKeyDown}
        onKeyUp={followCaret}
        onClick={followCaret}
        onPaste={onPaste}
        onBlur={() => {
          chat.draft.flush();
          setCaret(undefined);
        }}
      />
    </>
  );
}

function SendOrStop() {
  const chat = useChat();
  const blank = useComputed(() => isBlank(chat.draft.prompt.value)).value;
  const stops = blank && chat.canStop.value;
  function press(event: MouseEvent) {
    // The second click of a double click on Send would land on Stop.
    if (event.detail > 1) return;
    if (stops) chat.stop();
    else chat.send();
    chat.focusWanted.fire();
  }
  return (
    <IconButton
      class="send"
      icon={stops ? 'primitive-square' : 'arrow-up'}
      label={stops ? 'Stop' : 'Send'}
      disabled={!stops && (blank || chat.get('foreign'))}
      onClick={press}
    />
  );
}

export function Composer() {
  const chat = useChat();
  return (
    <div class="composer">
      <Attachments />
      <Unwanted />
      <PromptBox />
      <div class="composer-tools">
        <div class="composer-options">
          {chat.host.value.editor && (
            <IconButton
              icon="attach"
              label="Attach Files"
              disabled={chat.get('foreign')}
              onClick={() => chat.attach(chat.calls.call('pickFiles'))}
            />
          )}
          <Options />
        </div>
        <SendOrStop />
      </div>
    </div>
  );
}
