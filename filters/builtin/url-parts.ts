/** RFC 3986's split, which checks and normalises nothing, unlike `URL`. */
const URL_PARTS = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is;

export type UrlParts = Record<'scheme' | 'netloc' | 'path' | 'query' | 'fragment', string>;

function bracketsFit(netloc: string): boolean {
  if (!/[[\]]/.test(netloc)) return true;
  const [, host = ''] = /^\[([^\]]*)\](?::|$)/.exec(netloc.slice(netloc.lastIndexOf('@') + 1)) ?? [];
  return URL.canParse(`http://[${host.replace(/%.+/, '')}]`) || /^v[\da-f]+\../i.test(host);
}

/** Nothing if the host has square brackets around anything but an IPv6 address. */
export function splitUrl(url: string): UrlParts | undefined {
  const [, scheme = '', netloc = '', path = '', query = '', fragment = ''] = URL_PARTS.exec(url.trimStart().replace(/[\t\r\n]/g, ''))!;
  return bracketsFit(netloc) ? { scheme: scheme.toLowerCase(), netloc, path, query, fragment } : undefined;
}
