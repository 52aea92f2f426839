// The open panel of one provider.
import { HOOK_WORDS, WAY_NAMES } from '../../src/core/providers-page';
import type { HookState, KeyField, ProviderDetails, ProviderRow, SettingField } from '../../src/core/providers-page';
import { Button } from '../shared/button';
import { Checkbox, Hint, Row, Select, TextField } from './controls';
import { host } from './host';
import { Fault, useAnswer, useAttempt, type Attempt } from './work';

const WebLink = ({ href, children }: { href?: string; children: string }) =>
  href && /^https?:\/\//i.test(href) ? <a href={href}>{children}</a> : null;

function Version({
  row: { id, installing },
  details,
  attempt,
}: {
  row: ProviderRow;
  details: ProviderDetails;
  attempt: Attempt;
}) {
  const { value, loading, error } = useAnswer(() => host.call('version', id));
  const { copy, updatesItself, testedVersions } = details;
  const button = (label: string, work: () => Promise<void>) => (
    <Button kind="link" disabled={installing} onClick={() => attempt(work())}>
      {label}
    </Button>
  );
  return (
    <Row label="Version">
      <div class="line">
        {value?.version ?? <span class="muted">{loading ? 'Asking…' : 'Unknown'}</span>}
        {updatesItself && button('Update…', () => host.call('update', id, 'self'))}
      </div>
      <Fault error={error} />
      <Hint>{value?.untested && `Tested with ${testedVersions.join(', ')}. Other versions usually work.`}</Hint>
      {copy && (
        <div class="line">
          <span class="muted">Muster installed {copy.version}.</span>
          {copy.update && button(`Update to ${copy.update}`, () => host.call('update', id, 'copy'))}
          {button('Remove…', () => host.call('uninstall', id))}
        </div>
      )}
    </Row>
  );
}

const KEY_PLACEHOLDERS = { stored: 'Stored', shell: 'From your shell', settings: 'From your settings' };

function Key({ id, field, attempt }: { id: string; field: KeyField; attempt: Attempt }) {
  const { name, label, link, isKey, source } = field;
  return (
    <Row label={name}>
      <div class="line">
        <TextField
          label={name}
          value=""
          secret={isKey}
          clears
          placeholder={source ? KEY_PLACEHOLDERS[source] : (label ?? 'Not set')}
          save={(value) => host.call('setKey', id, name, value)}
        />
        {source === 'stored' && (
          <Button kind="link" aria-label={`Remove ${name}`} onClick={() => attempt(host.call('setKey', id, name, ''))}>
            Remove
          </Button>
        )}
        {!source && <WebLink href={link}>Get a key</WebLink>}
      </div>
      {isKey && source === 'shell' && (
        <p class="hint warning">Passed from your shell. The agent may bill this key instead of your subscription.</p>
      )}
    </Row>
  );
}

function Setting({
  id,
  field: { key, type, label, description, options = [], value },
}: {
  id: string;
  field: SettingField;
}) {
  const save = (input: string | boolean) => host.call('setSetting', id, key, input);
  const text = String(value ?? '');
  return (
    <Row label={type === 'boolean' ? '' : label}>
      {type === 'boolean' ? (
        <Checkbox label={label} value={value === true} save={save} />
      ) : type === 'select' ? (
        <Select label={label} value={text} options={options} save={save} />
      ) : (
        <TextField label={label} value={text} save={save} />
      )}
      <Hint>{description}</Hint>
    </Row>
  );
}

function Hooks({ id, hooks: { state, files, problem }, attempt }: { id: string; hooks: HookState; attempt: Attempt }) {
  const change = (installed: boolean) => (
    <Button kind="link" onClick={() => attempt(host.call('setHooks', id, installed))}>
      {installed ? 'Install Hooks' : 'Remove Hooks'}
    </Button>
  );
  return (
    <Row label="Status hooks">
      <div class="line">
        {HOOK_WORDS[state]}
        {state === 'pending' && change(true)}
        {state === 'installed' && change(false)}
      </div>
      <Fault error={problem} />
      <Hint>{state === 'none' ? 'Its terminal sessions show “status unknown”.' : files.join(', ')}</Hint>
    </Row>
  );
}

function Variables({
  id,
  environment,
  attempt,
}: {
  id: string;
  environment: NonNullable<ProviderDetails['environment']>;
  attempt: Attempt;
}) {
  const { passed, withheld, added } = environment;
  const chips = (names: string[], pass: boolean) => (
    <div class="chips">
      {names.map((name) => (
        <Button
          key={name}
          kind="quiet"
          icon={pass ? 'add' : 'close'}
          aria-label={pass ? `Pass ${name}` : `Stop passing ${name}`}
          onClick={() => attempt(host.call('setPassed', id, name, pass))}
        >
          {name}
        </Button>
      ))}
    </div>
  );
  return (
    <>
      <Row label="Passed">
        <p class="names">{passed.join(' ')}</p>
      </Row>
      <Row label="Withheld">{withheld.length ? chips(withheld, true) : <p class="muted">Nothing</p>}</Row>
      <Row label="Added by you">
        {added.length > 0 && chips(added, false)}
        <TextField
          label="Variable to pass"
          placeholder="A name, or a pattern such as ACME_*"
          value=""
          clears
          save={(pattern) => host.call('setPassed', id, pattern.trim(), true)}
        />
      </Row>
    </>
  );
}

const startText = ({ target, fault }: ProviderDetails['starts'][number]) => target ?? fault;

export function Details({ row }: { row: ProviderRow }) {
  const { id } = row;
  const { value: details, error } = useAnswer(() => host.call('details', id));
  const { attempt, error: failure } = useAttempt();
  if (!details) return <Fault error={error} />;
  const { starts, executable, keys, settings, hooks, environment, copy } = details;
  return (
    <div class="details">
      <Fault error={failure} />
      {[...new Set(starts.map(startText))].map((text) => {
        const alike = starts.filter((start) => startText(start) === text);
        return (
          <Row key={text} label={alike.map(({ way }) => WAY_NAMES[way]).join(', ')}>
            <p class={alike[0]!.target && 'names'}>{text}</p>
          </Row>
        );
      })}
      {(copy ?? (executable && starts.some(({ target }) => target))) && <Version {...{ row, details, attempt }} />}
      {executable && (
        <Row label="Executable">
          <TextField
            label="Executable"
            value={executable.value}
            placeholder={`Auto: ${executable.auto}`}
            save={(value) => host.call('setExecutable', id, value)}
          />
          <Hint>A full path or a command name. Leave it empty to look on your shell’s PATH.</Hint>
        </Row>
      )}
      {hooks && <Hooks {...{ id, hooks, attempt }} />}
      {keys.length > 0 && <h3>API keys</h3>}
      {keys.map((field) => (
        <Key key={field.name} {...{ id, field, attempt }} />
      ))}
      <h3>Settings</h3>
      {settings.map((field) => (
        <Setting key={field.key} {...{ id, field }} />
      ))}
      {environment && <h3>Environment</h3>}
      {environment && <Variables {...{ id, environment, attempt }} />}
      <p class="line about muted">
        <span>
          {id} · {details.origin} · {row.tested ? 'Tested' : 'Follows its documentation, not tested'}
        </span>
        <WebLink href={details.homepage}>Website</WebLink>
        {details.hasFile && (
          <Button kind="link" onClick={() => attempt(host.call('openManifest', id))}>
            Open Its Definition
          </Button>
        )}
      </p>
    </div>
  );
}
