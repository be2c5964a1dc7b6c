import { unescape } from 'node:querystring';
import { defineFilter, dict, expectText, TsibleError } from 'tsible/sdk';
import { splitUrl } from '../url-parts.ts';

export const urldecode = defineFilter({
  name: 'urldecode',
  summary: 'Text with its percent escapes and plus signs decoded.',
  exact: true,
  apply: (input) =>
    expectText(input, 'urldecode')
      .replaceAll('+', ' ')
      .replace(/(?:%[\da-f]{2})+/gi, (escapes) => unescape(escapes)),
});

export const urlsplit = defineFilter({
  name: 'urlsplit',
  summary: 'The parts of a URL, or one of them.',
  exact: true,
  options: { query: { type: 'string', default: '', description: 'The part to give, such as hostname.' } },
  apply(input, args) {
    const url = splitUrl(expectText(input, 'urlsplit'));
    if (!url) throw new TsibleError('Invalid IPv6 URL');
    const { scheme, netloc, path, query, fragment } = url;
    const at = netloc.lastIndexOf('@');
    const [, username = null, password = null] = at < 0 ? [] : /^([^:]*)(?::(.*))?$/.exec(netloc.slice(0, at))!;
    const [, bracketed, name, port] = /^(?:\[([^\]]*)\]|([^:]*)):?(.*)$/.exec(netloc.slice(at + 1))!;
    if (port && !(/^\d+$/.test(port) && Number(port) <= 65_535)) {
      throw new TsibleError(`The port '${port}' is not a number from 0 to 65535.`);
    }
    const hostname = (bracketed ?? name)?.replace(/^[^%]*/, (host) => host.toLowerCase()) || null;
    const parts = dict({ fragment, hostname, netloc, password, path, port: port ? BigInt(port) : null, query, scheme, username });
    if (args.query && !parts.has(args.query)) throw new TsibleError(`urlsplit: unknown URL component: ${args.query}`);
    return args.query ? parts.get(args.query)! : parts;
  },
});
