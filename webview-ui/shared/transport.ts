import { leaveChordsToEditor } from './chords';

/** How a page reaches its host: VS Code's message channel, or a WebSocket in a browser. */
export interface Transport<Out, In> {
  post(message: Out): void;
  /** Returns a function that stops listening. */
  listen(listener: (message: In) => void): () => void;
}

/** What a page keeps while it is hidden or reloaded. */
export interface PageStorage<State> {
  getState(): State | undefined;
  setState(state: State): void;
}

declare function acquireVsCodeApi<State>(): PageStorage<State> & { postMessage(message: unknown): void };

/** Call it once: VS Code hands out its API a single time. */
export function connectToEditor<Out, In, State = unknown>(): Transport<Out, In> & PageStorage<State> {
  const api = acquireVsCodeApi<State>();
  leaveChordsToEditor();
  return {
    post: (message) => api.postMessage(message),
    listen(listener) {
      const onMessage = (event: MessageEvent<In>) => listener(event.data);
      addEventListener('message', onMessage);
      return () => removeEventListener('message', onMessage);
    },
    getState: () => api.getState(),
    setState: (state) => void api.setState(state),
  };
}
