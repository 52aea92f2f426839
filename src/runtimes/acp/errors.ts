import { Failure, HAND_OFF, messageOf, RETRY, SHOW_LOG } from '../../core/notice';

export const CODES = {
  signIn: -32000,
  notFound: -32002,
  quota: -32003,
  overloaded: -32004,
  noMethod: -32601,
  invalid: -32602,
  internal: -32603,
  cancelled: -32800,
};

/** A JSON-RPC error, from the agent or for it. */
export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly data?: unknown,
  ) {
    super(message);
  }
}

/** The agent wants a sign-in. Whoever knows its methods adds the buttons. */
export class SignInNeeded extends Failure {
  constructor(name: string, output?: string) {
    super(`${name} needs you to sign in.`, {
      detail: 'Sign in with the agent’s own command in a terminal, then try again.',
      output,
      actions: [RETRY],
    });
  }
}

const SIGN_IN_WORDS =
  /authenticat\w+ (is )?(required|failed)|not (logged|signed) in|not authenticated|unauthenticated|unauthorized|please (run \S*|re-?)?(log ?in|sign in|authenticate)|(log ?in|sign-in) (is )?required|(invalid|missing|incorrect|no) api[ _-]?key|api[ _-]?key (is )?(missing|invalid|not (set|found|valid))/i;

export const asksForSignIn = (text: string): boolean => SIGN_IN_WORDS.test(text);

/** Enough for a stack trace's start or a provider's whole error body. */
const MAX_ERROR_CHARS = 4000;

/** Agents put the cause in `data` as often as in the message. */
export function describeError(error: unknown): string {
  const data = error instanceof RpcError ? (error.data as { details?: unknown; message?: unknown }) : undefined;
  const cause = [data, data?.details, data?.message].find((part) => typeof part === 'string') ?? '';
  const message = messageOf(error);
  return (message.includes(cause) ? message : `${message}: ${cause}`).slice(0, MAX_ERROR_CHARS);
}

export const isSignInError = (error: unknown): boolean =>
  error instanceof SignInNeeded ||
  (error instanceof RpcError && ([CODES.signIn, 401].includes(error.code) || asksForSignIn(describeError(error))));

/** `doing` completes "<name> could not …". */
export function failureOf(name: string, doing: string, error: unknown): Failure {
  if (error instanceof Failure) return error;
  const output = describeError(error);
  const code = error instanceof RpcError ? error.code : undefined;
  if (isSignInError(error)) return new SignInNeeded(name, output);
  if (code === CODES.quota) {
    const detail = 'Wait until it resets, or continue with another agent.';
    return new Failure(`${name}’s quota is spent.`, { detail, output, actions: [HAND_OFF, RETRY] });
  }
  if (code === CODES.overloaded) {
    const detail = 'Try again in a moment, or continue with another agent.';
    return new Failure(`${name}’s service is overloaded.`, { detail, output, actions: [RETRY, HAND_OFF] });
  }
  return new Failure(`${name} could not ${doing}.`, { output, actions: [RETRY, SHOW_LOG] });
}
