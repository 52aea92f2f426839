import type { ComponentChildren } from 'preact';
import { useChat } from '../context';
import { isFileTarget, isWebAddress } from './targets';

interface Props {
  target: string;
  class?: string;
  onOpen?: () => void;
  children: ComponentChildren;
}

/** Opens a web address or, in an editor, a file. Any other target is left as text. */
export function Link({ target, class: classes, onOpen, children }: Props) {
  const chat = useChat();
  const { editor } = chat.host.value;
  const web = isWebAddress(target);
  if (!web && !(editor && isFileTarget(target))) return <span class={classes}>{children}</span>;
  function open(event: MouseEvent) {
    onOpen?.();
    if (!editor) return;
    event.preventDefault();
    // VS Code would open the link a second time.
    event.stopPropagation();
    chat.calls.tell('openLink', target);
  }
  return (
    <a class={classes} href={web ? target : '#'} title={target} target="_blank" rel="noreferrer" onClick={open}>
      {children}
    </a>
  );
}
