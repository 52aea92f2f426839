import { useEffect, useRef, useState } from 'preact/hooks';
import { WAY_NAMES, type ProviderRow } from '../../src/core/providers-page';
import { Button } from '../shared/button';
import { Icon } from '../shared/icon';
import { Details } from './details';
import { host, revealed } from './host';
import { Fault, useAttempt, type Attempt } from './work';

function Actions({ row: { id, name, ways, group, installing }, attempt }: { row: ProviderRow; attempt: Attempt }) {
  if (installing) return <span class="muted">Installing…</span>;
  const installable = ways.filter((way) => way.installable);
  // With nothing there yet, one button is choice enough.
  const shown = group === 'available' ? installable.slice(0, 1) : ways.filter((way) => !way.reason || way.installable);
  return shown.map(({ way, reason }) => {
    const open = way === 'ide' ? 'Attach…' : WAY_NAMES[way];
    const label = !reason ? open : group === 'ready' && ways[1] ? `Install for ${WAY_NAMES[way]}` : 'Install';
    const onClick = () => attempt(host.call(reason ? 'install' : 'open', id, way));
    return (
      <Button key={way} icon={reason && 'cloud-download'} aria-label={`${label}: ${name}`} onClick={onClick}>
        {label}
      </Button>
    );
  });
}

export function Panel({ row, hidden }: { row: ProviderRow; hidden: boolean }) {
  const { id, name, description, icon, status, needsAttention, tested } = row;
  const [open, setOpen] = useState(false);
  const { attempt, error } = useAttempt();
  const element = useRef<HTMLElement>(null);
  useEffect(() => {
    if (revealed.value?.id !== id) return;
    setOpen(true);
    element.current?.scrollIntoView();
  }, [revealed.value]);
  return (
    <section class="panel" aria-label={name} hidden={hidden} ref={element}>
      <header>
        <button class="toggle" type="button" data-focus-home aria-expanded={open} onClick={() => setOpen(!open)}>
          <Icon name={open ? 'chevron-down' : 'chevron-right'} />
          <img class="light" src={icon.light} alt="" />
          <img class="dark" src={icon.dark} alt="" />
          <span class="name ellipsis">{name}</span>
          {tested && <span class="tag">Tested</span>}
          <span class="description muted ellipsis">{description}</span>
          <span class={`state ${needsAttention ? 'warning' : 'muted'}`}>{status}</span>
        </button>
        <div class="actions">
          <Actions row={row} attempt={attempt} />
        </div>
      </header>
      <Fault error={error} />
      {open && <Details row={row} />}
    </section>
  );
}
