import { type Origin, ParseError } from '../errors/errors.ts';
import { withSource } from '../values/origins.ts';

interface Mistake {
  /** Matches a line up to the character that is at fault. */
  readonly pattern: RegExp;
  readonly message: string;
  readonly help: string;
}

const LEAD = String.raw`^ *(?:- +)*(?:[\w.-]+: +)?`;
const MISTAKES: Mistake[] = [
  { pattern: /^[ -]*(?=\t)/, message: 'Tabs are usually invalid in YAML.', help: 'Indent with spaces.' },
  {
    pattern: new RegExp(String.raw`${LEAD}(?=\{[{%])`),
    message: 'This may be an issue with missing quotes around a template block.',
    help: 'A value that starts with a brace must be quoted, as in: name: "{{ variable }}"',
  },
  {
    pattern: new RegExp(String.raw`${LEAD}(?=(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'(?!')) *[^\s#:,\]}])`),
    message: 'Values starting with a quote must end with the same quote.',
    help: `Put the whole value in the other kind of quotes, as in: when: '"ok" in result'`,
  },
  {
    pattern: /^ *(?:- +)*[\w.-]+: +[^\s"'[{|>#](?:(?! #).)*?(?=:(?: |$))/,
    message: 'Colons in unquoted values must be followed by a non-space character.',
    help: 'Quote the whole value, as in: msg: "note: done"',
  },
];

/** YAML text, and the way from an offset in it to a line and column. */
export class Source {
  readonly text: string;
  readonly #file: string | undefined;
  #lineStarts: number[] | undefined;

  constructor(text: string, file: string | undefined) {
    this.text = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
    this.#file = file;
  }

  #position(offset: number): { line: number; column: number } {
    const starts = (this.#lineStarts ??= [0, ...Array.from(this.text.matchAll(/\n/g), (match) => match.index + 1)]);
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (starts[middle]! <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - starts[low]! + 1 };
  }

  origin(offset: number): Origin | undefined {
    return this.#file === undefined ? undefined : withSource({ file: this.#file, ...this.#position(offset) }, this.text, offset);
  }

  error(problem: string, offset: number, help?: string): ParseError {
    const { line, column } = this.#position(offset);
    const place = this.#file === undefined ? ` (line ${line}, column ${column})` : '';
    return new ParseError(`YAML parsing failed: ${problem}${place}`, { origin: this.origin(offset), help });
  }

  /** A syntax error, told as the usual mistake that the line shows, if it shows one. */
  syntaxError(problem: string, offset: number): ParseError {
    const start = offset - this.#position(offset).column + 1;
    const [line = ''] = this.text.slice(start, start + 2000).split('\n', 1);
    for (const { pattern, message, help } of MISTAKES) {
      const match = pattern.exec(line);
      if (match) return this.error(message, start + match[0].length, help);
    }
    return this.error(problem.replace(/\.?$/, '.'), offset);
  }
}
