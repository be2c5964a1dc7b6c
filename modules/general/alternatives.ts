import { type Arguments, change, defineModule, fail, unchanged } from 'tsible/sdk';
import { survey } from '../builtin/facts/survey.ts';
import { checkOperand, flag, mustRun } from '../builtin/system/steps.ts';

const options = {
  name: { type: 'string', description: 'The generic name, such as `editor`.' },
  path: { type: 'string', format: 'path', description: 'The real program.' },
  family: { type: 'string', description: 'The family of the alternative, on Red Hat systems.' },
  link: { type: 'string', format: 'path', description: 'The link that leads to it. Needed unless the host already knows it.' },
  priority: { type: 'integer', description: 'Its rank in automatic mode; 50 for a new one.' },
  state: {
    type: 'string',
    enum: ['present', 'selected', 'absent', 'auto'],
    default: 'selected',
    description: 'Whether it is installed, also chosen, or removed; `auto` installs it and lets priority choose.',
  },
  subcommands: {
    type: 'array',
    aliases: ['slaves'],
    description: 'Other links that follow the main one.',
    items: {
      type: 'object',
      properties: {
        name: { type: 'string', description: 'The generic name.' },
        path: { type: 'string', format: 'path', description: 'The real file.' },
        link: { type: 'string', format: 'path', description: 'The link.' },
      },
      required: ['name', 'path', 'link'],
    },
  },
} as const;

type Args = Arguments<typeof options, 'name'>;
type Follower = { name: string; path: string; link: string | undefined };

/** Reads what Debian's and Red Hat's `update-alternatives --display` print. Red Hat's leaves the links out. */
function parseDisplay(text: string) {
  const links = new Map(Array.from(text.matchAll(/^\s*(?:slave|follower) (\S+) is (.*)/gm), ([, name, link]) => [name, link]));
  const choices = new Map(
    Array.from(text.matchAll(/^(\/.*) - (?:family (\S+) )?priority (-?\d+)((?:\n\s+(?:slave|follower) .*)*)/gm), (match) => {
      const listed = Array.from(match[4]?.matchAll(/(?:slave|follower) (\S+): (?!\(null\))(.*)/g) ?? []);
      const followers = listed.map(([, name = '', path = '']): Follower => ({ name, path, link: links.get(name) }));
      return [match[1], { family: match[2], priority: Number(match[3]), followers }] as const;
    }),
  );
  return {
    manual: /^.* - (status is manual|manual mode)/.test(text),
    current: /link currently points to (.*)/.exec(text)?.[1],
    link: /^\s*link \S+ is (\/.*)/m.exec(text.replace(/link best version.*/, ''))?.[1],
    choices,
  };
}

function sameFollowers(current: readonly Follower[], wanted: readonly Follower[]): boolean {
  const matches = (a: Follower) => wanted.some((b) => a.name === b.name && a.path === b.path && (a.link ?? b.link) === b.link);
  return current.length === wanted.length && current.every(matches);
}

/** The commands to run, each under the sentence that reports it. */
function commandsFor(args: Args, shown: ReturnType<typeof parseDisplay>, exists: boolean): Map<string, string[]> {
  const { name, path, family, state, subcommands } = args;
  const known = shown.choices.get(path);
  const commands = new Map<string, string[]>();
  if (state === 'absent')
    return path && known ? commands.set(`Remove alternative '${path}' from '${name}'.`, ['--remove', name, path]) : commands;
  const priority = args.priority ?? known?.priority ?? 50;
  const followers = subcommands ?? known?.followers ?? [];
  if (path && (known?.priority !== priority || !sameFollowers(known.followers, followers))) {
    if (!exists) fail(`Specified path ${path} does not exist`);
    const link = args.link || shown.link || fail('Needed to install the alternative, but unable to do so as we are missing the link');
    const rest = [...flag('--family', family), ...followers.flatMap((one) => (one.link ? ['--slave', one.link, one.name, one.path] : []))];
    commands.set(`Install alternative '${path}' for '${name}'.`, ['--install', link, name, path, String(priority), ...rest]);
  }
  const chosen =
    (path !== undefined && shown.current === path) || (family !== undefined && shown.choices.get(shown.current)?.family === family);
  if (state === 'selected' && !chosen)
    commands.set(`Set alternative '${path ?? family}' for '${name}'.`, ['--set', name, path ?? family ?? '']);
  if (state === 'auto' && shown.manual) commands.set(`Set alternative to auto for '${name}'.`, ['--auto', name]);
  return commands;
}

const LOOK = 'need update-alternatives; part display; update-alternatives --display "$1"; [ -e "$2" ] && part there';

export default defineModule({
  name: 'alternatives',
  summary: 'Install, choose or remove one of the programs that share a generic name.',
  options,
  required: ['name'],
  requiredOneOf: [['path', 'family']],
  examples: `- alternatives:
    name: editor
    path: /usr/bin/vim.basic`,

  async plan({ args, host }) {
    checkOperand('name', args.name);
    const seen = await survey(host, [{ script: LOOK }], [args.name, args.path ?? '']);
    const shown = parseDisplay(seen.output('display') ?? '');
    const commands = commandsFor(args, shown, seen.parts.has('there'));
    const result = { msg: [...commands.keys()].join(' ') };
    if (commands.size === 0) return unchanged(result);
    const known = shown.choices.get(args.path);
    const before = { state: !known ? 'absent' : shown.current === args.path ? 'selected' : 'present', priority: known?.priority };
    return change({
      diff: {
        before,
        after: { state: args.state, priority: args.state === 'absent' ? undefined : (args.priority ?? known?.priority ?? 50) },
      },
      result,
      async apply() {
        for (const command of commands.values()) await mustRun(host, ['update-alternatives', ...command]);
      },
    });
  },
});
