import type { ComponentChildren } from 'preact';
import { Icon } from '../shared/icon';
import { HOME } from './route';
import { Count } from './session-list';

/** On a phone it leads back to the list, and says how many requests wait there. */
export function PaneHead({ waiting = 0, children }: { waiting?: number; children: ComponentChildren }) {
  return (
    <div class="pane-head">
      <a class="back" href={HOME}>
        <Icon name="chevron-left" label="Back" />
        <Count count={waiting} label="waiting in other sessions" />
      </a>
      {children}
    </div>
  );
}

export function Blank({ icon, title, children }: { icon: string; title: string; children?: ComponentChildren }) {
  return (
    <div class="blank">
      <Icon name={icon} />
      <p class="blank-title">{title}</p>
      {children && <p>{children}</p>}
    </div>
  );
}
