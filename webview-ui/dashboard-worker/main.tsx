// The dashboard's service worker. It only opens the session whose notification was pressed.

/** The little of a worker's own types that is needed, as the pages are compiled with a window's. */
interface Worker {
  addEventListener(
    type: 'notificationclick',
    listener: (event: { notification: Notification; waitUntil(work: Promise<unknown>): void }) => void,
  ): void;
  clients: {
    matchAll(options: object): Promise<{ url: string; focus(): Promise<unknown>; postMessage(data: string): void }[]>;
    openWindow(url: string): Promise<unknown>;
  };
}

const worker = globalThis as unknown as Worker;
const dashboard = new URL('..', location.href).href;

async function show(fragment: string): Promise<unknown> {
  const pages = await worker.clients.matchAll({ type: 'window', includeUncontrolled: true });
  const page = pages.find(({ url }) => url.split('#')[0] === dashboard);
  page?.postMessage(fragment);
  return page ? page.focus() : worker.clients.openWindow(dashboard + fragment);
}

worker.addEventListener('notificationclick', (event) => {
  event.notification.close();
  event.waitUntil(show(event.notification.data as string));
});

export {};
