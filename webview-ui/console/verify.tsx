import { Icon } from '../shared/icon';
import { WorkButton } from './controls';
import { checks, host } from './host';

const ICONS = { passed: 'pass-filled', failed: 'error', skipped: 'circle-slash' };

export function Verify() {
  return (
    <>
      <p>Tries each script against the IDE. You are asked before any step that changes something there.</p>
      <div class="buttons">
        <WorkButton primary icon="run-all" work={() => host.call('verify')}>
          Run Checklist
        </WorkButton>
      </div>
      <ul class="checks" aria-label="Checks" aria-live="polite">
        {checks.value.map(({ name, outcome, detail }) => (
          <li>
            <Icon name={ICONS[outcome]} label={outcome} class={outcome} />
            <div>
              {name}
              <div class="muted">{detail}</div>
            </div>
          </li>
        ))}
      </ul>
    </>
  );
}
