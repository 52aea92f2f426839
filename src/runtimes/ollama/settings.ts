import type { ChatRequest } from 'ollama/browser';
import { Failure } from '../../core/notice';

const DEFAULT_HOST = '127.0.0.1:11434';
const THINK: Record<string, ChatRequest['think']> = {
  on: true,
  off: false,
  low: 'low',
  medium: 'medium',
  high: 'high',
};

export interface OllamaSettings {
  host: string;
  /** The model that a new chat starts with, if the server has it. */
  model?: string;
  systemPrompt?: string;
  request: Pick<ChatRequest, 'think' | 'keep_alive' | 'options'>;
}

const textOf = (value: unknown): string | undefined => (typeof value === 'string' && value.trim()) || undefined;

function furtherOptions(value: unknown): object {
  try {
    const options: unknown = typeof value === 'string' ? JSON.parse(value.trim() || '{}') : (value ?? {});
    if (typeof options === 'object' && options && !Array.isArray(options)) return options;
  } catch {
    // Refused below, like any other value that is no object.
  }
  throw new Failure('Ollama’s setting "options" is not a JSON object.', { detail: 'An example is {"top_k": 20}.' });
}

/** `OLLAMA_HOST` also tells the server where to listen, and Windows cannot connect to "every address". */
const reachable = (host: string): string => host.replace(/^(\w+:\/\/)?(0\.0\.0\.0|\[::\])(?=[:/]|$)/, '$1127.0.0.1');

export function readSettings(values: Record<string, unknown>, env: Record<string, string | undefined>): OllamaSettings {
  const { contextLength, temperature } = values;
  const keepAlive = textOf(values.keepAlive);
  return {
    host: reachable(textOf(values.host) ?? textOf(env.OLLAMA_HOST) ?? DEFAULT_HOST),
    model: textOf(values.model),
    systemPrompt: textOf(values.systemPrompt),
    request: {
      think: Object.entries(THINK).find(([word]) => word === values.think)?.[1],
      // The server takes a bare number, such as -1, only as a number.
      keep_alive: Number.isFinite(Number(keepAlive)) ? Number(keepAlive) : keepAlive,
      options: {
        ...(typeof contextLength === 'number' && contextLength > 0 && { num_ctx: contextLength }),
        ...(typeof temperature === 'number' && { temperature }),
        ...furtherOptions(values.options),
      },
    },
  };
}
