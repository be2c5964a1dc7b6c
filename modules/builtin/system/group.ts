import { type Arguments, change, defineModule, fail, type Host, unchanged } from 'tsible/sdk';
import { lines, survey } from '../facts/survey.ts';
import { BUSYBOX_TEST, checkName, editEntry, type Group, LOOKUP_FUNCTION, parseGroup } from './accounts.ts';
import { flag, type Step, takeSteps } from './steps.ts';

const options = {
  name: { type: 'string', description: 'The group.' },
  state: { type: 'string', enum: ['absent', 'present'], default: 'present', description: 'Whether the group should exist.' },
  gid: { type: 'integer', description: 'Its number.' },
  system: { type: 'boolean', default: false, description: 'Number a new group from the system range.' },
  force: { type: 'boolean', default: false, description: "Remove the group even if it is a user's primary group." },
  local: { type: 'boolean', default: false, description: "Ignore directory services, and use libuser's commands." },
  non_unique: { type: 'boolean', default: false, description: 'Allow a `gid` that another group has.' },
  gid_min: { type: 'integer', description: 'The lowest number that a new group may be given.' },
  gid_max: { type: 'integer', description: 'The highest number that a new group may be given.' },
} as const;

type Args = Arguments<typeof options, 'name'>;

interface Seen {
  readonly group: Group | undefined;
  /** The group that has the wanted number. */
  readonly holder: Group | undefined;
  readonly busybox: boolean;
}

const LOOK = `${LOOKUP_FUNCTION}
part holder; lookup group "$2" id
files_only=$3; part group; lookup group "$1"
${BUSYBOX_TEST}`;

async function look(host: Host, { name, gid, local }: Args): Promise<Seen> {
  const seen = await survey(host, [{ script: LOOK }], [name, String(gid ?? ''), local ? 'yes' : '']);
  const [group, holder] = ['group', 'holder'].map((part) => lines(seen.output(part)).map(parseGroup)[0]);
  return { group, holder, busybox: seen.parts.has('busybox') && !local };
}

function stepFor(host: Host, args: Args, { group, holder, busybox }: Seen): Step | undefined {
  const { name, gid } = args;
  const tool = (verb: string) => `${args.local ? 'l' : ''}group${verb}`;
  if (args.state === 'absent') return group && (busybox ? ['delgroup', name] : [tool('del'), ...flag('-f', args.force), name]);
  if (group && (gid === undefined || gid === group.gid)) return undefined;
  if (holder && holder.name !== name) {
    if (args.local && gid) fail(`GID '${gid}' already exists with group '${holder.name}'`);
    if (busybox && group && !args.non_unique) fail(`gid '${gid}' in use`);
  }
  const number = [...flag('-g', gid), ...flag('-o', args.non_unique && !busybox)];
  if (group) return busybox ? () => editEntry(host, 'group', name, { 2: gid }) : [tool('mod'), ...number, name];
  const range = [...flag('-K', args.gid_min, 'GID_MIN='), ...flag('-K', args.gid_max, 'GID_MAX=')];
  return [busybox ? 'addgroup' : tool('add'), ...number, ...flag(busybox ? '-S' : '-r', args.system), ...range, name];
}

export default defineModule({
  name: 'group',
  summary: 'Add, renumber or remove a group.',
  options,
  required: ['name'],
  requiredIf: [{ option: 'non_unique', value: true, requires: ['gid'] }],
  returns: { name: 'The group.', state: 'As given.', gid: 'Its number, if it exists.', system: 'As given, if it exists.' },
  examples: `- group:
    name: app
    system: true`,

  async plan({ args, host }) {
    const { name, state, system } = args;
    checkName(name);
    if (args.local && args.force) fail('force is not a valid option for local, force=True and local=True are mutually exclusive');
    for (const key of ['gid_min', 'gid_max'] as const)
      if (args.local && args[key] !== undefined) fail(`'${key}' can not be used with 'local'`);
    const report = (group: Group | undefined) => ({ name, state, ...(group && { system, gid: group.gid }) });
    const before = await look(host, args);
    const step = stepFor(host, args, before);
    if (!step) return unchanged(report(before.group));
    return change({
      result: before.group && state === 'present' ? report(before.group) : {},
      async apply() {
        const { output, after } = await takeSteps(host, [step], { name, rc: undefined }, () => look(host, args));
        return { ...report(after.group), ...output };
      },
    });
  },
});
