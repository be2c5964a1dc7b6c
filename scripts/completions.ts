// Completion for bash and zsh, from the help that the commands make of their flag tables.
import type { Ask } from './reference.ts';

interface Flag {
  readonly names: string[];
  readonly value: string | undefined;
  readonly help: string;
}

interface Usage {
  /** The command and its subcommands. */
  readonly path: string[];
  readonly flags: Flag[];
  readonly actions: string[];
}

const MARK = '# Written by `npm run docs` from the flags of the commands.';

/** The entries below a heading of the help, each on one line. */
function entries(help: string, heading: string): string[] {
  const [, body = ''] = new RegExp(`^${heading}:\\n((?: .*\\n)*)`, 'm').exec(help) ?? [];
  return body
    .replace(/\n {3,}/g, '  ')
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}

function flagOf(entry: string): Flag {
  const [term = '', ...words] = entry.split(/ {2,}/);
  const [, help = '', also = ''] = /^(.*?)(?: \(also (--.*)\))?$/.exec(words.join(' '))!;
  return { names: `${term} ${also}`.match(/(?<=^| )-[\w-]+/g)!, value: /<(.*)>/.exec(term)?.[1], help };
}

async function usagesOf(ask: Ask, command: string, ...subcommands: string[]): Promise<Usage[]> {
  const help = await ask(command, ...subcommands, '--help');
  const below = entries(help, 'Commands')
    .map((entry) => entry.split(' ')[0]!)
    .filter((name) => name !== 'help');
  const actions = /^Usage: .* (\w+(?:\|\w+)+)/.exec(help)?.[1]!.split('|') ?? below;
  const usages = [{ path: [command, ...subcommands], flags: entries(help, 'Options').map(flagOf), actions }];
  for (const name of below) usages.push(...(await usagesOf(ask, command, ...subcommands, name)));
  return usages;
}

/** The longest paths come first, so that the first match is the best. `typed` is the words so far that are not flags. */
function cases(usages: Usage[], body: (usage: Usage) => string[]): string {
  const branches = usages
    .toSorted((a, b) => b.path.length - a.path.length)
    .map((usage) => [`    '${usage.path.join(' ')} '*)`, ...body(usage).map((line) => `      ${line}`), '      ;;'].join('\n'));
  return `  case $typed in\n${branches.join('\n')}\n  esac`;
}

function bash(usages: Usage[], commands: string[]): string {
  const namesOf = (flags: Flag[]) => flags.flatMap(({ names }) => names).join(' ');
  const body = ({ flags, actions }: Usage) => [
    `flags='${namesOf(flags)}'`,
    `valued='${namesOf(flags.filter(({ value }) => value))}'`,
    ...(actions.length > 0 ? [`actions='${actions.join(' ')}'`] : []),
  ];
  return `${MARK}
_tsible() {
  local word=$2 typed="\${1##*/} " earlier flags valued actions
  typed=\${typed/#ansible/tsible}
  for earlier in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do [[ $earlier == -* ]] || typed+="$earlier "; done
${cases(usages, body)}
  for earlier in $actions; do [[ $typed == *" $earlier "* ]] && actions=; done
  COMPREPLY=()
  [[ -n $3 && " $valued " == *" $3 "* ]] && return
  if [[ $word == -* ]]; then COMPREPLY=($(compgen -W "$flags" -- "$word")); else COMPREPLY=($(compgen -W "$actions" -- "$word")); fi
}
complete -o default -F _tsible ${commands.join(' ')}
`;
}

function zsh(usages: Usage[], commands: string[]): string {
  const escaped = (text: string) => text.replace(/[[\]:\\]/g, '\\$&').replaceAll("'", "'\\''");
  const specs = ({ names, value, help }: Flag) =>
    names.map((name) => {
      const completer = /^(file|folder|source|id$)/i.test(value ?? '') ? '_files' : ' ';
      return `'*${name}${value ? (name.startsWith('--') ? '=' : '+') : ''}[${escaped(help)}]${value ? `:${escaped(value)}:${completer}` : ''}'`;
    });
  const body = ({ path, flags, actions }: Usage) => [
    'specs=(',
    ...flags.flatMap(specs).map((spec) => `  ${spec}`),
    ...(actions.length > 0 ? [`  '${path.length}:action:(${actions.join(' ')})'`] : []),
    ')',
  ];
  return `#compdef ${commands.join(' ')}
${MARK}
_tsible() {
  local typed="\${\${words[1]:t}/#ansible/tsible} " earlier
  local -a specs
  for earlier in \${words[2,CURRENT-1]}; do [[ $earlier == -* ]] || typed+="$earlier "; done
${cases(usages, body)}
  _arguments -s $specs '*:file:_files'
}
_tsible "$@"
`;
}

export async function completionFiles(ask: Ask, commands: string[]): Promise<Map<string, string>> {
  const usages = (await Promise.all(commands.map((command) => usagesOf(ask, command)))).flat();
  return new Map([
    ['tsible.bash', bash(usages, commands)],
    ['_tsible', zsh(usages, commands)],
  ]);
}
