import { signal } from '@preact/signals';
import type { RunReport, WizardStep } from '../../src/core/console';
import { Button } from '../shared/button';
import { Icon } from '../shared/icon';
import { WorkButton } from './controls';
import { found, frameId, host, proposals, selector } from './host';
import { SelectorField } from './inspect';
import { Report } from './run';

const STEPS: { id: WizardStep; name: string; task: string; optional?: boolean }[] = [
  { id: 'input', name: 'Input', task: 'Click the box in which prompts are typed.' },
  {
    id: 'user',
    name: 'Your messages',
    task: 'Click one of your own messages. Choose a selector that outlines all of them, and no reply.',
  },
  {
    id: 'assistant',
    name: 'Replies',
    task: "Click one of the agent's replies. Choose a selector that outlines each whole reply.",
  },
  {
    id: 'busy',
    name: 'Busy mark',
    task: 'While the agent works, click something that shows only then, such as its Stop button.',
    optional: true,
  },
  {
    id: 'approval',
    name: 'Approval',
    task: 'While the agent asks for approval, click the question. Choose a selector that outlines it with its buttons.',
    optional: true,
  },
  {
    id: 'buttons',
    name: 'Approval buttons',
    task: 'Click one of those buttons. Choose a selector that outlines all of them.',
    optional: true,
  },
];

const at = signal(0);
const answers = signal<Partial<Record<WizardStep, string>>>({});
const report = signal<RunReport>();

function goTo(index: number): void {
  const step = STEPS[(at.value = index)];
  selector.value = (step && answers.value[step.id]) ?? '';
  proposals.value = [];
}

function answer(id: WizardStep, value?: string): void {
  answers.value = { ...answers.value, [id]: value };
  goTo(at.value + 1);
}

export function Wizard() {
  const step = STEPS[at.value];
  const complete = STEPS.every(({ id, optional }) => optional || answers.value[id]);
  const write = async () => (report.value = await host.call('writeProvider', frameId.value, answers.value));
  return (
    <>
      <section aria-label="Steps">
        {STEPS.map(({ id, name }, index) => (
          <button
            type="button"
            class="row"
            aria-pressed={index === at.value}
            data-focus-home={index === at.value || undefined}
            onClick={() => goTo(index)}
          >
            <Icon
              name={answers.value[id] ? 'pass-filled' : 'circle-large-outline'}
              label={answers.value[id] && 'done'}
              class={answers.value[id] && 'passed'}
            />
            <span class="name">{name}</span>
            <code class="count ellipsis">{answers.value[id]}</code>
          </button>
        ))}
      </section>
      {step ? (
        <>
          <p aria-live="polite">{step.task}</p>
          <div class="buttons">
            <Button
              kind="primary"
              disabled={!selector.value.trim() || !found.value || 'error' in found.value}
              onClick={() => answer(step.id, selector.value.trim())}
            >
              Use This Selector
            </Button>
            {step.optional && <Button onClick={() => answer(step.id)}>Skip</Button>}
          </div>
          <SelectorField />
        </>
      ) : (
        <>
          <p>This writes scripts.js in your own providers folder. The scripts that are there now are kept beside it.</p>
          <div class="buttons">
            <WorkButton primary icon="save" disabled={!complete} work={write}>
              Write Provider
            </WorkButton>
          </div>
          {report.value && <Report {...report.value} />}
        </>
      )}
    </>
  );
}
