import { repr } from '../../values/text.ts';

/** Shorter vault strings, such as `true` or a port, would mask half of any output. So would shorter pieces of any secret. */
export const SHORTEST_VAULT_SECRET = 8;
/** A longer text, such as a whole file, is looked for as it is and by its lines. */
const LONGEST_RESPELLED = 8192;

const NEEDS_NO_ESCAPE = /^[ !#%&(-[\]-_a-~]*$/;

/** How JSON, Python, YAML and a shell write the text between their quotes. */
function quoted(text: string): string[] {
  if (text.length > LONGEST_RESPELLED || NEEDS_NO_ESCAPE.test(text)) return [text];
  const json = JSON.stringify(text).slice(1, -1);
  const ascii = json.replace(/[\u007f-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const python = [repr(text).slice(1, -1), repr(`"${text}`).slice(2, -1)];
  const apostrophes = [`'"'"'`, `'\\''`, "''"].map((escape) => text.replaceAll("'", escape));
  return [text, json, ascii, ...python, ...apostrophes, text.replace(/'+/g, `'"$&"'`), text.replace(/["$`\\]/g, '\\$&')];
}

function encoded(text: string): string[] {
  const bytes = Buffer.from(text);
  const inUrl = encodeURIComponent(bytes.toString());
  const strictly = inUrl.replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  return [inUrl, strictly, strictly.replaceAll('%2F', '/'), strictly.replaceAll('%20', '+'), bytes.toString('base64')];
}

const quoteAll = (texts: Iterable<string>): Set<string> => new Set([...texts].flatMap(quoted));

/** The ways in which a secret turns up in output. */
export function spellingsOf(secret: string): Set<string> {
  const text = secret.trim();
  const lines = text.split('\n').map((line) => line.trim());
  // A terminal changes line ends, and splitting a command line takes quotes and spaces.
  const changed =
    text.length > LONGEST_RESPELLED
      ? [Buffer.from(secret).toString('base64')]
      : [text.replace(/\r?\n/g, '\r\n'), text.replace(/["'\\]/g, ''), text.replace(/\s+/g, ' '), ...encoded(secret)];
  // Twice, since JSON goes into commands and commands go into JSON.
  return quoteAll(quoteAll(new Set([text, ...[...lines, ...changed].filter((piece) => piece.length >= SHORTEST_VAULT_SECRET)])));
}
