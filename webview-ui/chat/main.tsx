import { render } from 'preact';
import type { EditorPageMessage } from '../../src/core/editor-page';
import type { HostMessage } from '../../src/core/protocol';
import { connectToEditor } from '../shared/transport';
import { Chat } from './chat';
import type { KeptState } from './model/draft';

const editor = connectToEditor<EditorPageMessage, HostMessage, KeptState>();
addEventListener('focus', () => editor.post({ type: 'focus' }));
render(
  <main class="page" aria-label="Chat">
    <h1 class="screen-reader-only">Chat</h1>
    <Chat transport={editor} storage={editor} />
  </main>,
  document.body,
);
