import { signal } from '@preact/signals';
import { messageOf } from '../../src/core/notice';
import { IconButton } from '../shared/button';
import { Icon } from '../shared/icon';

/** The last thing that went wrong in this browser. The editor does not show it. */
export const problem = signal<string>();

export function showProblem(error: unknown): void {
  problem.value = messageOf(error);
}

export function Problem() {
  return (
    <div role="alert">
      {problem.value && (
        <div class="strip">
          <Icon name="warning" />
          <span class="grow">{problem.value}</span>
          <IconButton icon="close" label="Dismiss" onClick={() => (problem.value = undefined)} />
        </div>
      )}
    </div>
  );
}
