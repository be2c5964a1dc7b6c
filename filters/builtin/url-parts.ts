/** RFC 3986's split, which checks and normalises nothing, unlike `URL`. */
const URL_PARTS = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is;

export function splitUrl(url: string): { scheme: string; netloc: string; path: string; query: string; fragment: string } {
  const [, scheme = '', netloc = '', path = '', query = '', fragment = ''] = URL_PARTS.exec(url.trimStart().replace(/[\t\r\n]/g, ''))!;
  return { scheme: scheme.toLowerCase(), netloc, path, query, fragment };
}
