import { signal } from '@preact/signals';

export type Route = { page: 'home' } | { page: 'new' } | { page: 'session'; id: string };

export const HOME = '#/';
export const NEW_SESSION = '#/new';
export const sessionAddress = (id: string): string => `#/sessions/${id}`;

function current(): Route {
  const id = /^#\/sessions\/([\w-]+)$/.exec(location.hash)?.[1];
  return id ? { page: 'session', id } : { page: location.hash === NEW_SESSION ? 'new' : 'home' };
}

/** In the fragment, so that Back works and the page needs no path of its own. */
export const route = signal(current());
addEventListener('hashchange', () => (route.value = current()));
