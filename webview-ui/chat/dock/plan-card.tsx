import { useState } from 'preact/hooks';
import type { Plan } from '../../../src/core/state';
import { Icon } from '../../shared/icon';
import { useChat } from '../context';
import { Markdown } from '../markdown/markdown';

const STEPS = {
  pending: { icon: 'circle-large', label: 'to do' },
  in_progress: { icon: 'arrow-circle-right', label: 'in progress' },
  completed: { icon: 'pass-filled', label: 'done' },
};

/** Open while there is work left in it and no request needs the room, unless the user has chosen. */
export function PlanCard({ plan: { entries = [], markdown } }: { plan: Plan }) {
  const chat = useChat();
  const [chosen, setChosen] = useState<boolean>();
  if (!entries.length && !markdown) return null;
  const done = entries.filter(({ status }) => status === 'completed').length;
  const open = chosen ?? (!chat.get('requests').length && (done < entries.length || !entries.length));
  const current = entries.find(({ status }) => status === 'in_progress');
  return (
    <div class="card plan" role="group" aria-label="Plan">
      <button type="button" class="card-head disclosure" aria-expanded={open} onClick={() => setChosen(!open)}>
        <Icon name="checklist" />
        <strong>Plan</strong>
        {entries.length > 0 && <span class="tag">{`${done} of ${entries.length}`}</span>}
        <span class="ellipsis grow">{!open && current?.text}</span>
      </button>
      {open && (
        <div class="plan-body" tabIndex={0}>
          {markdown && <Markdown text={markdown} />}
          {entries.length > 0 && (
            <ol class="steps-list">
              {entries.map(({ text, status }) => (
                <li class={`step-${status}`}>
                  <Icon name={STEPS[status].icon} label={STEPS[status].label} />
                  {text}
                </li>
              ))}
            </ol>
          )}
        </div>
      )}
    </div>
  );
}
