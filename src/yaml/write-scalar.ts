/** Plain, single quoted, double quoted, literal block, folded block. */
export type ScalarStyle = '' | "'" | '"' | '|' | '>';

export interface Layout {
  readonly indent: number;
  readonly width: number;
  readonly allowUnicode: boolean;
}

const BREAK = /[\n\x85\u2028\u2029]/;
const ESCAPES = new Map(
  Array.from('\0\x07\b\t\n\v\f\r\x1b"\\\x85\xa0\u2028\u2029', (character, index) => [character, '0abtnvfre"\\N_LP'[index]!] as const),
);
const NEEDS_ESCAPE = /[^\n\x20-\x7e\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/;
const NEEDS_ESCAPE_IN_ASCII = /[^\n\x20-\x7e]/;
const NEVER_PLAIN = /^(?:---|\.\.\.|[ #,[\]{}&*!|>'"%@`]|[-?](?: |$))|:(?: |$)| #| $/;
const NOT_PLAIN_IN_FLOW = /[,?[\]{}:]/;

/** The text being written, and where on its line the next character goes. */
export class Page {
  text = '';
  column = 0;
  /** Whether the line holds only indentation and `- ` marks so far. */
  inMargin = true;
  afterSpace = true;
  /** After a block that keeps its trailing newlines, the end of the document must be marked. */
  openEnded = false;

  put(text: string, columns = text.length): void {
    this.text += text;
    this.column += columns;
    this.inMargin = this.afterSpace = false;
  }

  newline(character = '\n'): void {
    this.text += character;
    this.column = 0;
    this.inMargin = this.afterSpace = true;
  }

  /** Punctuation or a word, set off from what precedes it. */
  word(text: string): void {
    this.put(this.afterSpace ? text : ` ${text}`);
  }

  /** Moves to a column, on a new line unless this one is still blank enough. */
  moveTo(margin: number): void {
    if (!this.inMargin || this.column > margin || (this.column === margin && !this.afterSpace)) this.newline();
    this.put(' '.repeat(margin - this.column));
    this.inMargin = this.afterSpace = true;
  }
}

export function isMultiline(text: string): boolean {
  return BREAK.test(text) || text.includes('\r');
}

function needsEscape(text: string, { allowUnicode }: Layout): boolean {
  return (allowUnicode ? NEEDS_ESCAPE : NEEDS_ESCAPE_IN_ASCII).test(text);
}

/** The wanted style if it can hold the text in this place, or else the next safer one. */
export function chooseStyle(text: string, wanted: ScalarStyle, place: { inFlow: boolean; isKey: boolean }, layout: Layout): ScalarStyle {
  const multiline = isMultiline(text);
  if (needsEscape(text, layout) || / [\n\u2028\u2029]/.test(text) || (place.isKey && multiline)) return '"';
  if (wanted === '|' || wanted === '>') return text === '' || text.endsWith(' ') || place.inFlow || place.isKey ? '"' : wanted;
  if (wanted === '"' || /[\n\u2028\u2029] /.test(text)) return '"';
  const unfit = multiline || NEVER_PLAIN.test(text) || (place.inFlow && NOT_PLAIN_IN_FLOW.test(text));
  return unfit || text === '' ? "'" : wanted;
}

function escape(character: string): string {
  const code = character.codePointAt(0)!;
  const [letter, digits] = code <= 0xff ? ['x', 2] : code <= 0xffff ? ['u', 4] : ['U', 8];
  return `\\${ESCAPES.get(character) ?? letter + code.toString(16).toUpperCase().padStart(digits, '0')}`;
}

function writeDoubleQuoted(page: Page, text: string, margin: number, width: number, layout: Layout): void {
  const characters = Array.from(text);
  page.word('"');
  characters.forEach((character, index) => {
    const foldable = character === ' ' && index > 0 && index < characters.length - 1 && characters[index - 1] !== ' ';
    if (foldable && page.column > width) {
      page.moveTo(margin);
      if (characters[index + 1] === ' ') page.put('\\');
    } else if (character === '"' || character === '\\' || BREAK.test(character) || needsEscape(character, layout)) {
      page.put(escape(character));
    } else page.put(character, 1);
  });
  page.put('"');
}

/** Plain and single-quoted text: a lone space past the width becomes a line break, and a line break is doubled. */
function writeFlowing(page: Page, text: string, margin: number, width: number): void {
  const pieces = text.split(/( +|[\n\u2028\u2029]+)/).filter(Boolean);
  pieces.forEach((piece, index) => {
    if (piece === ' ' && page.column > width && index > 0 && index < pieces.length - 1) page.moveTo(margin);
    else if (BREAK.test(piece)) {
      if (piece.startsWith('\n')) page.newline();
      for (const character of piece) page.newline(character);
      page.moveTo(margin);
    } else page.put(piece, Array.from(piece).length);
  });
}

function writeBlock(page: Page, text: string, style: '|' | '>', margin: number, layout: Layout): void {
  const chomping = !text.endsWith('\n') ? '-' : /(?:^|\n)\n$/.test(text) ? '+' : '';
  page.openEnded = chomping === '+';
  page.word(style + (/^[ \n]/.test(text) ? layout.indent : '') + chomping);
  page.newline();
  const lines = text.split('\n');
  lines.forEach((line, index) => {
    if (line !== '') {
      page.moveTo(margin);
      if (style === '|') page.put(line);
      else writeFlowing(page, line, margin, layout.width);
    }
    if (index === lines.length - 1) return;
    page.newline();
    if (style === '|' || !/^[^ ]/.test(line)) return;
    let next = index + 1;
    while (lines[next] === '') next++;
    if (/^[^ ]/.test(lines[next] ?? '')) page.newline();
  });
}

/** `margin` is the column of any further lines. A key is never folded. */
export function writeScalar(page: Page, text: string, style: ScalarStyle, margin: number, isKey: boolean, layout: Layout): void {
  const width = isKey ? Infinity : layout.width;
  if (style === '|' || style === '>') return writeBlock(page, text, style, margin, layout);
  if (style === '"') return writeDoubleQuoted(page, text, margin, width, layout);
  page.word(style);
  writeFlowing(page, style ? text.replaceAll("'", "''") : text, margin, width);
  page.put(style);
}
