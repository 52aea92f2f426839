import { Button } from '../../shared/button';
import { Icon } from '../../shared/icon';
import { useChat } from '../context';
import { baseName } from '../markdown/targets';
import { Bubble } from './messages';

/** Two or three lines of chips. Typing `/` lists the rest. */
const STARTER_COMMANDS = 8;

function useLeavingPrompts() {
  const chat = useChat();
  return chat.leaving.value ? [chat.leaving.value] : chat.draft.held.value;
}

/** What follows the last item: prompts that are sent and wait for the agent, and a sign that it is at work. */
export function Tail() {
  const chat = useChat();
  const leaving = useLeavingPrompts();
  const status = chat.get('status');
  return (
    <>
      {leaving.map((prompt) => (
        <div class="row row-user">
          <Bubble prompt={prompt} />
        </div>
      ))}
      {leaving.length > 0 && status === 'starting' && (
        <div class="activity">Waiting for {chat.get('providerName') || 'the agent'} to start…</div>
      )}
      {status === 'working' && <div class="activity">Working…</div>}
    </>
  );
}

/** An empty chat. */
export function Welcome() {
  const chat = useChat();
  if (useLeavingPrompts().length || !chat.get('id')) return null;
  const commands = chat.get('foreign') ? [] : chat.get('commands').slice(0, STARTER_COMMANDS);
  function start(name: string) {
    chat.draft.type(`/${name} ${chat.draft.prompt.value.text}`);
    chat.focusWanted.fire();
  }
  return (
    <div class="welcome">
      <Icon name="comment-discussion" />
      <h2>{chat.get('providerName')}</h2>
      <div class="muted">
        Ask a question, or describe a change to the folder{' '}
        <strong title={chat.get('cwd')}>{baseName(chat.get('cwd'))}</strong>.
      </div>
      <div class="chips">
        {commands.map(({ name, description }) => (
          <Button class="pill" kind="quiet" title={description} onClick={() => start(name)}>
            /{name}
          </Button>
        ))}
      </div>
    </div>
  );
}
