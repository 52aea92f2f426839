import type { ComponentChildren } from 'preact';
import { useChat } from './context';

interface Props {
  index: number;
  open: boolean;
  title?: string;
  children: ComponentChildren;
}

/** The line that opens and folds an item. Opening one stops the view from following, so it stays under the pointer. */
export function Disclosure({ index, open, title, children }: Props) {
  const chat = useChat();
  function toggle() {
    if (!open) chat.cardOpened.fire();
    chat.items.toggle(index);
  }
  return (
    <button type="button" class="disclosure" aria-expanded={open} title={title} onClick={toggle}>
      {children}
    </button>
  );
}
