import {
  characterCount,
  defineFilter,
  expectNumber,
  splitLines,
  strip,
  toIndex,
  TsibleError,
  typeName,
  type Value,
  wrongType,
} from 'tsible/sdk';

interface Wrapping {
  /** A float does, until a word has to be cut. */
  readonly width: Value;
  readonly break_long_words: boolean;
  readonly break_on_hyphens: boolean;
}

const GAP = /([ \t-\r]+)/;
const LETTER = '[\\p{L}_]';
const WORD = '[\\p{L}\\p{N}_]';
const WORD_END = `[\\p{L}\\p{N}_!"'&.,?]`;
/** After a hyphen between letters, and on both sides of a dash between words. */
const BREAKS = new RegExp(
  `(?<=${LETTER}-?${LETTER}-)(?=${LETTER}-?${LETTER})|(?<=${WORD_END})(?=--+${WORD})|(?<=${WORD_END}--+)(?=${WORD})`,
  'u',
);

/** How many characters of a word that fits on no line go on this one. */
function longWordCut(word: string[], room: number, { break_on_hyphens }: Wrapping): number {
  const hyphen = break_on_hyphens ? word.slice(0, room).lastIndexOf('-') : -1;
  return hyphen > 0 && word.slice(0, hyphen).some((character) => character !== '-') ? hyphen + 1 : room;
}

function wrapLine(text: string, wrapping: Wrapping): string[] {
  const width = expectNumber(wrapping.width, 'The width of wordwrap');
  if (width <= 0) throw new TsibleError(`invalid width ${width} (must be > 0)`);
  const waiting = text
    .split(GAP)
    .flatMap((piece) => (wrapping.break_on_hyphens ? piece.split(BREAKS) : piece))
    .filter(Boolean)
    .reverse();
  const lines: string[] = [];
  const isBlank = (piece: string | undefined): boolean => piece !== undefined && strip(piece) === '';
  while (waiting.length > 0) {
    if (lines.length > 0 && isBlank(waiting.at(-1))) waiting.pop();
    const line: string[] = [];
    let room = width;
    while (waiting.length > 0 && characterCount(waiting.at(-1)!) <= room) {
      room -= characterCount(waiting.at(-1)!);
      line.push(waiting.pop()!);
    }
    const next = waiting.at(-1) ?? '';
    if (characterCount(next) > width) {
      const head = wrapping.break_long_words ? Array.from(next.slice(0, 2 * toIndex(wrapping.width))) : [];
      const part = head.slice(0, longWordCut(head, room, wrapping)).join('');
      if (part !== '') {
        line.push(part);
        waiting[waiting.length - 1] = next.slice(part.length);
      } else if (line.length === 0) line.push(waiting.pop()!);
    }
    if (isBlank(line.at(-1))) line.pop();
    if (line.length > 0) lines.push(line.join(''));
  }
  return lines;
}

export const wordwrap = defineFilter({
  name: 'wordwrap',
  summary: 'Break long lines.',
  exact: true,
  strict: true,
  options: {
    width: { default: 79, description: 'The longest line.' },
    break_long_words: { type: 'boolean', default: true, description: 'Cut a word that is longer than a line.' },
    wrapstring: { type: 'string', description: 'What goes between lines; a line break by default.' },
    break_on_hyphens: { type: 'boolean', default: true, description: 'Break after hyphens too.' },
  },
  apply(input, { wrapstring = '\n', ...args }) {
    if (typeof input !== 'string') return wrongType(`wordwrap() needs text, not '${typeName(input)}'`);
    return splitLines(input)
      .map((line) => wrapLine(line, args).join(wrapstring))
      .join(wrapstring);
  },
});
