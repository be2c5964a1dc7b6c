import { repr } from '../../values/text.ts';

/** Shorter vault strings, such as `true` or a port, would mask half of any output. So would shorter pieces of any secret. */
export const SHORTEST_VAULT_SECRET = 8;

const NEEDS_NO_ESCAPE = /^[ !#%&(-[\]-_a-~]*$/;

const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
const inAscii = (text: string): string => text.replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** How JSON, Python, YAML and a shell write the text between their quotes. */
function quoted(text: string): string[] {
  if (NEEDS_NO_ESCAPE.test(text)) return [text];
  const json = inJson(text);
  const apostrophes = [`'"'"'`, `'\\''`, "''", "\\'"].map((escape) => text.replaceAll("'", escape));
  return [text, json, inAscii(json), repr(text).slice(1, -1), text.replace(/["$`\\]/g, '\\$&'), ...apostrophes];
}

const requoted = (text: string): string[] => [text, inJson(text), inAscii(inJson(text)), repr(`"${text}`).slice(2, -1)];

function encoded(text: string): string[] {
  const bytes = Buffer.from(text);
  const inUrl = encodeURIComponent(bytes.toString());
  const strictly = inUrl.replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  return [inUrl, strictly, strictly.replaceAll('%2F', '/'), strictly.replaceAll('%20', '+'), bytes.toString('base64')];
}

/** The ways in which a secret turns up in output. */
export function spellingsOf(secret: string): Set<string> {
  const text = secret.trim();
  // A diff shows it line by line, a terminal changes its line ends, and splitting a command line takes its quotes.
  const pieces = [...text.split(/\r?\n/).map((line) => line.trim()), text.replace(/\r?\n/g, '\r\n'), text.replace(/["'\\]/g, '')];
  const derived = [...pieces, text.replace(/\s+/g, ' '), ...encoded(secret)].filter((piece) => piece.length >= SHORTEST_VAULT_SECRET);
  const once = new Set([...new Set([text, ...derived])].flatMap(quoted));
  // A quoted command often ends up in JSON or in a Python list.
  return new Set([...once].flatMap((spelling) => (NEEDS_NO_ESCAPE.test(spelling) ? [spelling] : requoted(spelling))));
}
