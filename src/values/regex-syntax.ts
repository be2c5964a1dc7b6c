import { TsibleError } from '../errors/errors.ts';
import { escapedCharacter, SPACES } from './strings.ts';

/** A Python pattern as JavaScript source, for the `u` flag. */
export interface Translation {
  readonly source: string;
  readonly ignoreCase: boolean;
  /** JavaScript's number for each of Python's groups. They differ after an atomic group. */
  readonly slots: readonly number[];
  readonly names: ReadonlyMap<string, number>;
}

const QUANTIFIER = /(?:[*+?]|\{(?=[\d,])(\d*)(,\d*)?\})([?+]?)/y;
const FLAGS = /\?([aimsux]*)(?:-([imsx]+))?([:)])/y;
const NUMERIC_ESCAPE = /x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|0[0-7]{0,2}|[0-3][0-7]{2}/y;
const SCOPED_CASE = /\(\?[a-z]*-?[a-z]*i[a-z-]*:/;

const MAY_SKIP_GROUP = /\||\)\s*[?*{]/;

/** In JavaScript a reference to a group that took no part matches everywhere, which one to a group with text in it cannot. */
const tookPart = (group: number) => `[^]*?(?!\\k<g${group}>)`;

function literal(character: string): string {
  return /\w/.test(character) ? character : `\\u{${character.codePointAt(0)!.toString(16)}}`;
}

/** The other case of every letter from `low` to `high`, for the inside of a class. */
function otherCases(low: string, high: string): string {
  let found = '';
  for (let code = low.codePointAt(0)!; code <= Math.min(high.codePointAt(0)!, 0x24ff); code++) {
    const letter = String.fromCodePoint(code);
    for (const other of [letter.toLowerCase(), letter.toUpperCase()]) if (other !== letter && other.length === 1) found += literal(other);
  }
  return found;
}

class Translator {
  private readonly pattern: string;
  private readonly asciiText: boolean;
  /** JavaScript can ignore case only in a whole pattern, so a part that does is spelled in both cases. */
  private readonly spellsCases: boolean;
  private flags: string;
  private index = 0;
  /** Groups are named while translating and numbered afterwards, because a possessive quantifier adds one to its left. */
  private groupCount = 0;
  private atomicCount = 0;
  private readonly names = new Map<string, number>();
  /** How many characters the part just read matches; NaN if that varies, which Python forbids in a look-behind. */
  private width = 0;
  /** Of the groups that are closed. */
  private readonly groupWidths = new Map<number, number>();

  constructor(pattern: string, flags: string, asciiText: boolean) {
    this.pattern = pattern;
    this.flags = flags;
    this.asciiText = asciiText;
    this.spellsCases = SCOPED_CASE.test(pattern);
  }

  translate(): Translation {
    const named = this.branches().join('|');
    if (this.index < this.pattern.length) this.fail('unbalanced parenthesis');
    const order = Array.from(named.matchAll(/\(\?<(\w+)>/g), (match) => match[1]);
    const slot = (name: string) => order.indexOf(name) + 1;
    return {
      source: named.replace(/\(\?<\w+>/g, '(').replace(/\\k<(\w+)>/g, (_, name: string) => `(?:\\${slot(name)})`),
      ignoreCase: this.flags.includes('i') && !this.spellsCases,
      slots: Array.from({ length: this.groupCount + 1 }, (_, group) => slot(`g${group}`)),
      names: this.names,
    };
  }

  private fail(problem: string): never {
    throw new TsibleError(`Invalid regular expression '${this.pattern}': ${problem} at position ${this.index}`);
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.index;
    const match = pattern.exec(this.pattern);
    if (match) this.index = pattern.lastIndex;
    return match;
  }

  private next(missing: string): string {
    return this.take(/[^]/uy)?.[0] ?? this.fail(missing);
  }

  private skipComments(): void {
    this.take(this.flags.includes('x') ? /(?:[ \t-\r]|#[^\n]*|\(\?#[^)]*\))*/y : /(?:\(\?#[^)]*\))*/y);
  }

  private branches(): string[] {
    const [sources, widths] = [[''], [0]];
    for (this.skipComments(); this.index < this.pattern.length && this.pattern[this.index] !== ')'; this.skipComments()) {
      const isNew = this.take(/\|/y);
      sources.push(isNew ? '' : sources.pop()! + this.repeated());
      widths.push(isNew ? 0 : widths.pop()! + this.width);
    }
    this.width = widths.every((width) => width === widths[0]) ? widths[0]! : NaN;
    return sources;
  }

  private repeated(): string {
    const start = this.index;
    const atom = this.atom();
    const isAnchor = /^(?:[$^]|\\[AZzbB])$/.test(this.pattern.slice(start, this.index));
    this.skipComments();
    const match = this.take(QUANTIFIER);
    if (!match) return atom;
    if (atom === '' || isAnchor) this.fail('nothing to repeat');
    const [whole, least, most = '', mode] = match;
    if (most.length > 1 && Number(least) > Number(most.slice(1))) this.fail('min repeat greater than max repeat');
    if (this.width !== 0) this.width *= least && (most === '' || most === `,${least}`) ? Number(least) : NaN;
    const source = `(?:${atom})${least === undefined ? whole.charAt(0) : `{${least || 0}${most}}`}`;
    return mode === '+' ? this.atomic(source) : source + mode;
  }

  private atomic(source: string): string {
    const name = `a${this.atomicCount++}`;
    return `(?:(?=(?<${name}>${source}))\\k<${name}>)`;
  }

  private atom(): string {
    if (this.take(QUANTIFIER)) this.fail('nothing to repeat');
    const character = this.next('unexpected end');
    this.width = '^$'.includes(character) ? 0 : 1;
    switch (character) {
      case '(':
        return this.group();
      case '[':
        return this.characterClass();
      case '\\':
        return this.escape();
      case '.':
        return this.flags.includes('s') ? '[^]' : '[^\\n]';
      case '^':
        return this.flags.includes('m') ? '(?<=^|\\n)' : '^';
      case '$':
        return this.flags.includes('m') ? '(?=\\n|$)' : '(?=\\n?$)';
      default:
        return this.single(character);
    }
  }

  private range(low: string, high: string): string {
    const others = this.spellsCases && this.flags.includes('i') ? otherCases(low, high) : '';
    return (low === high ? literal(low) : `${literal(low)}-${literal(high)}`) + others;
  }

  private single(character: string): string {
    return this.spellsCases ? `[${this.range(character, character)}]` : literal(character);
  }

  private body(): string {
    const source = this.branches().join('|');
    if (!this.take(/\)/y)) this.fail('missing ), unterminated subpattern');
    return source;
  }

  private group(): string {
    const start = this.index - 1;
    const opening = this.take(/\?(?:[:=!>]|<[=!])/y)?.[0];
    if (opening) return opening === '?>' ? this.atomic(this.body()) : opening === '?:' ? `(?:${this.body()})` : this.lookAround(opening);
    const reference = this.take(/\?P=([^)]*)\)/y)?.[1];
    if (reference !== undefined) return this.reference(this.numberOf(reference));
    const condition = this.take(/\?\(([^)]*)\)/y)?.[1];
    if (condition !== undefined) return this.conditional(condition);
    const flags = this.take(FLAGS);
    if (flags) return this.flagged(flags, start);
    const name = this.take(/\?P<([\p{L}_][\p{L}\p{N}_]*)>/uy)?.[1];
    if (name === undefined && this.take(/\?/y)) this.fail('unknown extension');
    const number = ++this.groupCount;
    if (name !== undefined && this.names.has(name)) this.fail(`redefinition of group name '${name}'`);
    if (name !== undefined) this.names.set(name, number);
    const source = this.body();
    this.groupWidths.set(number, this.width);
    return `(?<g${number}>${source})`;
  }

  private lookAround(opening: string): string {
    const source = this.body();
    if (opening.startsWith('?<') && Number.isNaN(this.width)) this.fail('look-behind requires fixed-width pattern');
    this.width = 0;
    return `(${opening}${source})`;
  }

  private widthOf(group: number): number {
    return (
      this.groupWidths.get(group) ??
      this.fail(group > this.groupCount ? `invalid group reference ${group}` : 'cannot refer to an open group')
    );
  }

  private reference(group: number): string {
    this.width = this.widthOf(group);
    return `\\k<g${group}>${this.width > 0 && MAY_SKIP_GROUP.test(this.pattern) ? `(?=${tookPart(group)})` : ''}`;
  }

  private conditional(name: string): string {
    const group = /^\d+$/.test(name) ? Number(name) : this.numberOf(name);
    if (!(this.widthOf(group) > 0)) this.fail('a condition on a group whose length varies is not supported');
    const [yes, no = '', extra] = this.branches();
    if (extra !== undefined || !this.take(/\)/y)) this.fail('a conditional group has two branches at most, and then a )');
    this.width = NaN;
    return `(?:(?=${tookPart(group)})${yes}|(?!${tookPart(group)})${no})`;
  }

  private numberOf(name: string): number {
    return this.names.get(name) ?? this.fail(`unknown group name '${name}'`);
  }

  private flagged([, added = '', removed = '', end]: RegExpExecArray, start: number): string {
    if ((removed && end === ')') || Array.from(removed).some((flag) => added.includes(flag))) this.fail('bad inline flags');
    const outer = this.flags;
    this.width = 0;
    this.flags = Array.from(outer + added)
      .filter((flag) => !removed.includes(flag))
      .join('');
    if (end === ')') {
      if (!/^(?:\s|\(\?\w+\))*$/.test(this.pattern.slice(0, start))) this.fail('global flags not at the start of the expression');
      return '';
    }
    const source = `(?:${this.body()})`;
    this.flags = outer;
    return source;
  }

  /** The members of `\d`, `\s` or `\w`. Unicode's tables are slow to compile, so ASCII text does without them. */
  private category(letter: string): string {
    const ascii = this.flags.includes('a');
    if (letter === 's') return ascii ? ' \\t-\\r' : SPACES;
    if (ascii || this.asciiText) return `\\${letter}`;
    return letter === 'd' ? '\\p{Nd}' : '\\p{L}\\p{N}_';
  }

  private escapedCategory(): string | undefined {
    const letter = this.take(/[dsw]/iy)?.[0];
    return letter && `[${/[DSW]/.test(letter) ? '^' : ''}${this.category(letter.toLowerCase())}]`;
  }

  private escapedLiteral(inClass: boolean): string {
    const digits = (this.take(NUMERIC_ESCAPE) ?? (inClass ? this.take(/[0-7]{1,2}/y) : null))?.[0];
    if (digits) return String.fromCodePoint(/^\d/.test(digits) ? Number.parseInt(digits, 8) : Number.parseInt(digits.slice(1), 16));
    const character = this.next('bad escape (end of pattern)');
    return escapedCharacter(character) ?? (/[a-z\d]/i.test(character) ? this.fail(`bad escape \\${character}`) : character);
  }

  private escape(): string {
    const anchor = this.take(/[AZzbB]/y)?.[0];
    if (anchor) this.width = 0;
    if (anchor === 'b' || anchor === 'B') {
      const word = `[${this.category('w')}]`;
      const boundary = `(?<=${word})(?!${word})|(?<!${word})(?=${word})`;
      return word === '[\\w]' ? `\\${anchor}` : `(?${anchor === 'b' ? ':' : '!'}${boundary})`;
    }
    if (anchor) return anchor === 'A' ? '^' : '$';
    const group = this.take(/(?![0-7]{3})[1-9]\d?/y)?.[0];
    if (group) return this.reference(Number(group));
    return this.escapedCategory() ?? this.single(this.escapedLiteral(false));
  }

  private classCharacter(): string {
    const character = this.next('unterminated character set');
    return character === '\\' ? this.escapedLiteral(true) : character;
  }

  private characterClass(): string {
    const negated = this.take(/\^/y) !== null;
    let members = '';
    const complements: string[] = [];
    do {
      const category = this.take(/\\(?=[dsw])/iy) && this.escapedCategory();
      if (category) {
        if (this.take(/-(?!\])/y)) this.fail('bad character range');
        if (category.startsWith('[^')) complements.push(category);
        else members += category.slice(1, -1);
        continue;
      }
      const low = this.classCharacter();
      const high = this.take(/-(?!\])/y) ? this.classCharacter() : low;
      if (high.codePointAt(0)! < low.codePointAt(0)!) this.fail(`bad character range ${low}-${high}`);
      members += this.range(low, high);
    } while (!this.take(/\]/y));
    if (complements.length === 0) return `[${negated ? '^' : ''}${members}]`;
    return `(?:(?${negated ? '!' : '='}[${members}]|${complements.join('|')})[^])`;
  }
}

/** `flags` holds Python's letters. `asciiText` promises that only ASCII will be searched. */
export function translateRegex(pattern: string, flags: string, asciiText: boolean): Translation {
  return new Translator(pattern, flags, asciiText).translate();
}
