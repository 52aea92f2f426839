import { STATUS_WORDS, valueNameOf, type QuotaMeter } from '../../../src/core/state';
import { IconButton } from '../../shared/button';
import { Icon } from '../../shared/icon';
import { useChat } from '../context';
import { compact, moment, money, percent } from '../format';
import { baseName } from '../markdown/targets';
import { Announcer } from './announcer';
import { SessionMenu } from './session-menu';

/** From here on a meter is drawn as a warning. */
const NEARLY_FULL_PERCENT = 85;

function Fact({ icon, title, children }: { icon: string; title: string; children: string | undefined }) {
  if (!children) return null;
  return (
    <span class={`fact fact-${icon}`} title={title}>
      <Icon name={icon} />
      <span class="ellipsis">{children}</span>
    </span>
  );
}

function Meter({ label, value, detail, text }: { label: string; value: number; detail: string; text: string }) {
  const filled = Math.min(100, Math.max(0, value));
  return (
    <span
      class="fact"
      role="meter"
      aria-label={label}
      aria-valuenow={Math.round(filled)}
      aria-valuetext={detail}
      title={`${label}: ${detail}`}
    >
      <span class={value < NEARLY_FULL_PERCENT ? 'ring' : 'ring full'} style={{ '--filled': `${filled}%` }} />
      <span class="ellipsis">{text}</span>
    </span>
  );
}

function Quota({ meter: { label, usedPercent, resetsAt } }: { meter: QuotaMeter }) {
  const resets = resetsAt ? `, resets ${moment(resetsAt)}` : '';
  if (usedPercent === undefined) {
    return (
      <Fact icon="dashboard" title="Quota">
        {label + resets}
      </Fact>
    );
  }
  const used = percent(usedPercent);
  return (
    <Meter label={label} value={usedPercent} detail={`${used} used${resets}`} text={`${label} ${used}${resets}`} />
  );
}

/** Only what the agent has reported. */
function Usage() {
  const chat = useChat();
  const { used, size, cost } = chat.get('usage') ?? {};
  return (
    <>
      {used !== undefined && size ? (
        <Meter
          label="Context"
          value={(100 * used) / size}
          detail={`${used.toLocaleString('en')} of ${size.toLocaleString('en')} tokens`}
          text={percent((100 * used) / size)}
        />
      ) : (
        used !== undefined && <span title="Context">{compact(used)} tokens</span>
      )}
      {cost && <span title="Cost of this session">{money(cost)}</span>}
      {chat.get('quota')?.map((meter) => (
        <Quota meter={meter} />
      ))}
    </>
  );
}

export function StatusRow() {
  const chat = useChat();
  const { name: host, editor } = chat.host.value;
  const status = chat.get('status');
  const cwd = chat.get('cwd');
  const mode = chat.get('options').find(({ category }) => category === 'mode');
  const account = chat.get('account');
  return (
    <div class="status-row" role="group" aria-label="Session">
      <div class="facts">
        <Fact icon="vm" title={`Runs on ${host}`}>
          {host}
        </Fact>
        <Fact icon="folder" title={cwd}>
          {baseName(cwd)}
        </Fact>
        <Fact icon="shield" title="Mode">
          {mode && valueNameOf(mode)}
        </Fact>
        <span class={`fact status status-${status}`}>{STATUS_WORDS[status]}</span>
        <Fact icon="account" title="Account">
          {account && (account.signedIn ? account.label : 'Not signed in')}
        </Fact>
        <Usage />
      </div>
      {chat.can('terminal') && (
        <IconButton icon="terminal" label="Go to Terminal" onClick={() => chat.run('show-terminal')} />
      )}
      {editor && <IconButton icon="add" label="New Chat" onClick={() => chat.calls.tell('newChat')} />}
      <SessionMenu />
      <Announcer key={chat.get('id')} />
    </div>
  );
}
