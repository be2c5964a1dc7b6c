import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { TsibleError } from '../errors/errors.ts';
import { writeAll } from '../output/terminal.ts';

interface FlagTypes {
  switch: boolean | undefined;
  count: number | undefined;
  text: string | undefined;
  integer: number | undefined;
  /** May be repeated. */
  list: string[] | undefined;
}

/** The spellings and the value's name, as in `-i --inventory --inventory-file SOURCE`; the type; the help. */
export type Flag = readonly [spellings: string, type: keyof FlagTypes, help: string];
export type FlagTable = Readonly<Record<string, Flag>>;
export type Flags<T extends FlagTable> = { [K in keyof T]?: FlagTypes[T[K][1]] };

export interface CommandLine<T extends FlagTable> {
  readonly name: string;
  readonly summary: string;
  /** The operands, as the usage line shows them. */
  readonly operands: string;
  readonly flags: T;
}

/** A command line that cannot be understood. It exits as Python's argparse does. */
export class UsageError extends TsibleError {
  override readonly exitCode: number = 2;
}

/** Ends a command that has printed all that was asked of it. */
export class Finished extends Error {}

const PARSERS = {
  switch: () => true,
  count: (_: string, earlier: unknown) => Number(earlier ?? 0) + 1,
  text: (text: string) => text,
  list: (text: string, earlier: unknown) => [...((earlier ?? []) as string[]), text],
  integer(text: string) {
    if (!/^[-+]?\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
    return Number(text);
  },
};

function optionOf([spellings, type, help]: Flag): { option: Option; longs: string[] } {
  const words = spellings.split(' ');
  const longs = words.filter((word) => word.startsWith('--'));
  const names = [words.find((word) => /^-\w$/.test(word)), longs[0]].filter(Boolean).join(', ');
  const value = words.at(-1)!.startsWith('-') ? '' : ` <${words.at(-1)}>`;
  const also = longs.length > 1 ? ` (also ${longs.slice(1).join(', ')})` : '';
  return { option: new Option(names + value, help + also).argParser<unknown>(PARSERS[type]), longs };
}

/** Rewrites what argparse takes and commander does not: further long names, their unique prefixes, and `-i=value`. */
function canonical(argv: readonly string[], options: readonly { option: Option; longs: string[] }[]): string[] {
  const words: string[] = [];
  for (let index = 0; index < argv.length; index++) {
    const word = argv[index]!;
    if (word === '--') return [...words, ...argv.slice(index)];
    const [, name = '', value] = /^(--[^=]+|-\w)(?:=(.*))?$/s.exec(word) ?? [];
    const exact = options.filter(({ option, longs }) => longs.includes(name) || option.short === name);
    const found = exact.length > 0 || name.length < 3 ? exact : options.filter(({ longs }) => longs.some((long) => long.startsWith(name)));
    if (found.length > 1) throw new UsageError(`ambiguous option: ${name} could match ${found.map(({ longs }) => longs[0]).join(', ')}`);
    const option = found[0]?.option;
    const flag = option && (option.long ?? option.short!);
    if (!flag) words.push(word);
    else if (value !== undefined) words.push(...(option.required ? [flag, value] : [word]));
    else if (!option.required) words.push(flag);
    // Taking `--check` as the value of a flag that lacks one would turn a dry run into a real one.
    else if (/^-(?!\d+$)\S+$/.test(argv[index + 1] ?? '--')) throw new UsageError(`argument ${name}: expected one argument`);
    else words.push(flag, argv[++index]!);
  }
  return words;
}

export function parseCommandLine<T extends FlagTable>(
  line: CommandLine<T>,
  argv: readonly string[],
): { flags: Flags<T>; operands: string[] } {
  const options = Object.entries(line.flags).map(([key, flag]) => ({ key, ...optionOf(flag) }));
  const command = new Command(line.name)
    .usage(`[options] ${line.operands}`)
    .description(line.summary)
    .allowExcessArguments()
    .exitOverride();
  command.configureOutput({ writeOut: (text) => writeAll('stdout', text), outputError: () => undefined });
  command.helpOption('-h, --help', 'show this help');
  for (const { option } of options) command.addOption(option);
  try {
    command.parse(canonical(argv, [...options, optionOf(['-h --help', 'switch', ''])]), { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) throw new Finished();
    if (!(error instanceof CommanderError || error instanceof UsageError)) throw error;
    throw new UsageError(error.message.replace(/^error: /, ''), { help: `See ${line.name} --help.` });
  }
  const flags = Object.fromEntries(options.map(({ key, option }) => [key, command.getOptionValue(option.attributeName())]));
  return { flags: flags as Flags<T>, operands: command.args };
}

/** The action that a command's first operand names. */
export function chooseAction<A>(actions: Readonly<Record<string, A>>, name: string | undefined): A {
  if (name !== undefined && Object.hasOwn(actions, name)) return actions[name]!;
  const fault = name === undefined ? 'No action is given' : `There is no action '${name}'`;
  throw new UsageError(`${fault}. Choose from ${Object.keys(actions).join(', ')}.`);
}
