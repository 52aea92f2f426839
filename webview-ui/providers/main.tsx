import { render } from 'preact';
import type { Overview, ProviderRow } from '../../src/core/providers-page';
import '../shared/base.css';
import { Button } from '../shared/button';
import { Icon } from '../shared/icon';
import { keepFocus } from '../shared/keep-focus';
import { SearchField, Select } from './controls';
import { host, query } from './host';
import { Panel } from './panel';
import './providers.css';
import { Fault, useAnswer, useAttempt, type Attempt } from './work';

const GROUPS = { ready: 'On this machine', available: 'Available', ide: 'IDEs and their extensions' };

function matches({ id, name, description = '', aliases, status }: ProviderRow): boolean {
  const text = [id, name, description, status, ...aliases].join(' ').toLowerCase();
  return query.value
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

function Defaults({ overview: { defaults, rows } }: { overview: Overview }) {
  const usable = rows.filter(({ group, ways }) => group === 'ready' && ways.some(({ way }) => way === 'chat'));
  return (
    <div class="defaults">
      {defaults.map(({ folder = '', label, id }) => {
        const absent = id && !usable.some((row) => row.id === id) ? [{ value: id, label: `${id} (unavailable)` }] : [];
        const options = [
          { value: '', label: folder ? 'The same' : 'Ask each time' },
          ...usable.map((row) => ({ value: row.id, label: row.name })),
          ...absent,
        ];
        return (
          <div class="line" key={folder}>
            {label}
            <Select
              label={label}
              value={id}
              options={options}
              save={(value) => host.call('setDefault', folder, value)}
            />
          </div>
        );
      })}
    </div>
  );
}

function Notices({ overview: { problems, pendingChanges }, attempt }: { overview: Overview; attempt: Attempt }) {
  const notice = (text: string, label: string, work: () => Promise<void>) => (
    <p class="notice" key={text}>
      <Icon name="warning" class="warning" />
      <span>{text}</span>
      <Button kind="link" onClick={() => attempt(work())}>
        {label}
      </Button>
    </p>
  );
  return (
    <>
      {pendingChanges > 0 &&
        notice('The provider archive has changes that wait for your consent.', 'Review…', () =>
          host.call('reviewUpstream'),
        )}
      {problems.map(({ file, text }) => notice(`Not loaded: ${text}`, 'Open', () => host.call('openProblem', file)))}
    </>
  );
}

/** One list, so that a panel stays open when an install moves it to another group. */
function Panels({ rows }: { rows: ProviderRow[] }) {
  const items = Object.entries(GROUPS).flatMap(([group, title]) => {
    const members = rows.filter((row) => row.group === group);
    const count = members.filter(matches).length;
    return [
      <h2 key={`group ${group}`} hidden={count === 0}>
        {title} <span class="muted">{count}</span>
      </h2>,
      ...members.map((row) => <Panel key={row.id} row={row} hidden={!matches(row)} />),
    ];
  });
  return (
    <div>
      {items}
      <div role="status">
        {!rows.some(matches) && <p class="empty muted">No provider matches. New Provider… adds your own.</p>}
      </div>
    </div>
  );
}

function Page() {
  const { value: overview, error, loading } = useAnswer(() => host.call('overview'));
  const { attempt, error: failure, busy } = useAttempt();
  return (
    <main>
      <div class="top">
        <h1>Providers</h1>
        <Button kind="quiet" icon="add" onClick={() => attempt(host.call('newProvider'))}>
          New Provider…
        </Button>
        <Button kind="quiet" icon="pulse" onClick={() => attempt(host.call('doctor'))}>
          Doctor
        </Button>
        <Button kind="quiet" icon="refresh" aria-disabled={busy} onClick={() => busy || attempt(host.call('refresh'))}>
          Look Again
        </Button>
      </div>
      <SearchField value={query.value} onValue={(value) => (query.value = value)} />
      <Fault error={error ?? failure} />
      {loading && <p class="empty muted">Looking for agents…</p>}
      {overview && (
        <>
          <Defaults overview={overview} />
          <Notices overview={overview} attempt={attempt} />
          <Panels rows={overview.rows} />
        </>
      )}
    </main>
  );
}

render(<Page />, document.body);
keepFocus(document.body);
