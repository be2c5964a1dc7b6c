import { headerParameter } from './exchange.ts';

interface Cookie {
  readonly name: string;
  readonly value: string;
  readonly domain: string;
  readonly path: string;
  readonly subdomains: boolean;
  readonly secure: boolean;
}

function covers({ domain, subdomains }: Cookie, hostname: string): boolean {
  return hostname === domain || (subdomains && hostname.endsWith(`.${domain}`));
}

/** The cookies of one request and its redirects. */
export class CookieJar {
  private readonly cookies = new Map<string, Cookie>();

  take(url: URL, lines: readonly string[]): void {
    for (const line of lines) {
      const [, name = '', value = '', rest = ''] = /^([^=;]*)=?([^;]*)(.*)$/s.exec(line) ?? [];
      const domain = headerParameter(rest, 'domain')?.replace(/^\./, '').toLowerCase();
      const path = headerParameter(rest, 'path') || url.pathname.replace(/\/[^/]*$/, '') || '/';
      const secure = /;\s*secure\s*(;|$)/i.test(rest);
      const cookie = { name: name.trim(), value: value.trim(), domain: domain || url.hostname, path, subdomains: Boolean(domain), secure };
      const age = headerParameter(rest, 'max-age');
      const expired = age === undefined ? Date.parse(/;\s*expires=([^;]*)/i.exec(rest)?.[1] ?? '') <= Date.now() : Number(age) <= 0;
      const key = [cookie.domain, path, cookie.name].join('\0');
      if (expired) this.cookies.delete(key);
      else if (cookie.name && covers(cookie, url.hostname)) this.cookies.set(key, cookie);
    }
  }

  /** All of them, or those that a request to `url` carries. */
  pairs(url?: URL): [name: string, value: string][] {
    const goesTo = (cookie: Cookie, { hostname, pathname, protocol }: URL) =>
      covers(cookie, hostname) && `${pathname}/`.startsWith(cookie.path.replace(/\/?$/, '/')) && (!cookie.secure || protocol === 'https:');
    return [...this.cookies.values()].filter((cookie) => !url || goesTo(cookie, url)).map(({ name, value }) => [name, value]);
  }

  text(url?: URL): string {
    return this.pairs(url)
      .map((pair) => pair.join('='))
      .join('; ');
  }
}
