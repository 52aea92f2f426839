// The registry that the user's own npm would use, read without npm.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { defaultUrl } from 'registry-url';
import { variableIn } from '../../system/env';
import { readText } from '../../system/files';
import { expandHome } from '../../system/paths';
import type { Env } from '../provider';

export type NpmConfig = Map<string, string>;

/** The user's .npmrc, then `npm_config_*` variables. A project's .npmrc has no say: it is a repository's. */
export async function readNpmConfig(env: Env): Promise<NpmConfig> {
  const variables = Object.entries(env).flatMap(([name, value]) => {
    const key = /^npm_config_(.+)/i.exec(name)?.[1];
    return key && value ? [[key.startsWith('//') ? key : key.toLowerCase(), value] as const] : [];
  });
  const home = env.HOME ?? env.USERPROFILE ?? homedir();
  const file = expandHome(new Map(variables).get('userconfig') ?? join(home, '.npmrc'), home);
  const expand = (text: string) => text.replace(/\$\{(\w+)\??\}/g, (_, name: string) => variableIn(env, name) ?? '');
  const lines = ((await readText(file)) ?? '').matchAll(
    /^[ \t]*([^#;=\s]+)[ \t]*=[ \t]*(?:"(.*)"|'(.*)'|([^#;\s]*))/gm,
  );
  const settings = [...lines].map(([, key, ...values]) => [expand(key!), expand(values.join(''))] as const);
  return new Map([...settings, ...variables]);
}

/** The credentials for the longest part of `url` that has any. */
function authorization(config: NpmConfig, url: URL): string | undefined {
  if (url.username) return `Basic ${btoa(decodeURIComponent(`${url.username}:${url.password}`))}`;
  for (let place = `//${url.host}${url.pathname}`; place.length > 2; place = place.replace(/([^/]+|\/)$/, '')) {
    const [token, basic, user, password] = ['_authToken', '_auth', 'username', '_password'].map((key) =>
      config.get(`${place}:${key}`),
    );
    if (token) return `Bearer ${token}`;
    if (basic) return `Basic ${basic}`;
    if (user && password) return `Basic ${btoa(`${user}:${atob(password)}`)}`;
  }
  return undefined;
}

export function tarballRequest(config: NpmConfig, name: string, version: string) {
  const registry = config.get(`${name.split('/')[0]}:registry`) || config.get('registry') || defaultUrl;
  const url = URL.parse(`${registry.replace(/\/+$/, '')}/${name}/-/${name.split('/').at(-1)}-${version}.tgz`);
  if (!url) throw new Error('The registry in your npm settings is not a URL.');
  const credentials = authorization(config, url);
  return {
    url: url.href.replace(/\/\/[^/]*@/, '//'),
    headers: credentials ? { authorization: credentials } : undefined,
  };
}
