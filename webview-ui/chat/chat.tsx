import '../shared/base.css';
import './chat.css';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { keepFocus } from '../shared/keep-focus';
import type { PageStorage } from '../shared/transport';
import { Composer } from './composer/composer';
import { fileDrop } from './composer/files';
import { ChatContext } from './context';
import { Dock } from './dock/dock';
import { StatusRow } from './dock/status-row';
import { ChatModel, type ChatTransport } from './model/chat-model';
import type { KeptState } from './model/draft';
import { yieldToTyping } from './model/yield-to-typing';
import { FindBar } from './transcript/find-bar';
import { Transcript } from './transcript/transcript';

/** One session's chat. It fills its parent, and asks `transport` for a snapshot when it is mounted. */
export function Chat({ transport, storage }: { transport: ChatTransport; storage?: PageStorage<KeptState> }) {
  const chat = useMemo(() => new ChatModel(yieldToTyping(transport), storage), [transport, storage]);
  useLayoutEffect(() => chat.connect(), [chat]);
  const root = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => keepFocus(root.current!), []);
  const { fontSize, sideBar } = chat.host.value;
  const session = chat.get('id');
  return (
    <ChatContext.Provider value={chat}>
      <div
        ref={root}
        class={sideBar ? 'chat in-side-bar' : 'chat'}
        style={{ fontSize: fontSize ? `${fontSize}px` : undefined }}
        {...fileDrop(chat)}
      >
        <FindBar />
        <Transcript key={session} />
        <div class="bottom">
          <Dock key={session} />
          <Composer />
          <StatusRow />
        </div>
      </div>
    </ChatContext.Provider>
  );
}
