import './dock.css';
import type { Notice } from '../../../src/core/notice';
import { Button, IconButton } from '../../shared/button';
import { useChat } from '../context';
import { NoticeBox } from '../notice-box';
import { PlanCard } from './plan-card';
import { Queue } from './queue';
import { Requests } from './requests';
import { takeScreenshot } from './session-menu';

const FOREIGN: Notice = {
  severity: 'info',
  title: 'This session is open in another window.',
  detail: 'You can read along here, or take it over to go on with it.',
  actions: [{ label: 'Take Over', name: 'take-over' }],
};

function Banners() {
  const chat = useChat();
  const problem = chat.problem.value;
  return (
    <div class="banners" role="status">
      {Object.entries(chat.get('banners')).map(([key, notice]) => (
        <NoticeBox key={key} notice={notice} onDismiss={() => chat.run('dismiss', key)} />
      ))}
      {problem && <NoticeBox notice={problem} onDismiss={() => (chat.problem.value = undefined)} />}
      {chat.get('foreign') && <NoticeBox notice={FOREIGN} />}
    </div>
  );
}

function Screenshot() {
  const chat = useChat();
  const image = chat.screenshot.value;
  if (!image) return null;
  return (
    <div class="card screenshot">
      <div class="card-head">
        <strong class="grow">Screenshot</strong>
        <IconButton icon="refresh" label="Refresh Screenshot" onClick={() => takeScreenshot(chat)} />
        <IconButton icon="close" label="Close Screenshot" onClick={() => (chat.screenshot.value = undefined)} />
      </div>
      <img src={`data:image/jpeg;base64,${image}`} alt={`The window of ${chat.get('providerName')}`} />
    </div>
  );
}

function Suggestions() {
  const chat = useChat();
  const suggestions = chat.get('suggestions');
  if (!suggestions?.length || chat.get('status') !== 'idle' || chat.get('foreign')) return null;
  function use(text: string) {
    chat.draft.add({ text });
    chat.focusWanted.fire();
  }
  return (
    <div class="chips" role="group" aria-label="Suggestions">
      {suggestions.map((text) => (
        <Button class="pill" kind="quiet" icon="sparkle" onClick={() => use(text)}>
          {text}
        </Button>
      ))}
    </div>
  );
}

function Plans() {
  return useChat()
    .get('plans')
    .map((plan) => <PlanCard key={plan.id} plan={plan} />);
}

/** What stays in view above the composer. A request keeps its room, and the rest scrolls. */
export function Dock() {
  return (
    <>
      <div class="dock">
        <Banners />
        <Screenshot />
        <Plans />
        <Queue />
        <Suggestions />
      </div>
      <Requests />
    </>
  );
}
