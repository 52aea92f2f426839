import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Mention } from '../../../src/core/protocol';
import type { SlashCommand } from '../../../src/core/state';
import { Icon } from '../../shared/icon';
import { useChat } from '../context';

const MAX_COMPLETIONS = 50;
/** No path or symbol is longer, and looking back only this far keeps a key cheap in a long draft. */
const MAX_WORD_CHARS = 300;

const MENTION_ICONS = { file: 'file', folder: 'folder', symbol: 'symbol-method', problems: 'warning' };

export interface Completion {
  label: string;
  description?: string;
  icon?: string;
  /** Replaces the word being typed. */
  text: string;
  mention?: string;
}

/** The `/command` that starts the text, or the `@mention` that ends at the caret. */
export function wordAt(text: string, caret: number): string | undefined {
  const start = Math.max(0, caret - MAX_WORD_CHARS);
  const before = text.slice(start, caret);
  return (start ? undefined : /^\/\S*$/.exec(before)?.[0]) ?? /(?<=^|\s)@\S*$/.exec(before)?.[0];
}

function matchingCommands(commands: SlashCommand[], query: string): Completion[] {
  const place = ({ name }: SlashCommand) => name.toLowerCase().indexOf(query.toLowerCase());
  const rank = (command: SlashCommand) => (command.name === query ? -1 : Math.sign(place(command)));
  return commands
    .filter((command) => place(command) >= 0)
    .sort((a, b) => rank(a) - rank(b))
    .map(({ name, description, hint }) => ({
      label: `/${name}`,
      description: hint ? `${hint} · ${description}` : description,
      text: `/${name} `,
    }));
}

export function useCompletions(word: string | undefined): Completion[] {
  const chat = useChat();
  const [mentions, setMentions] = useState<Mention[]>([]);
  const query = word?.startsWith('@') && chat.host.value.editor ? word.slice(1) : undefined;
  useLayoutEffect(() => {
    if (query === undefined) return setMentions((before) => (before.length ? [] : before));
    let wanted = true;
    void chat.attempt(chat.calls.call('mentions', query)).then((found = []) => wanted && setMentions(found));
    return () => void (wanted = false);
  }, [query]);
  if (word?.startsWith('/')) return matchingCommands(chat.get('commands'), word.slice(1)).slice(0, MAX_COMPLETIONS);
  if (query === undefined) return [];
  return mentions.slice(0, MAX_COMPLETIONS).map(({ id, kind, label, description }) => ({
    label,
    description,
    icon: MENTION_ICONS[kind],
    text: `@${label} `,
    mention: id,
  }));
}

interface Props {
  id: string;
  completions: Completion[];
  active: number;
  onAccept(completion: Completion): void;
}

export function CompletionList({ id, completions, active, onAccept }: Props) {
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => void list.current?.children[active]?.scrollIntoView({ block: 'nearest' }), [active]);
  return (
    <div
      class="popup popup-list completions"
      id={id}
      ref={list}
      role="listbox"
      aria-label="Completions"
      tabIndex={0}
      // The caret stays in the composer.
      onMouseDown={(event) => event.preventDefault()}
    >
      {completions.map((completion, at) => (
        <div
          class="popup-entry"
          id={`${id}-${at}`}
          role="option"
          aria-selected={at === active}
          onClick={() => onAccept(completion)}
        >
          {completion.icon && <Icon name={completion.icon} />}
          <span class="completion-label ellipsis">{completion.label}</span>
          <small class="ellipsis">{completion.description}</small>
        </div>
      ))}
    </div>
  );
}
