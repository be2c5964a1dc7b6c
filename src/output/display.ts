import type { Config } from '../config/config.ts';
import type { SettingName } from '../config/settings.ts';
import type { RunEvent } from '../engine/events.ts';
import { type Diagnostic, messageOf } from '../errors/errors.ts';
import { styleOf } from './colours.ts';
import { type DiagnosticContext, formatDiagnostic } from './diagnostics.ts';
import { type LogLevel, openLog } from './log-file.ts';
import { harmless, type Level, type Stream, type Terminal } from './terminal.ts';

export type Colour = Extract<SettingName, `COLOR_${string}`>;

/** A piece of a line and its colour. */
export type Span = string | readonly [text: string, colour: Colour | undefined];

const NARROWEST = 79;
const LEVELS: Partial<Record<Colour, Level>> = {
  COLOR_ERROR: 'error',
  COLOR_UNREACHABLE: 'error',
  COLOR_WARN: 'warning',
  COLOR_DEPRECATE: 'deprecated',
  COLOR_VERBOSE: 'verbose',
};
const LOG_LEVELS: Record<Level, LogLevel> = { error: 'ERROR', warning: 'WARNING', deprecated: 'WARNING', verbose: 'INFO' };

const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}]/gu;

/** The columns that text takes on a screen. */
export function widthOf(text: string): number {
  return /^[ -~]*$/.test(text)
    ? text.length
    : text
        .replace(/[\p{Cc}\p{M}]/gu, '')
        .replace(WIDE, '..')
        .replace(/./gsu, '.').length;
}

/** As Ansible prints it: CRLF is a plain line end. The last one is left to the caller. */
function asLines(text: string): string {
  const lines = text.replaceAll('\r\n', '\n');
  return lines.endsWith('\n') ? lines.slice(0, -1) : lines;
}

/** Text for the operator. Whatever goes through here has its control characters spelled out, and reaches the log too. */
export class Display {
  /** An output that has to see all text, as the status line does, puts itself in front of it. */
  terminal: Terminal;
  readonly verbosity: number;
  readonly #config: Config;
  readonly #styles: Map<Colour, (text: string) => string> | undefined;
  readonly #log: ((level: LogLevel, text: string) => void) | undefined;
  readonly #reported = new Set<string>();

  constructor(config: Config, terminal: Terminal, verbosity = 0) {
    this.#config = config;
    this.terminal = terminal;
    this.verbosity = verbosity;
    const wanted = terminal.columns !== undefined && !config.get('ANSIBLE_NOCOLOR') && config.env['TERM'] !== 'dumb';
    if (wanted || config.get('ANSIBLE_FORCE_COLOR')) this.#styles = new Map();
    const log = config.get('DEFAULT_LOG_PATH');
    try {
      if (log) this.#log = openLog(log, config.env['LOGNAME'] ?? config.env['USER'] ?? String(process.getuid?.()));
    } catch (error) {
      this.warning({ message: `The log file cannot be written, so nothing is logged: ${messageOf(error)}` });
    }
  }

  get columns(): number {
    return Math.max(NARROWEST, (this.terminal.columns ?? 0) - 1);
  }

  /** Ends the line, unless the text does. */
  line(text: string, colour?: Colour, stream: Stream = 'stdout'): void {
    this.#emit(this.paint(asLines(text), colour), stream, colour);
  }

  /** What a command was asked to print. It may hold secrets, so it stays out of the log. */
  data(text: string): void {
    this.terminal.write('stdout', harmless(text.endsWith('\n') ? text : `${text}\n`));
  }

  spans(spans: readonly Span[]): void {
    const text = spans.map((span) => (typeof span === 'string' ? harmless(span) : this.paint(...span))).join('');
    this.#emit(asLines(text), 'stdout');
  }

  banner(text: string, colour?: Colour): void {
    const title = text.trim();
    this.line(`\n${title} ${'*'.repeat(Math.max(3, this.columns - widthOf(title)))}`, colour);
  }

  verbose(text: string, level: number, host?: string): void {
    const line = host === undefined ? text : `<${host}> ${text}`;
    if (level === 0) this.line(line);
    else if (level <= this.verbosity) this.line(line, 'COLOR_VERBOSE', this.#config.get('VERBOSE_TO_STDERR') ? 'stderr' : 'stdout');
    else if (level <= (this.#config.get('LOG_VERBOSITY') ?? 0)) this.#log?.('INFO', harmless(line));
  }

  /** Shows the events that look the same in every output. */
  notice(event: RunEvent): void {
    if (event.type === 'message') this.verbose(event.text, event.verbosity, event.host);
    else if ('diagnostic' in event) this[event.type](event.diagnostic);
  }

  warning(diagnostic: Diagnostic): void {
    this.#report('WARNING', diagnostic, 'COLOR_WARN');
  }

  deprecation(diagnostic: Diagnostic): void {
    if (this.#config.get('DEPRECATION_WARNINGS')) this.#report('DEPRECATION WARNING', diagnostic, 'COLOR_DEPRECATE');
  }

  error(diagnostic: Diagnostic, context: DiagnosticContext & { stream?: Stream } = {}): void {
    this.#report('ERROR', diagnostic, 'COLOR_ERROR', context);
  }

  /** Each is shown once, however many hosts give rise to it. */
  #report(label: string, diagnostic: Diagnostic, colour: Colour, context: DiagnosticContext & { stream?: Stream } = {}): void {
    const key = label + JSON.stringify(diagnostic);
    if (this.#reported.has(key)) return;
    this.#reported.add(key);
    this.line(formatDiagnostic(label, diagnostic, context), colour, context.stream ?? 'stderr');
  }

  paint(text: string, colour: Colour | undefined): string {
    if (!colour || !this.#styles) return harmless(text);
    if (!this.#styles.has(colour)) this.#styles.set(colour, styleOf(this.#config.get(colour)));
    return this.#styles.get(colour)!(harmless(text));
  }

  #emit(text: string, stream: Stream, colour?: Colour): void {
    const level = colour && LEVELS[colour];
    this.terminal.write(stream, `${text}\n`, level);
    this.#log?.(level ? LOG_LEVELS[level] : 'INFO', text);
  }
}
