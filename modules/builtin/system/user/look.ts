import { fail, type Host } from 'tsible/sdk';
import { lines, survey } from '../../facts/survey.ts';
import { BUSYBOX_TEST, type Group, LOOKUP_FUNCTION, parseGroup } from '../accounts.ts';
import type { Args } from './options.ts';

export interface Account {
  readonly uid: number;
  readonly gid: number;
  readonly comment: string;
  readonly home: string;
  readonly shell: string;
  readonly hash: string;
  /** Days, as in /etc/shadow; -1 where one is not set. */
  readonly aging: Readonly<Record<'min' | 'max' | 'warn' | 'inactive' | 'expires', number>>;
  /** The groups that list the account. */
  readonly memberships: readonly Group[];
}

export interface Seen {
  readonly account: Account | undefined;
  readonly busybox: boolean;
  /** Of `home`, or else of the account's present one. */
  readonly homeExists: boolean;
  readonly homeParentExists: boolean;
  readonly key: { path: string; exists: boolean; publicKey: string | undefined; fingerprint: string };
  /** One of the groups that the task names. It fails the task if there is none. */
  group(nameOrNumber: string): Group;
  readonly hasOwnGroup: boolean;
}

const LOOK = `${LOOKUP_FUNCTION}
name=$1 home=$2 key=$3 wants=$4; shift 4
case $wants in *local*) files_only=yes; esac
part passwd
if lookup passwd "$name"; then
  entry=\${entry%:*}; home=\${home:-\${entry##*:}}; files_only=
  case $wants in *shadow*) part shadow; lookup shadow "$name"; esac
  case $wants in *groups*) part groups; if has getent; then getent group; else cat /etc/group; fi; esac
else
  files_only=; part own; lookup group "$name"
fi
for group; do
  part "group $group"
  case $group in *[!0-9]*) lookup group "$group" ;; *) lookup group "$group" id || lookup group "$group"; esac
done
[ -e "$home" ] && part home
[ -d "\${home%/*}/" ] && part parent
if [ "$key" ]; then
  case $key in /*) ;; *) key=\${home%/}/$key; esac
  part key; printf %s "$key"
  [ -e "$key" ] && { part fingerprint; ssh-keygen -l -f "$key" 2>&1; }
  [ -e "$key.pub" ] && { part public; cat "$key.pub"; }
fi
${BUSYBOX_TEST}`;

/** Each item of `groups` may itself be a list with commas. */
export function wantedGroups({ groups = [] }: Args): string[] {
  return [
    ...new Set(
      groups
        .flatMap((item) => item.split(','))
        .map((name) => name.trim())
        .filter(Boolean),
    ),
  ];
}

export async function look(host: Host, args: Args): Promise<Seen> {
  const { name, password, password_lock, expires } = args;
  const limits = [args.password_expire_min, args.password_expire_max, args.password_expire_warn, args.password_expire_account_disable];
  const wants = [
    args.local && 'local',
    args.groups && 'groups',
    [password, password_lock, expires, ...limits].some((v) => v !== undefined) && 'shadow',
  ];
  const key = args.generate_ssh_key ? (args.ssh_key_file ?? `.ssh/id_${args.ssh_key_type}`) : '';
  const named = [args.group ?? [], wantedGroups(args)].flat();
  const seen = await survey(host, [{ script: LOOK }], [name, args.home ?? '', key, wants.filter(Boolean).join(), ...named]);

  const entry = lines(seen.parts.get('passwd'))[0];
  const [, stored = '', uid, gid, comment = '', home = '', shell = ''] = entry?.split(':') ?? [];
  const shadow = seen.output('shadow')?.split(':') ?? [];
  const days = (index: number) => Number(shadow[index] || -1);
  const account = {
    uid: Number(uid),
    gid: Number(gid),
    comment,
    home,
    shell,
    hash: stored.length > 1 ? stored : (shadow[1] ?? ''),
    // Without a shadow entry, even "never" is a change: usermod makes the entry.
    aging: { min: days(3), max: days(4), warn: days(5), inactive: days(6), expires: shadow.length > 1 ? days(7) : Number.NaN },
    memberships: lines(seen.output('groups'))
      .map(parseGroup)
      .filter(({ members }) => members.includes(name)),
  };
  return {
    account: entry === undefined ? undefined : account,
    busybox: seen.parts.has('busybox') && !args.local,
    homeExists: seen.parts.has('home'),
    homeParentExists: seen.parts.has('parent'),
    key: {
      path: seen.parts.get('key') ?? '',
      exists: seen.parts.has('fingerprint'),
      publicKey: seen.output('public'),
      fingerprint: seen.output('fingerprint') ?? '',
    },
    group: (group) => parseGroup(seen.output(`group ${group}`) || fail(`Group ${group} does not exist`)),
    hasOwnGroup: Boolean(seen.output('own')),
  };
}
