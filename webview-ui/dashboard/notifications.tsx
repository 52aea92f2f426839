import { effect, signal } from '@preact/signals';
import { oneLine } from '../../src/core/excerpt';
import { requestSubject } from '../../src/core/requests';
import { titleOf } from '../../src/core/state';
import { IconButton } from '../shared/button';
import { kept } from './kept';
import type { Overview } from './overview';
import { showProblem } from './problem';
import { route, sessionAddress } from './route';

/** About what a notification shows. */
const BODY_CHARS = 160;

const isSupported = 'Notification' in window && 'serviceWorker' in navigator;
const wanted = kept<boolean>(localStorage, 'notifications');
const enabled = signal(isSupported && wanted.getState() === true && Notification.permission === 'granted');

let worker: Promise<ServiceWorkerRegistration> | undefined;

/** Phones show a notification only through a service worker. */
async function startWorker(): Promise<ServiceWorkerRegistration> {
  const registration = await navigator.serviceWorker.register('assets/dashboard-worker.js');
  const starting = registration.installing ?? registration.waiting;
  while (starting && !registration.active && starting.state !== 'redundant') {
    await new Promise((resolve) => starting.addEventListener('statechange', resolve, { once: true }));
  }
  navigator.serviceWorker.onmessage = ({ data }: MessageEvent<string>) => (location.hash = data);
  return registration;
}

/** Raises a notification for each new request that the user is not looking at, and takes it down once it is answered. */
export function notifyOfRequests(overview: Overview): () => void {
  let known: Set<string> | undefined;
  return effect(() => {
    if (!overview.window.value) return;
    const open = overview.sessions.value.flatMap((session) =>
      session.requests.map((request) => ({ session, request, tag: `${session.id} ${request.id}` })),
    );
    const before = known;
    const now = (known = new Set(open.map(({ tag }) => tag)));
    const fresh = open.filter(({ tag }) => before && !before.has(tag));
    if (!enabled.peek() || (fresh.length === 0 && before?.size === now.size)) return;

    const shown = route.peek();
    const isSeen = (id: string) =>
      document.hasFocus() && (shown.page === 'session' ? shown.id === id : shown.page === 'home');
    const update = async (registration: ServiceWorkerRegistration) => {
      for (const { session, request, tag } of fresh.filter(({ session }) => !isSeen(session.id))) {
        const body = `${titleOf(session)}\n${oneLine(requestSubject(request), BODY_CHARS)}`;
        const data = sessionAddress(session.id);
        await registration.showNotification(`${session.providerName} needs you`, { body, tag, data });
      }
      for (const old of await registration.getNotifications()) if (!known?.has(old.tag)) old.close();
    };
    (worker ??= startWorker()).then(update).catch(showProblem);
  });
}

async function toggle(): Promise<void> {
  if (!isSupported) throw new Error('This browser cannot show notifications for a web page.');
  if (!enabled.value && (await Notification.requestPermission()) !== 'granted') {
    throw new Error('The browser blocks notifications from this page. Allow them in its site settings.');
  }
  if (!enabled.value) await (worker = startWorker());
  wanted.setState((enabled.value = !enabled.value));
}

export function NotificationButton() {
  return (
    <IconButton
      icon={enabled.value ? 'bell' : 'bell-slash'}
      label="Notifications"
      aria-pressed={enabled.value}
      onClick={() => toggle().catch(showProblem)}
    />
  );
}
