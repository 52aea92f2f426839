// The editor's form controls, as components.
import '@vscode-elements/elements/dist/vscode-option/index.js';
import '@vscode-elements/elements/dist/vscode-single-select/index.js';
import '@vscode-elements/elements/dist/vscode-textarea/index.js';
import '@vscode-elements/elements/dist/vscode-textfield/index.js';
import { h } from 'preact';
import { useState } from 'preact/hooks';
import { Button } from '../shared/button';
import { attempt } from './host';

interface Field {
  label: string;
  value: string;
  placeholder?: string;
  onValue(value: string): void;
}

const valueOf = (event: Event) => (event.currentTarget as HTMLInputElement).value;

export function TextField({ onValue, lines, ...field }: Field & { lines?: number }) {
  const onInput = (event: Event) => onValue(valueOf(event));
  return lines
    ? h('vscode-textarea', { ...field, rows: lines, monospace: true, onInput } as object)
    : h('vscode-textfield', { ...field, onInput } as object);
}

export function Select({ label, value, onValue, choices }: Field & { choices: { id: string; name: string }[] }) {
  const options = choices.map(({ id, name }) =>
    h('vscode-option', { value: id, selected: id === value } as object, name),
  );
  // It reads its options once, so it is made anew when they change.
  return h(
    'vscode-single-select',
    { key: JSON.stringify(choices), label, value, onChange: (event: Event) => onValue(valueOf(event)) } as object,
    options,
  );
}

/** Does nothing more until its work is done, and keeps the keyboard meanwhile. */
export function WorkButton(props: {
  work(): Promise<unknown>;
  primary?: boolean;
  disabled?: boolean;
  icon: string;
  children: string;
}) {
  const [busy, setBusy] = useState(false);
  const onClick = () => {
    if (busy) return;
    setBusy(true);
    void attempt(props.work()).finally(() => setBusy(false));
  };
  return (
    <Button
      kind={props.primary ? 'primary' : 'secondary'}
      icon={busy ? 'loading' : props.icon}
      disabled={props.disabled}
      aria-disabled={busy}
      onClick={onClick}
    >
      {props.children}
    </Button>
  );
}
