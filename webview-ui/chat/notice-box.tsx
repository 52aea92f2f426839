import type { Notice } from '../../src/core/notice';
import { Button, IconButton } from '../shared/button';
import { Icon } from '../shared/icon';
import { useChat } from './context';
import { Output } from './tools/output';

/** The buttons of a `spent` notice are left out: the conversation has moved on. */
export function NoticeBox({ notice, spent, onDismiss }: { notice: Notice; spent?: boolean; onDismiss?: () => void }) {
  const chat = useChat();
  const { severity, title, detail, output } = notice;
  const actions = spent ? [] : (notice.actions ?? []);
  const isAside = severity === 'info' && !output && !actions.length && !onDismiss;
  return (
    <div class={`notice ${severity}${isAside ? ' aside' : ''}`}>
      <Icon name={severity} label={severity} />
      <div class="notice-body">
        <div class="notice-title">{title}</div>
        {detail && <div class="notice-detail">{detail}</div>}
        {output && <Output text={output} />}
        {actions.length > 0 && (
          <div class="buttons">
            {actions.map((action, position) => (
              <Button kind={position ? 'secondary' : 'primary'} onClick={() => chat.runAction(action)}>
                {action.label}
              </Button>
            ))}
          </div>
        )}
      </div>
      {onDismiss && <IconButton icon="close" label="Dismiss" onClick={onDismiss} />}
    </div>
  );
}
