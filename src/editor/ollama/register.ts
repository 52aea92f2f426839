import type { Editor } from '../editor';

export function register({ sessions, catalog, runtimes }: Editor): void {
  sessions.addRuntime('ollama', async () => {
    const { OllamaRuntime } = await runtimes.ollama();
    const { loginEnv } = await import('../../system/login-env');
    return new OllamaRuntime(catalog, loginEnv);
  });
}
