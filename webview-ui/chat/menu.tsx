import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Icon } from '../shared/icon';

/** A longer menu, such as every model of every vendor, gets a filter. */
const UNFILTERED_ENTRIES = 10;

export interface MenuEntry {
  label: string;
  description?: string;
  group?: string;
  icon?: string;
  /** Present in a menu that picks one of several. */
  checked?: boolean;
  run(): void;
}

interface Props {
  label: string;
  title?: string;
  class: string;
  disabled?: boolean;
  entries: MenuEntry[];
  children?: ComponentChildren;
}

function Popup({ label, entries, close }: { label: string; entries: MenuEntry[]; close(refocus: boolean): void }) {
  const popup = useRef<HTMLDivElement>(null);
  const [filter, setFilter] = useState('');
  const words = filter.toLowerCase().split(' ');
  const shown = entries.filter(({ label, group = '' }) =>
    words.every((word) => `${group} ${label}`.toLowerCase().includes(word)),
  );

  useLayoutEffect(() => {
    const box = popup.current!;
    // It opens above its button, moved left as far as is needed to fit.
    const button = box.previousElementSibling as HTMLElement;
    const parent = box.offsetParent as HTMLElement;
    box.style.left = `${Math.max(0, Math.min(button.offsetLeft, parent.clientWidth - box.offsetWidth))}px`;
    const checked = box.querySelector<HTMLElement>('[aria-checked="true"]');
    checked?.scrollIntoView({ block: 'nearest' });
    (box.querySelector('input') ?? checked ?? box.querySelector('button'))?.focus();
  }, []);

  function choose(entry?: MenuEntry) {
    close(true);
    entry?.run();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.isComposing) return;
    const stops = [...popup.current!.querySelectorAll<HTMLElement>('input, button')];
    const at = stops.indexOf(event.target as HTMLElement);
    const inFilter = event.target instanceof HTMLInputElement;
    if (event.key === 'Escape') close(true);
    else if (event.key === 'ArrowDown') stops[(at + 1) % stops.length]?.focus();
    else if (event.key === 'ArrowUp') stops.at(at - 1)?.focus();
    else if (event.key === 'Home' && !inFilter) stops[0]?.focus();
    else if (event.key === 'End' && !inFilter) stops.at(-1)?.focus();
    else if (event.key === 'Enter' && inFilter) choose(filter ? shown[0] : undefined);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  function onFocusOut({ relatedTarget }: FocusEvent) {
    const box = popup.current;
    if (box && !box.contains(relatedTarget as Node) && relatedTarget !== box.previousElementSibling) close(false);
  }

  return (
    <div class="popup menu" ref={popup} tabIndex={-1} onKeyDown={onKeyDown} onFocusOut={onFocusOut}>
      {entries.length > UNFILTERED_ENTRIES && (
        <input
          class="field"
          aria-label="Filter"
          placeholder="Filter"
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
      )}
      <div class="popup-list" role={shown.length ? 'menu' : 'status'} aria-label={label}>
        {shown.length === 0 && <div class="popup-group">Nothing matches.</div>}
        {shown.map((entry, at) => [
          entry.group && entry.group !== shown[at - 1]?.group && <div class="popup-group">{entry.group}</div>,
          <button
            type="button"
            class="popup-entry"
            role={entry.checked === undefined ? 'menuitem' : 'menuitemradio'}
            aria-checked={entry.checked}
            onClick={() => choose(entry)}
          >
            <Icon name={entry.checked ? 'check' : (entry.icon ?? 'blank')} />
            <span>
              {entry.label}
              {entry.description && <small>{entry.description}</small>}
            </span>
          </button>,
        ])}
      </div>
    </div>
  );
}

/** A button that opens a menu above the nearest positioned box. */
export function MenuButton({ label, title = label, class: classes, disabled, entries, children }: Props) {
  const button = useRef<HTMLButtonElement>(null);
  const [open, setOpen] = useState(false);
  function close(refocus: boolean) {
    setOpen(false);
    if (refocus) button.current?.focus();
  }
  return (
    <>
      <button
        type="button"
        ref={button}
        class={classes}
        aria-label={label}
        title={title}
        aria-haspopup="menu"
        aria-expanded={open}
        disabled={disabled}
        onClick={() => setOpen(!open)}
      >
        {children}
      </button>
      {open && <Popup label={label} entries={entries} close={close} />}
    </>
  );
}
