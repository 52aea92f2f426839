// The editor's form controls. Each saves when the user is done with it, and shows its own error.
import '@vscode-elements/elements/dist/vscode-checkbox/index.js';
import '@vscode-elements/elements/dist/vscode-option/index.js';
import '@vscode-elements/elements/dist/vscode-single-select/index.js';
import '@vscode-elements/elements/dist/vscode-textfield/index.js';
import { h, type ComponentChildren } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { Fault, useAttempt } from './work';

const target = (event: Event) => event.currentTarget as HTMLInputElement;

export function Row({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <div class="row">
      <div class="label">{label}</div>
      <div class="value">{children}</div>
    </div>
  );
}

export const Hint = ({ children }: { children: ComponentChildren }) =>
  children ? <p class="hint muted">{children}</p> : null;

export function SearchField({ value, onValue }: { value: string; onValue(value: string): void }) {
  const label = 'Search providers';
  const field = useRef<HTMLInputElement>(null);
  // A webview gets the keyboard only after it has loaded, too late for `autofocus`.
  useEffect(() => {
    const take = () =>
      document.hasFocus() && document.activeElement === document.body && field.current!.focus({ preventScroll: true });
    take();
    addEventListener('focus', take);
    return () => removeEventListener('focus', take);
  }, []);
  const onInput = (event: Event) => onValue(target(event).value);
  return h('vscode-textfield', {
    class: 'search',
    label,
    placeholder: label,
    ref: field,
    value,
    onInput,
  } as object);
}

interface Saving<Value> {
  label: string;
  value: Value;
  save(value: Value): Promise<unknown>;
}

/** Saves on Enter or when the focus leaves. With `clears`, what was typed does not stay in the page. */
export function TextField(props: Saving<string> & { placeholder?: string; secret?: boolean; clears?: boolean }) {
  const { label, value, save, placeholder, secret, clears } = props;
  const { attempt, error } = useAttempt();
  const field = useRef<HTMLInputElement>(null);
  // Set only when the saved value changes, so that a refresh leaves alone what is being typed.
  useEffect(() => void (field.current!.value = value), [value]);
  const onChange = async (event: Event) => {
    const input = target(event);
    if (clears && !input.value.trim()) return;
    if ((await attempt(save(input.value))) && clears) input.value = '';
  };
  const type = secret ? 'password' : 'text';
  return (
    <>
      {h('vscode-textfield', { ref: field, label, placeholder, type, invalid: Boolean(error), onChange } as object)}
      <Fault error={error} />
    </>
  );
}

export function Checkbox({ label, value, save }: Saving<boolean>) {
  const { attempt, error } = useAttempt();
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => void (field.current!.checked = value), [value]);
  const onChange = async (event: Event) => {
    const box = target(event);
    if (!(await attempt(save(box.checked)))) box.checked = value;
  };
  return (
    <>
      {h('vscode-checkbox', { label, ref: field, onChange } as object)}
      <Fault error={error} />
    </>
  );
}

export function Select({
  label,
  value,
  save,
  options,
}: Saving<string> & { options: { value: string; label: string }[] }) {
  const { attempt, error } = useAttempt();
  const items = options.map((option) =>
    h('vscode-option', { value: option.value, selected: option.value === value } as object, option.label),
  );
  const onChange = (event: Event) => void attempt(save(target(event).value));
  // It reads its options once, so it is made anew when they change.
  return (
    <>
      {h('vscode-single-select', { key: JSON.stringify(options), label, value, onChange } as object, items)}
      <Fault error={error} />
    </>
  );
}
