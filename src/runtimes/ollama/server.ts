import { Ollama } from 'ollama/browser';
import { Failure, messageOf, RETRY } from '../../core/notice';

/** The list needs no model to be loaded, so even a busy server answers it at once. */
const LIST_MS = 10_000;
const SUGGESTED_MODEL = 'qwen3:8b';

/** A line is a few words, or the list of models. The package's cost for one grows with the square of its length. */
const MAX_LINE_BYTES = 4_000_000;
const LINE_FEED = 10;

export interface Model {
  name: string;
  description?: string;
}

function withBoundedLines(response: Response): Response {
  let lineBytes = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      const end = chunk.lastIndexOf(LINE_FEED);
      if (lineBytes + (end < 0 ? chunk.length : chunk.indexOf(LINE_FEED)) > MAX_LINE_BYTES) {
        throw new Failure(`Ollama sent a line of more than ${MAX_LINE_BYTES / 1e6} MB.`, { actions: [RETRY] });
      }
      lineBytes = (end < 0 ? lineBytes : 0) + chunk.length - end - 1;
      stream.enqueue(chunk);
    },
  });
  return new Response(response.body?.pipeThrough(bounded), response);
}

/** The package can abort a request only once its answer has begun, and a model may take minutes to load. */
export const clientFor = (host: string, signal: AbortSignal): Ollama =>
  new Ollama({ host, fetch: (url, init) => fetch(url, { ...init, signal }).then(withBoundedLines) });

export function explain(error: unknown, host: string): Failure {
  if (error instanceof Failure) return error;
  const { code, cause } = error as { code?: string; cause?: NodeJS.ErrnoException };
  const actions = [RETRY];
  if (code === 'ERR_INVALID_URL') {
    return new Failure(`Ollama’s host, "${host}", is not an address.`, {
      detail: 'Correct it in "Muster: Providers".',
      actions,
    });
  }
  if (cause?.code === 'ECONNREFUSED') {
    const detail = 'Start the Ollama app or run the command below, or set another host in "Muster: Providers".';
    return new Failure(`Ollama is not running at ${host}.`, { detail, output: 'ollama serve', actions });
  }
  const refused = error instanceof Error && error.name === 'ResponseError';
  const title = refused ? 'Ollama could not answer.' : `The connection to Ollama at ${host} failed.`;
  return new Failure(title, { detail: messageOf(cause ?? error), actions });
}

/** The server's models that can chat, the newest first. There is at least one. */
export async function listModels(host: string, signal: AbortSignal): Promise<Model[]> {
  const { models } = await clientFor(host, AbortSignal.any([signal, AbortSignal.timeout(LIST_MS)])).list();
  if (!Array.isArray(models)) throw new Failure(`The server at ${host} is not Ollama.`, { actions: [RETRY] });
  const chatting = models.filter(
    (model: { name?: unknown; capabilities?: unknown } | null) =>
      typeof model?.name === 'string' &&
      (!Array.isArray(model.capabilities) || model.capabilities.includes('completion')),
  );
  if (!chatting.length) {
    const detail = 'Download one, for example with the command below, and try again.';
    throw new Failure('Ollama has no models.', { detail, output: `ollama pull ${SUGGESTED_MODEL}`, actions: [RETRY] });
  }
  return chatting.map(({ name, details }) => ({
    name,
    description: [details?.parameter_size, details?.quantization_level].filter(Boolean).join(' · ') || undefined,
  }));
}
