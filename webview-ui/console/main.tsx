import { signal } from '@preact/signals';
import { render } from 'preact';
import '../shared/base.css';
import { Icon } from '../shared/icon';
import { keepFocus } from '../shared/keep-focus';
import './console.css';
import { Select, WorkButton } from './controls';
import { failure, frameId, host, state } from './host';
import { Inspect } from './inspect';
import { Run } from './run';
import { Screen } from './screen';
import { Verify } from './verify';
import { Wizard } from './wizard';

const PANELS = { Inspect, Run, Wizard, Verify };
const NAMES = Object.keys(PANELS) as (keyof typeof PANELS)[];
const shown = signal(NAMES[0]!);

function moveTab({ key, currentTarget }: KeyboardEvent): void {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (!step) return;
  const index = (NAMES.indexOf(shown.value) + step + NAMES.length) % NAMES.length;
  shown.value = NAMES[index]!;
  ((currentTarget as HTMLElement).children[index] as HTMLElement).focus();
}

function Console() {
  if (!state.value) return <p class="screen-empty muted">Connecting…</p>;
  const { provider, window, frames, problem } = state.value;
  const Panel = PANELS[shown.value];
  return (
    <main>
      <header>
        <h1 class="ellipsis">{provider}</h1>
        <span class="window muted ellipsis">{window}</span>
        {frames.length > 0 ? (
          <Select label="Frame" value={frameId.value} onValue={(id) => (frameId.value = id)} choices={frames} />
        ) : (
          <WorkButton primary icon="plug" work={() => host.call('reconnect')}>
            Reconnect
          </WorkButton>
        )}
        <WorkButton icon="edit" work={() => host.call('edit')}>
          Edit Scripts
        </WorkButton>
      </header>
      {[problem, failure.value].filter(Boolean).map((text) => (
        <p class="problem" role="alert">
          <Icon name="error" class="failed" /> {text}
        </p>
      ))}
      <div class="columns">
        <div class="stage">
          <Screen />
        </div>
        <div class="tools">
          <div role="tablist" aria-label="Tools" onKeyDown={moveTab}>
            {NAMES.map((name) => (
              <button
                type="button"
                role="tab"
                aria-selected={name === shown.value}
                data-focus-home={name === shown.value || undefined}
                tabIndex={name === shown.value ? 0 : -1}
                onClick={() => (shown.value = name)}
              >
                {name}
              </button>
            ))}
          </div>
          <div role="tabpanel" aria-label={shown.value}>
            <Panel />
          </div>
        </div>
      </div>
    </main>
  );
}

render(<Console />, document.body);
keepFocus(document.body);
host.tell('ready');
