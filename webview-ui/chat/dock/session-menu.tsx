import { Failure } from '../../../src/core/notice';
import { useChat } from '../context';
import { MenuButton, type MenuEntry } from '../menu';
import type { ChatModel } from '../model/chat-model';

export async function takeScreenshot(chat: ChatModel): Promise<void> {
  const take = async () => {
    const image = await chat.calls.call('screenshot');
    if (!image) throw new Failure('No screenshot could be taken.');
    chat.screenshot.value = image;
  };
  await chat.attempt(take());
}

export function SessionMenu() {
  const chat = useChat();
  const account = chat.get('account');
  const group = account && (account.signedIn ? (account.label ?? 'Signed in') : 'Not signed in');
  const entries: (MenuEntry | false)[] = [
    { label: 'Find', icon: 'search', run: () => chat.findWanted.fire() },
    chat.can('fork') && { label: 'Fork', icon: 'repo-forked', run: () => chat.calls.tell('fork') },
    chat.can('screenshot') && { label: 'Show Screenshot', icon: 'device-camera', run: () => takeScreenshot(chat) },
    ...(chat.get('foreign') ? [] : (chat.get('actions') ?? [])).map((action) => ({
      label: action.label,
      group,
      run: () => chat.runAction(action),
    })),
  ];
  return (
    <MenuButton
      class="icon-button codicon codicon-ellipsis"
      label="More Actions"
      entries={entries.filter((entry) => entry !== false)}
    />
  );
}
