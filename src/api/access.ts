import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { Failure } from '../core/notice';
import { quoted, Refusal } from './refusal';
import { newSecret, type TokenFile } from './token';

/** Time to find the phone and point it at the screen. */
export const CODE_MINUTES = 5;
/** Outlasts a long weekend away, and a lost phone does not stay signed in for long. */
const CREDENTIAL_MS = 7 * 24 * 3_600_000;

const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/i;

export const isLoopback = (host: string): boolean => LOOPBACK_HOST.test(host);

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
const same = (a: string, b: string): boolean => timingSafeEqual(digest(a), digest(b));

/** Signed with the token, so it outlives a reload of the window and is void with the token. */
const credentialFor = (token: string, expires: string): string =>
  `${expires}.${createHmac('sha256', token).update(`dashboard until ${expires}`).digest('base64url')}`;

/** The address of the user's tunnel, ending in a slash. Undefined for a blank setting. */
export function parsePublicUrl(setting: unknown): URL | undefined {
  const text = String(setting ?? '').trim();
  if (!text) return undefined;
  const url = URL.parse(text);
  const isPrivate = url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopback(url.host));
  if (!url || !isPrivate || url.username || url.password || url.search || url.hash) {
    throw new Failure('muster.api.publicUrl must be a plain https address, such as https://laptop.example.net.');
  }
  if (!url.pathname.endsWith('/')) url.pathname += '/';
  return url;
}

/** Decides who may come in: from where, and with which secret. */
export class Access {
  /** Each unused code's digest, with the token under which it was given out. */
  private readonly codes = new Map<string, { expires: number; token: string }>();

  constructor(
    private readonly tokens: TokenFile,
    /** Where the server can be reached other than on loopback. */
    private readonly addresses: () => URL[],
    private readonly now = Date.now,
  ) {}

  /** Keeps out other web pages, and names that were pointed at loopback. A forwarded port may have any number. */
  checkSource({ host = '', origin }: IncomingHttpHeaders): void {
    const known = this.addresses();
    const namesHost = ({ protocol, host: allowed }: URL) =>
      [allowed, `${allowed}:${protocol === 'https:' ? 443 : 80}`].includes(host.toLowerCase());
    if (!isLoopback(host) && !known.some(namesHost)) {
      throw new Refusal(403, `Host: ${quoted(host)} is not this server. For a tunnel, set muster.api.publicUrl.`);
    }
    if (origin === undefined || known.some((url) => url.origin === origin)) return;
    if (isLoopback(host) && origin === `http://${host.toLowerCase()}`) return;
    throw new Refusal(403, `Origin: ${quoted(origin)} may not use this server.`);
  }

  async checkBearer({ authorization }: IncomingHttpHeaders): Promise<void> {
    const given = /^Bearer +(\S+)$/i.exec(authorization ?? '')?.[1];
    if (!given) throw new Refusal(401, 'Authorization: Send "Bearer" and the token in ~/.muster/api-token.');
    if (!same(given, await this.tokens.read())) throw new Refusal(401, 'Authorization: That is not the token.');
  }

  async checkCredential(credential: string): Promise<void> {
    const [expires = ''] = credential.split('.');
    if (Number(expires) > this.now() && same(credential, credentialFor(await this.tokens.read(), expires))) return;
    throw new Refusal(401, 'credential: It has expired, or the token has been replaced.');
  }

  /** A code for one link. */
  async newCode(): Promise<string> {
    for (const [key, { expires }] of this.codes) if (expires <= this.now()) this.codes.delete(key);
    const code = newSecret();
    const entry = { expires: this.now() + CODE_MINUTES * 60_000, token: await this.tokens.read() };
    this.codes.set(digest(code).toString('hex'), entry);
    return code;
  }

  /** Voids a code. Gives what it stood for, if it was still unused. */
  withdraw(code: string) {
    const key = digest(code).toString('hex');
    const entry = this.codes.get(key);
    this.codes.delete(key);
    return entry;
  }

  /** Exchanges a code, once, for a credential. */
  async redeem(code: string): Promise<string> {
    const entry = this.withdraw(code);
    if (!entry || entry.expires <= this.now() || entry.token !== (await this.tokens.read())) {
      throw new Refusal(401, 'code: This link has been used, or has expired.');
    }
    return credentialFor(entry.token, String(this.now() + CREDENTIAL_MS));
  }
}
