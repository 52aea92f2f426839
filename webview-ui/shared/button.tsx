import type { ComponentProps } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Icon } from './icon';

/** Long enough to notice the tick, short enough to copy again. */
const COPIED_MS = 1500;

type NativeProps = Omit<ComponentProps<'button'>, 'class'> & { class?: string };

export function Button({
  kind = 'secondary',
  icon,
  class: extra = '',
  children,
  ...rest
}: NativeProps & { kind?: 'primary' | 'secondary' | 'quiet' | 'link'; icon?: string }) {
  return (
    <button type="button" class={`button ${kind} ${extra}`} {...rest}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

/** A single element, as a transcript holds many. `label` is its name and its tooltip. */
export function IconButton({ icon, label, class: extra = '', ...rest }: NativeProps & { icon: string; label: string }) {
  const classes = `icon-button codicon codicon-${icon} ${extra}`;
  return <button type="button" class={classes} aria-label={label} title={label} {...rest} />;
}

export function CopyButton({ label = 'Copy', text }: { label?: string; text: () => string | Promise<string> }) {
  const [outcome, setOutcome] = useState<{ icon: string; label: string }>();
  useEffect(() => {
    if (!outcome) return;
    const timer = setTimeout(() => setOutcome(undefined), COPIED_MS);
    return () => clearTimeout(timer);
  }, [outcome]);
  async function copy() {
    try {
      await navigator.clipboard.writeText(await text());
      setOutcome({ icon: 'check', label: 'Copied' });
    } catch {
      setOutcome({ icon: 'error', label: 'Could not copy' });
    }
  }
  return <IconButton class="copy" icon={outcome?.icon ?? 'copy'} label={outcome?.label ?? label} onClick={copy} />;
}
