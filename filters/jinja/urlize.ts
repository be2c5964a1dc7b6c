import { isIPv6 } from 'node:net';
import { defineFilter, escapeHtml, splitText, TsibleError } from 'tsible/sdk';

const ADDRESS = /^(https?:\/\/|www\.)?(\[[^\]]*\]|[^/?#:]+)(?::\d{1,5})?(?:[/?#].*)?$/i;
const EMAIL = /^\S+@\w[\w.-]*\.\w+$/;
const BRACKETS = [
  ['(', ')'],
  ['&lt;', '&gt;'],
] as const;

function isWebAddress(word: string): boolean {
  const [, prefix = '', host = ''] = ADDRESS.exec(word) ?? [];
  if (prefix === '') return /^(?:[\w%-]{2,63}\.)+(?:com|net|int|edu|gov|org|info|mil)$/i.test(host);
  if (/^(?:[\p{L}\p{N}_%-]+\.)*(?:[a-z]{2,63}|xn--[\w%]{2,59})$/iu.test(host)) return true;
  return prefix.endsWith('/') && (/^\d{1,3}(?:\.\d{1,3}){3}$/.test(host) || isIPv6(host.slice(1, -1)));
}

/** Parts a word from the punctuation around it. A closing bracket stays if the word opened it. */
function unwrap(word: string): [string, string, string] {
  const [before = ''] = /^(?:\(|&lt;)+/.exec(word) ?? [];
  let end = word.length;
  for (let size = 1; size > 0 && end > before.length; end -= size) {
    size = word.endsWith('&gt;', end) ? 4 : Number('),.'.includes(word[end - 1]!));
  }
  for (const [open, close] of BRACKETS) {
    const core = word.slice(before.length, end);
    for (let owed = core.split(open).length - core.split(close).length; owed > 0 && word.includes(close, end); owed--) {
      end = word.indexOf(close, end) + close.length;
    }
  }
  return [before, word.slice(before.length, end), word.slice(end)];
}

export const urlize = defineFilter({
  name: 'urlize',
  summary: 'Turn the web and mail addresses in text into HTML links.',
  exact: true,
  strict: true,
  options: {
    trim_url_limit: { type: 'integer', description: 'The most characters of an address to show.' },
    nofollow: { type: 'boolean', default: false, description: 'Add `nofollow` to `rel`.' },
    target: { type: 'string', description: 'The `target` attribute.' },
    rel: { type: 'string', description: 'More words for the `rel` attribute.' },
    extra_schemes: { type: 'array', items: { type: 'string' }, description: 'Other prefixes to link, such as `ftp://`.' },
  },
  apply(input, { trim_url_limit: limit = Infinity, nofollow, target, rel = '', extra_schemes: schemes = [] }) {
    const invalid = schemes.find((scheme) => !/^[\w.+-]{2,}:\/{0,2}$/.test(scheme));
    if (invalid !== undefined) throw new TsibleError(`'${invalid}' is not a valid URI scheme prefix.`);
    const relations = [...new Set([...splitText(rel), 'noopener', ...(nofollow ? ['nofollow'] : [])])].sort().join(' ');
    const attributes = ` rel="${escapeHtml(relations)}"${target ? ` target="${escapeHtml(target)}"` : ''}`;
    const link = (word: string): string => {
      const shown = word.length > limit ? `${word.slice(0, limit)}...` : word;
      if (isWebAddress(word)) return `<a href="${/^https?:\/\//.test(word) ? '' : 'https://'}${word}"${attributes}>${shown}</a>`;
      const mailbox = word.replace(/^mailto:/, '');
      if (EMAIL.test(mailbox) && (mailbox !== word || !/^www\.|^@|:/.test(word))) return `<a href="mailto:${mailbox}">${mailbox}</a>`;
      return schemes.some((scheme) => word !== scheme && word.startsWith(scheme)) ? `<a href="${word}"${attributes}>${word}</a>` : word;
    };
    return escapeHtml(input).replace(/\S+/g, (word) => {
      const [before, core, after] = unwrap(word);
      return before + link(core) + after;
    });
  },
});
