import { signal } from '@preact/signals';
import { PAIRING_PREFIX } from '../../src/core/dashboard';
import { kept } from './kept';

const stored = kept<string>(localStorage, 'credential');

export const credential = signal<string>();
/** Why this browser is not signed in. Undefined while that is being found out. */
export const signedOut = signal<string>();

export function signOut(reason: string): void {
  // Another tab may have been given a newer one.
  if (stored.getState() === credential.value) stored.setState(undefined);
  credential.value = undefined;
  signedOut.value = reason;
}

/** Resolves to why it failed, if it did. */
async function exchange(code: string): Promise<string | undefined> {
  try {
    const response = await fetch('pair', { method: 'POST', body: JSON.stringify({ code }) });
    if (response.status === 401) return 'This link has been used, or has expired.';
    const answer = (await response.json()) as { credential?: string; error?: string };
    if (answer.credential) stored.setState(answer.credential);
    return answer.error;
  } catch {
    return 'VS Code did not answer.';
  }
}

/** Takes the code out of the address, if there is one, and signs in with it or with what an earlier one gave. */
export async function signIn(): Promise<void> {
  const marker = `#${PAIRING_PREFIX}`;
  const code = location.hash.startsWith(marker) && location.hash.slice(marker.length);
  if (code) history.replaceState(null, '', location.pathname);
  const problem = code ? await exchange(code) : undefined;
  credential.value = stored.getState();
  signedOut.value = credential.value ? undefined : (problem ?? signedOut.value ?? 'This browser is not signed in.');
}
