import { TsibleError } from '../errors/errors.ts';
import { memoize } from './memoize.ts';
import { type Translation, translateRegex } from './regex-syntax.ts';
import { characterCount, escapedCharacter } from './strings.ts';
import { tuple, type Value } from './value.ts';

export interface RegexFlags {
  readonly ignoreCase?: boolean;
  readonly multiline?: boolean;
  readonly dotAll?: boolean;
}

function groupNumber({ names, slots }: Translation, group: number | string): number {
  const number = typeof group === 'number' ? group : names.get(group);
  if (number === undefined) throw new TsibleError(`unknown group name '${group}'`);
  if (slots[number] === undefined) throw new TsibleError(`invalid group reference ${number}`);
  return number;
}

/** A replacement as text and group numbers. */
function parseReplacement(template: string, translation: Translation): (string | number)[] {
  return template.split(/(\\(?:g<[^>]*>|0[0-7]{0,2}|[0-3][0-7]{2}|\d\d?|[^]|$))/).map((part, index) => {
    if (index % 2 === 0) return part;
    const body = part.slice(1);
    if (/^0|^\d{3}/.test(body)) return String.fromCharCode(Number.parseInt(body, 8));
    const group = /^g<([^]*)>$/.exec(body)?.[1] ?? /^\d+/.exec(body)?.[0];
    if (group !== undefined) return groupNumber(translation, /^\d+$/.test(group) ? Number(group) : group);
    const character = escapedCharacter(body);
    if (character === undefined && /^[a-z]?$/i.test(body)) throw new TsibleError(`bad escape ${part} in the replacement '${template}'`);
    return character ?? part;
  });
}

/** `start` and `end` index the JavaScript string. A group that took no part is `null`. */
export class PythonMatch {
  readonly start: number;
  readonly end: number;
  private readonly found: RegExpExecArray;
  private readonly translation: Translation;

  constructor(found: RegExpExecArray, translation: Translation, start = found.index) {
    this.found = found;
    this.translation = translation;
    this.start = start;
    this.end = start + found[0].length;
  }

  group(group?: 0): string;
  group(group: number | string): string | null;
  group(group: number | string = 0): string | null {
    return this.found[this.translation.slots[groupNumber(this.translation, group)]!] ?? null;
  }

  groups(): (string | null)[] {
    return this.translation.slots.slice(1).map((slot) => this.found[slot] ?? null);
  }

  groupdict(): Map<string, string | null> {
    return new Map(Array.from(this.translation.names.keys(), (name) => [name, this.group(name)]));
  }

  expand(template: string | readonly (string | number)[]): string {
    const parts = typeof template === 'string' ? parseReplacement(template, this.translation) : template;
    return parts.map((part) => (typeof part === 'string' ? part : (this.group(part) ?? ''))).join('');
  }
}

const NOT_ASCII = /[\u0080-\uffff]/;
/** How much text a look-behind is shown when a match is retried. */
const LOOK_BEHIND = 64;

export class PythonRegex {
  readonly pattern: string;
  private readonly flags: string;
  private readonly translation: Translation;
  private readonly compiled = new Map<string, RegExp>();

  constructor(pattern: string, flags: string) {
    this.pattern = pattern;
    this.flags = flags;
    this.translation = translateRegex(pattern, flags, true);
  }

  get groupCount(): number {
    return this.translation.slots.length - 1;
  }

  private run(text: string, from: number, ascii: boolean, mode: 'g' | 'y', suffix = ''): RegExpExecArray | null {
    const key = `${ascii ? 'a' : 'u'}${mode}${suffix}`;
    let regex = this.compiled.get(key);
    if (!regex) {
      const { source, ignoreCase } = ascii ? this.translation : translateRegex(this.pattern, this.flags, false);
      regex = new RegExp(`(?:${source})${suffix}`, `u${mode}${ignoreCase ? 'i' : ''}`);
      this.compiled.set(key, regex);
    }
    for (regex.lastIndex = from; ;) {
      const found = regex.exec(text);
      // V8 can find an empty match between the halves of a surrogate pair.
      if (!found || ascii || (text.codePointAt(found.index - 1) ?? 0) <= 0xffff) return found;
      regex.lastIndex = found.index + 1;
    }
  }

  private first(text: string, mode: 'g' | 'y', suffix?: string): PythonMatch | undefined {
    const found = this.run(text, 0, !NOT_ASCII.test(text), mode, suffix);
    return found ? new PythonMatch(found, this.translation) : undefined;
  }

  search(text: string): PythonMatch | undefined {
    return this.first(text, 'g');
  }

  match(text: string): PythonMatch | undefined {
    return this.first(text, 'y');
  }

  fullmatch(text: string): PythonMatch | undefined {
    return this.first(text, 'y', '$');
  }

  /** After an empty match Python tries for a longer one at the same place, where JavaScript moves on. */
  private longerMatch(text: string, at: number, ascii: boolean): PythonMatch | undefined {
    if (!/[|?]/.test(this.pattern)) return undefined;
    const from = Math.max(0, at - (this.pattern.includes('(?<') ? LOOK_BEHIND : 2));
    const found = this.run(text.slice(from), at - from, ascii, 'y', `(?<!^[^]{${characterCount(text.slice(from, at))}})`);
    return found?.[0] ? new PythonMatch(found, this.translation, at) : undefined;
  }

  private *matches(text: string, limit: number): Generator<PythonMatch> {
    const ascii = !NOT_ASCII.test(text);
    for (let [at, left] = [0, limit]; at <= text.length && left-- > 0;) {
      const found = this.run(text, at, ascii, 'g');
      if (!found) break;
      const match = new PythonMatch(found, this.translation);
      yield match;
      at = match.end;
      if (match.end > match.start) continue;
      const longer = left > 0 ? this.longerMatch(text, at, ascii) : undefined;
      if (longer) yield longer;
      left -= Number(longer !== undefined);
      at = longer?.end ?? at + ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1);
    }
  }

  finditer(text: string, limit = Infinity): PythonMatch[] {
    return [...this.matches(text, limit)];
  }

  /** Whole matches, or the one group, or a tuple of groups. */
  findall(text: string): Value[] {
    return this.finditer(text).map((match) => {
      const groups = match.groups().map((group) => group ?? '');
      return groups.length > 1 ? tuple(groups) : (groups[0] ?? match.group());
    });
  }

  split(text: string, limit = 0): (string | null)[] {
    const parts: (string | null)[] = [];
    let at = 0;
    for (const match of this.finditer(text, limit || Infinity)) {
      parts.push(text.slice(at, match.start), ...match.groups());
      at = match.end;
    }
    return [...parts, text.slice(at)];
  }

  /** The new text, and how many replacements were made. */
  subn(replacement: string | ((match: PythonMatch) => string), text: string, count = 0): [string, number] {
    const template = typeof replacement === 'string' ? parseReplacement(replacement, this.translation) : replacement;
    const pieces: string[] = [];
    let [result, at, made] = ['', 0, 0];
    for (const match of this.matches(text, count || Infinity)) {
      pieces.push(text.slice(at, match.start), typeof template === 'function' ? template(match) : match.expand(template));
      at = match.end;
      // Millions of small live strings would keep the garbage collector busy.
      if (++made % 2000 === 0) result += pieces.splice(0).join('');
    }
    return [result + pieces.join('') + text.slice(at), made];
  }
}

const compiledByKey = memoize((key) => new PythonRegex(key.slice(3), key.slice(0, 3)));

/** Python's `re.compile`. A bad pattern is a `TsibleError`. */
export function compileRegex(pattern: string, { ignoreCase, multiline, dotAll }: RegexFlags = {}): PythonRegex {
  return compiledByKey(`${ignoreCase ? 'i' : ' '}${multiline ? 'm' : ' '}${dotAll ? 's' : ' '}${pattern}`);
}

/** Python's `re.escape`. */
export function escapeRegex(text: string): string {
  return text.replace(/[()[\]{}?*+\-|^$\\.&~# \t-\r]/g, '\\$&');
}

function globClass(body: string): string {
  const negated = body.startsWith('!');
  const members = body.slice(Number(negated)).replace(/([^])-([^])|[^]/gu, (whole, low?: string, high?: string) => {
    if (low === undefined || high === undefined) return escapeRegex(whole);
    return low > high ? '' : `${escapeRegex(low)}-${escapeRegex(high)}`;
  });
  return members === '' ? (negated ? '.' : '(?!)') : `[${negated ? '^' : ''}${members}]`;
}

const compileGlob = memoize((pattern) => {
  const parts = pattern.match(/\*+|\[(?:![^][^\]]*|[^!][^\]]*)\]|[^]/gu) ?? [];
  const lastStar = parts.findLastIndex((part) => part.startsWith('*'));
  let open = false;
  // Each star but the last takes the first place where the next part fits, so that many stars cannot backtrack for ever.
  const source = parts.map((part, index) => {
    if (!part.startsWith('*')) return part === '?' ? '.' : part.length > 2 ? globClass(part.slice(1, -1)) : escapeRegex(part);
    const closing = open ? ')' : '';
    open = index < lastStar;
    return closing + (open ? '(?>.*?' : '.*');
  });
  return new PythonRegex(source.join(''), 's');
});

/** Python's `fnmatch.fnmatchcase`: `*` crosses slashes and matches leading dots. */
export function fnmatch(name: string, pattern: string): boolean {
  return compileGlob(pattern).fullmatch(name) !== undefined;
}
