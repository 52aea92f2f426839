import type { Editor } from '../editor';

export function register({ sessions, catalog }: Editor): void {
  sessions.addRuntime('ollama', async () => {
    const { OllamaRuntime } = await import('../../runtimes/ollama/ollama-runtime');
    const { loginEnv } = await import('../../system/login-env');
    return new OllamaRuntime(catalog, loginEnv);
  });
}
