import { render } from 'preact';
import type { HostMessage, ViewMessage } from '../../src/core/protocol';
import { connectToEditor } from '../shared/transport';
import { Chat } from './chat';
import type { KeptState } from './model/draft';

const editor = connectToEditor<ViewMessage, HostMessage, KeptState>();
render(
  <main class="page" aria-label="Chat">
    <h1 class="screen-reader-only">Chat</h1>
    <Chat transport={editor} storage={editor} />
  </main>,
  document.body,
);
