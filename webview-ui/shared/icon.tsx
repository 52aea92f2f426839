import '@vscode/codicons/dist/codicon.css';

/** A codicon. It is decoration unless it has a `label`. */
export function Icon({ name, label, class: extra }: { name: string; label?: string; class?: string }) {
  const classes = `codicon codicon-${name}${extra ? ` ${extra}` : ''}`;
  return label ? (
    <span class={classes} role="img" aria-label={label} title={label} />
  ) : (
    <span class={classes} aria-hidden="true" />
  );
}
