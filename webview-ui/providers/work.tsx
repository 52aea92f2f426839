// Asking the host for something, and showing how that went.
import { useEffect, useState } from 'preact/hooks';
import { messageOf } from '../../src/core/notice';
import { revision } from './host';

/** Asks again after every change. The last answer stays meanwhile. */
export function useAnswer<T>(ask: () => Promise<T>): { value?: T; error?: string; loading?: boolean } {
  const [answer, setAnswer] = useState<ReturnType<typeof useAnswer<T>>>({ loading: true });
  useEffect(() => {
    let isLatest = true;
    ask().then(
      (value) => isLatest && setAnswer({ value }),
      (error: unknown) => isLatest && setAnswer({ error: messageOf(error) }),
    );
    return () => void (isLatest = false);
  }, [revision.value]);
  return answer;
}

export type Attempt = (work: Promise<unknown>) => Promise<boolean>;

/** `attempt` resolves to whether the work succeeded, and keeps its error for `<Fault>`. */
export function useAttempt(): { attempt: Attempt; error?: string; busy: boolean } {
  const [state, setState] = useState<{ error?: string; busy: boolean }>({ busy: false });
  const attempt: Attempt = async (work) => {
    setState({ busy: true });
    const error = await work.then(() => undefined, messageOf);
    setState({ busy: false, error });
    return error === undefined;
  };
  return { ...state, attempt };
}

export const Fault = ({ error }: { error?: string }) =>
  error ? (
    <p class="fault" role="alert">
      {error}
    </p>
  ) : null;
