import {
  defineFilter,
  escapeHtml,
  formatJson,
  isDict,
  isIterable,
  iterate,
  markedEntries,
  str,
  toIndex,
  TsibleError,
  typeName,
  Undefined,
  type Value,
  wrongType,
} from 'tsible/sdk';

export const escapes = [
  defineFilter({ name: 'escape', aliases: ['e'], summary: 'Escape text for HTML.', exact: true, apply: escapeHtml }),
  defineFilter({ name: 'forceescape', summary: 'Escape for HTML, even if that was done already.', exact: true, apply: escapeHtml }),
];

export const xmlattr = defineFilter({
  name: 'xmlattr',
  summary: 'Write a dict as the attributes of an XML element.',
  exact: true,
  strict: true,
  options: { autospace: { type: 'boolean', default: true, description: 'Start with a space.' } },
  apply(input, { autospace }) {
    if (!isDict(input)) return wrongType(`'${typeName(input)}' object has no attribute 'items'`);
    const written = markedEntries(input)
      .filter(([, value]) => value !== null && !(value instanceof Undefined))
      .map(([key, value]) => {
        if (/[ \t-\r/>=]/.test(str(key))) throw new TsibleError(`Invalid character in attribute name: '${str(key)}'`);
        return ` ${escapeHtml(key)}="${escapeHtml(value)}"`;
      });
    return written.join('').slice(autospace ? 0 : 1);
  },
});

export const tojson = defineFilter({
  name: 'tojson',
  summary: 'Write JSON with sorted keys that is safe inside HTML.',
  exact: true,
  options: { indent: { description: 'Spaces, or text, for each level.' } },
  apply(input, { indent = null }) {
    const json = formatJson(input, {
      indent: typeof indent === 'string' ? indent : indent === null ? undefined : toIndex(indent),
      sortKeys: 'by-value',
    });
    return json.replace(/[<>&']/g, (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`);
  },
});

function percentEncode(value: Value, inQuery: boolean): string {
  const bytes = Buffer.from(value instanceof Uint8Array ? value : Buffer.from(str(value))).toString('latin1');
  return bytes.replace(inQuery ? /[^\w.~-]/g : /[^\w.~/-]/g, (byte) =>
    inQuery && byte === ' ' ? '+' : `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`,
  );
}

export const urlencode = defineFilter({
  name: 'urlencode',
  summary: "Quote text for a URL's path, or write a dict or pairs as its query.",
  exact: true,
  apply(input) {
    if (typeof input === 'string' || !isIterable(input)) return percentEncode(input, false);
    const pairs = isDict(input) ? [...input] : iterate(input).map(iterate);
    if (pairs.some((pair) => pair.length !== 2)) throw new TsibleError('urlencode() needs text, a dict or a list of pairs');
    return pairs.map((pair) => pair.map((part) => percentEncode(part, true)).join('=')).join('&');
  },
});
