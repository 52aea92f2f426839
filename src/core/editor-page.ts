import type { ViewMessage } from './protocol';

/** What a chat page tells the editor, which cannot see for itself that a side-bar view has got the keyboard. */
export type EditorPageMessage = ViewMessage | { type: 'focus' };
