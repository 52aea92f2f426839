import type { Editor } from '../editor';

export function register({ sessions, catalog, runtimes }: Editor): void {
  sessions.addRuntime('ollama', async () => {
    const { OllamaRuntime } = await runtimes.ollama();
    return new OllamaRuntime(catalog, (id) => catalog.environment(id));
  });
}
