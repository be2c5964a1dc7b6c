import { unquote } from '../config/unquote.ts';
import { ParseError } from '../errors/errors.ts';
import { escapedCharacter } from '../values/strings.ts';

interface Word {
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

/** The options that `command` and its kin accept in the midst of a command line. */
const COMMAND_OPTIONS = new Set(['creates', 'removes', 'chdir', 'executable', 'warn', 'stdin', 'stdin_add_newline', 'strip_empty_ends']);
const JINJA_CLOSERS: Record<string, string> = { '{{': '}}', '{%': '%}', '{#': '#}' };
const ESCAPE = /\\(?:U([\da-fA-F]{8})|u([\da-fA-F]{4})|x([\da-fA-F]{2})|([\\'"abfnrtv]))/g;

/** Splits at spaces and newlines that lie outside quotes and Jinja's brackets. */
function scan(text: string): Word[] {
  const words: Word[] = [];
  const depths = new Map<string, number>();
  let [start, open, quote] = [0, 0, ''];
  for (let at = 0; at <= text.length; at++) {
    const char = text[at];
    if (char === undefined || ((char === ' ' || char === '\n') && !quote && !open)) {
      if (at > start) words.push({ text: text.slice(start, at), start, end: at });
      start = at + 1;
    } else if ((char === '"' || char === "'") && text[at - 1] !== '\\') {
      if (!quote || quote === char) quote = quote ? '' : char;
    } else if (char === '{' || text[at + 1] === '}') {
      const pair = text.slice(at, at + 2);
      const closer = JINJA_CLOSERS[pair];
      const step = closer ? 1 : depths.get(pair) ? -1 : 0;
      if (!step) continue;
      depths.set(closer ?? pair, (depths.get(closer ?? pair) ?? 0) + step);
      open += step;
      at++;
    }
  }
  if (quote || open) throw new ParseError(`Failed at splitting arguments, either an unbalanced jinja2 block or quotes: ${text}`);
  return words;
}

/** A backslash that stands alone joins its line to the next. */
function joinContinuedLines(text: string): string {
  if (!text.includes('\\')) return text;
  let [joined, from, continued] = ['', 0, false];
  for (const word of [...scan(text), { text: '', start: text.length, end: text.length }]) {
    const gap = text.slice(from, word.start);
    const kept: string = continued ? gap.replace(gap.includes('\n') ? '\n' : ' ', '') : gap;
    continued = word.text === '\\';
    joined += continued ? kept : kept + word.text;
    from = word.end;
  }
  return joined;
}

export function splitArguments(text: string): string[] {
  return scan(joinContinuedLines(text)).map((word) => word.text);
}

function unescape(text: string): string {
  return text.replace(ESCAPE, (_, long?: string, short?: string, byte?: string, letter?: string) =>
    letter === undefined
      ? String.fromCodePoint(Math.min(Number.parseInt((long ?? short ?? byte)!, 16), 0x10ffff))
      : (escapedCharacter(letter) ?? letter),
  );
}

/**
 * Reads Ansible's `key=value key2="other value"` form. What is left goes under `_raw_params`, with its spacing.
 * In a `freeForm` command line only the command's own options are taken out.
 */
export function parseKeyValues(source: string, { freeForm = false } = {}): Map<string, string> {
  const text = joinContinuedLines(source);
  const options = new Map<string, string>();
  const words = scan(text);
  const rest: string[] = [];
  let endsInOption = false;
  words.forEach((word, index) => {
    const decoded = unescape(word.text);
    const equals = decoded.slice(1).search(/(?<!\\)=/) + 1;
    const key = decoded.slice(0, equals);
    endsInOption = equals > 0 && (!freeForm || COMMAND_OPTIONS.has(key));
    if (endsInOption) {
      options.set(key.trim(), unquote(decoded.slice(equals + 1).trim()));
      return;
    }
    const kept = equals === 0 && decoded.includes('=') ? decoded.replaceAll('\\=', '=') : word.text;
    const before = index === 0 ? text.slice(0, word.start) : '';
    const after = text.slice(word.end, words[index + 1]?.start);
    rest.push(before + kept + after);
  });
  if (rest.length > 0) options.set('_raw_params', endsInOption ? rest.join('').replace(/ $/, '') : rest.join(''));
  return options;
}
