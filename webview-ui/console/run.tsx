import { signal } from '@preact/signals';
import type { RunReport } from '../../src/core/console';
import { Icon } from '../shared/icon';
import { Select, TextField, WorkButton } from './controls';
import { frameId, host, state } from './host';

const EXAMPLES: [RegExp, object][] = [
  [/sendMessage/i, { text: 'Hello' }],
  [/switchSession/i, { title: 'A chat' }],
  [/setModel/i, { model: 'A model' }],
  [/setMode$/i, { mode: 'A mode' }],
  [/resolveAction/i, { action: 'reject', buttonText: 'skip' }],
  [/dismissNotification/i, { index: 0 }],
];

const chosen = signal('');
const params = signal('');
const report = signal<RunReport>();

export function Report({ result, failed, ms, breaches }: RunReport) {
  return (
    <section aria-label="Result">
      <h2 aria-live="polite">
        {failed ? 'Failed' : 'Result'} · {ms} ms
      </h2>
      {breaches.map((breach) => (
        <p class="breach">
          <Icon name="warning" label="Breach of the contract" /> {breach}
        </p>
      ))}
      <pre class={failed ? 'result failed' : 'result'} tabIndex={0}>
        {result}
      </pre>
    </section>
  );
}

export function Run() {
  const scripts = state.value?.scripts ?? [];
  const script = scripts.includes(chosen.value) ? chosen.value : (scripts[0] ?? '');
  const example = EXAMPLES.find(([name]) => name.test(script))?.[1];
  function choose(name: string) {
    chosen.value = name;
    params.value = '';
  }
  return (
    <>
      <Select label="Script" value={script} onValue={choose} choices={scripts.map((name) => ({ id: name, name }))} />
      <TextField
        label="Parameters"
        lines={3}
        placeholder={example ? JSON.stringify(example) : 'Parameters, as JSON'}
        value={params.value}
        onValue={(value) => (params.value = value)}
      />
      <div class="buttons">
        <WorkButton
          primary
          icon="play"
          disabled={!script}
          work={async () => (report.value = await host.call('runScript', script, params.value))}
        >
          Run Script
        </WorkButton>
        <WorkButton icon="code" work={async () => (report.value = await host.call('runEditor', frameId.value))}>
          Run Open Editor
        </WorkButton>
      </div>
      <p class="muted">
        A script runs where its name and the manifest say. The open editor's code, or its selection, runs in the chosen
        frame.
      </p>
      {report.value && <Report {...report.value} />}
    </>
  );
}
