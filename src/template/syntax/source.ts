import { parseLiteral } from '../../values/literal.ts';
import type { Syntax } from '../contracts.ts';
import { TemplateSyntaxError } from '../errors.ts';
import { type Site, Spot } from './sites.ts';

/** A template before it is parsed. */
export interface Source {
  readonly text: string;
  /** `inline` is a string in a playbook, where a backslash in quotes inside `{{ }}` stands for itself. A `part` is a file that a template names. */
  readonly kind: 'inline' | 'expression' | 'condition' | 'file' | 'part';
  /** A file's path. A string has none, since one compiled template serves every place at which it is written. */
  readonly file?: string;
  readonly syntax?: Syntax;
}

export type FullSyntax = Required<Syntax>;

const DEFAULTS: FullSyntax = {
  block_start_string: '{%',
  block_end_string: '%}',
  variable_start_string: '{{',
  variable_end_string: '}}',
  comment_start_string: '{#',
  comment_end_string: '#}',
  line_statement_prefix: null,
  line_comment_prefix: null,
  trim_blocks: true,
  lstrip_blocks: false,
  newline_sequence: '\n',
  keep_trailing_newline: false,
};
const HEADER = '#jinja2:';

/** A `condition` is an expression in which quoted text may itself hold a template. */
export function isExpression({ kind }: Source): boolean {
  return kind === 'expression' || kind === 'condition';
}

export function siteIn({ file, text }: Source, lineno: number, colno: number): Site {
  return file === undefined ? new Spot(text, lineno, colno) : { file, line: lineno + 1, column: colno + 1 };
}

export function syntaxError(source: Source, problem: string, lineno: number, colno: number): TemplateSyntaxError {
  const what = isExpression(source) ? 'expression' : 'template';
  return new TemplateSyntaxError(`Syntax error in ${what}: ${problem}`, siteIn(source, lineno, colno));
}

/** Whether there is any Jinja in the text. */
export function hasTags({ text, syntax }: Source): boolean {
  const starts = ['block_start_string', 'variable_start_string', 'comment_start_string'] as const;
  return text.startsWith(HEADER) || starts.some((start) => text.includes(syntax?.[start] ?? DEFAULTS[start]));
}

function headerOptions(source: Source, line: string): Syntax {
  const entries = line.split(',').flatMap((pair): [string, unknown][] => {
    const [, key = '', text] = /^\s*(\w+)\s*:([^]*)$/.exec(pair) ?? [];
    if (text === undefined) throw syntaxError(source, `expected name:value in the ${HEADER} header, got '${pair.trim()}'`, 0, 0);
    // Older releases took this, and escaped nothing.
    if (key === 'autoescape') return [];
    if (!Object.hasOwn(DEFAULTS, key)) throw syntaxError(source, `the ${HEADER} header does not support '${key}'`, 0, 0);
    const value = parseLiteral(text);
    if (value === undefined) throw syntaxError(source, `'${text.trim()}' in the ${HEADER} header is not a Python literal`, 0, 0);
    // Older releases took any value as a flag, and many roles have `lstrip_blocks: "True"`.
    if (typeof DEFAULTS[key as keyof Syntax] === 'boolean') return [[key, Boolean(value)]];
    if (typeof value !== 'string' && value !== DEFAULTS[key as keyof Syntax]) {
      throw syntaxError(source, `'${key}' in the ${HEADER} header must be text`, 0, 0);
    }
    return [[key, value]];
  });
  return Object.fromEntries(entries) as Syntax;
}

function checked(source: Source, syntax: FullSyntax): FullSyntax {
  const starts = new Set([syntax.block_start_string, syntax.variable_start_string, syntax.comment_start_string]);
  if (starts.size < 3 || Object.values(syntax).includes('')) throw syntaxError(source, 'delimiters must differ and not be empty', 0, 0);
  if (!/^(?:\r\n?|\n)$/.test(syntax.newline_sequence)) throw syntaxError(source, 'newline_sequence must be \\n, \\r or \\r\\n', 0, 0);
  return syntax;
}

/** Applies a `#jinja2:` header. `start` is where the template proper begins. */
export function readSyntax(source: Source, text: string): { syntax: FullSyntax; start: number } {
  const hasHeader = !isExpression(source) && source.kind !== 'part' && text.startsWith(HEADER);
  if (!hasHeader && !source.syntax) return { syntax: DEFAULTS, start: 0 };
  const start = hasHeader ? text.indexOf('\n') + 1 : 0;
  if (hasHeader && start === 0) throw syntaxError(source, `the ${HEADER} header must end with a new line`, 0, 0);
  const given = Object.fromEntries(Object.entries(source.syntax ?? {}).filter(([, value]) => value !== undefined));
  const header = hasHeader ? headerOptions(source, text.slice(HEADER.length, start)) : {};
  return { syntax: checked(source, { ...DEFAULTS, ...given, ...header }), start };
}
