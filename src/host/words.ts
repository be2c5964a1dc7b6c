import { TsibleError } from '../errors/errors.ts';

/** One shell word that stands for `word`, spelt as Python's `shlex.quote` spells it. */
export function quote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;
}

export function joinWords(words: readonly string[]): string {
  return words.map(quote).join(' ');
}

const PIECE = /([ \t\r\n]+)|([^ \t\r\n'"\\]+)|\\(.)|'([^']*)'|(")|./gsy;
const QUOTED_PIECE = /([^"\\]+)|\\(["\\])|(\\.)|"/sy;

/** Python's `shlex.split`. The `shlex` package follows bash instead, which reads `$'...'` and `"\$"` differently. */
export function splitWords(text: string): string[] {
  const [piece, quotedPiece] = [new RegExp(PIECE), new RegExp(QUOTED_PIECE)];
  const words: string[] = [];
  let word: string | undefined;
  for (let match = piece.exec(text); match; match = piece.exec(text)) {
    const [whole, space, bare, escaped, single, opening] = match;
    if (space !== undefined) {
      if (word !== undefined) words.push(word);
      word = undefined;
    } else if (opening !== undefined) {
      word ??= '';
      quotedPiece.lastIndex = piece.lastIndex;
      for (let inner = quotedPiece.exec(text); inner?.[0] !== '"'; inner = quotedPiece.exec(text)) {
        if (!inner) throw new TsibleError('No closing quotation');
        word += inner[1] ?? inner[2] ?? inner[3];
      }
      piece.lastIndex = quotedPiece.lastIndex;
    } else {
      const literal = bare ?? escaped ?? single;
      if (literal === undefined) throw new TsibleError(whole === '\\' ? 'No escaped character' : 'No closing quotation');
      word = (word ?? '') + literal;
    }
  }
  return word === undefined ? words : [...words, word];
}
