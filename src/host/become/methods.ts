import { TsibleError } from '../../errors/errors.ts';
import { joinWords, splitWords } from '../words.ts';

export interface BecomeSettings {
  readonly method: string;
  readonly user: string;
  readonly password: string | undefined;
  readonly exe: string | undefined;
  readonly flags: string | undefined;
  /** Words that a password prompt starts with, for a host in another language. */
  readonly prompts?: readonly string[];
  /** Where sudo starts the shell. */
  readonly directory?: string;
}

/** How to run a shell as another user. */
export interface Become {
  readonly method: string;
  readonly user: string;
  readonly password: string | undefined;
  /** Matches output that ends in a request for the password. */
  readonly prompt: RegExp;
  /** It may read a password from standard input. */
  readonly readsInput: boolean;
  readonly needsTerminal: boolean;
  command(shell: readonly string[]): string[];
  asksForTerminal(output: string): boolean;
  explain(output: string, rc: number): Error;
}

type Method = Pick<Become, 'prompt' | 'readsInput' | 'needsTerminal' | 'command'> & { readonly missing: RegExp; readonly wrong: RegExp };

const SUDO_PROMPT = '[sudo via tsible] password:';

function sudo({ user, password, directory, exe = 'sudo', flags = '-H -S -n' }: BecomeSettings): Method {
  let words = splitWords(flags);
  if (directory) words.push(`--chdir=${directory}`);
  if (password !== undefined) {
    words = words.filter((flag) => flag !== '-n' && flag !== '--non-interactive').map((flag) => flag.replace(/^(-\w*)n(\w*)$/, '$1$2'));
  }
  const has = (short: string, long: string): boolean => words.some((flag) => flag === long || new RegExp(`^-\\w*${short}`).test(flag));
  const silent = has('n', '--non-interactive');
  return {
    // sudo-rs wraps the prompt in words of its own.
    prompt: /\[sudo via tsible\] password:(\] \w+:)? ?$/,
    readsInput: !silent,
    needsTerminal: password !== undefined && !has('S', '--stdin'),
    command: (shell) => [...splitWords(exe), ...words, ...(silent ? [] : ['-p', SUDO_PROMPT]), '-u', user, ...shell],
    missing: /a password is required|interactive authentication is required|a terminal is required to read|no tty present/i,
    wrong: /Sorry, try again|incorrect password attempt/,
  };
}

/** The prompt is in the host's language, but it is always a last line that ends in a colon. */
function su({ user, password, exe = 'su', flags = '', prompts = [] }: BecomeSettings): Method {
  return {
    prompt: prompts.length > 0 ? new RegExp(`(${prompts.join('|')}) ?[:：]? ?$`, 'i') : /(^|\n)(?!su:)[^\n:]{1,60}[:：] ?$/,
    readsInput: true,
    needsTerminal: false,
    command: (shell) => [...splitWords(exe), ...splitWords(flags), user, '-c', joinWords(shell)],
    missing: password === undefined ? /Authentication failure/ : /$^/,
    wrong: /Authentication failure|incorrect password|Sorry/i,
  };
}

function doas({ user, password, exe = 'doas', flags = '', prompts = [] }: BecomeSettings): Method {
  const words = splitWords(flags);
  if (password === undefined && !words.includes('-n')) words.push('-n');
  return {
    prompt: new RegExp(`(${['doas \\(.*\\) password', 'Password', ...prompts].join('|')}): ?$`),
    readsInput: false,
    needsTerminal: password !== undefined,
    command: (shell) => [...splitWords(exe), ...words, '-u', user, ...shell],
    missing: /Auth(entication|orization) required/,
    wrong: /Auth(entication|orization) failed/,
  };
}

const METHODS = new Map([
  ['sudo', sudo],
  ['su', su],
  ['doas', doas],
]);

export function becomeFor(settings: BecomeSettings): Become {
  const { method, password, user } = settings;
  const define = METHODS.get(method);
  if (!define) {
    throw new TsibleError(`Invalid become method specified, could not find matching plugin: '${method}'.`, {
      help: `The become methods are ${[...METHODS.keys()].join(', ')}.`,
    });
  }
  if (user.startsWith('-')) throw new TsibleError(`'${user}' is not a valid become user.`);
  if (password?.includes('\n')) throw new TsibleError('A become password cannot hold a line break.');
  const { missing, wrong, ...rest } = define(settings);
  return {
    ...rest,
    method,
    user,
    password,
    asksForTerminal: (output) => /must have a tty|must be run from a terminal|must be a tty|a tty is required/.test(output),
    explain(output, rc) {
      if (missing.test(output)) return new TsibleError(`Missing ${method} password`);
      if (wrong.test(output)) return new TsibleError(`Incorrect ${method} password`);
      return new TsibleError(`Could not become '${user}' with ${method} (status ${rc}): ${output}`);
    },
  };
}
