import type { FileStat, Host, Permissions } from '../../host/host.ts';
import { inRuns, operand } from '../../host/files/script.ts';
import type { Plain } from '../../values/plain.ts';
import type { TaskContext } from '../module.ts';
import { change, fail, type Plan, type Result, unchanged } from '../plan.ts';
import { formatMode, resolveMode } from './modes.ts';

/** The options of every module that leaves a file behind. */
export const fileOptions = {
  owner: { type: 'string', description: 'The user that owns the file, by name or number.' },
  group: { type: 'string', description: 'The group that owns the file, by name or number.' },
  mode: { description: "The permissions, in octal such as `'0644'` or in symbols such as `u=rw,g=r`." },
  attributes: { type: 'string', aliases: ['attr'], description: 'Flags for `chattr`, to add (`+i`), remove (`-i`) or have alone (`i`).' },
  seuser: { type: 'string', description: "The user in the SELinux context; `_default` takes the policy's." },
  serole: { type: 'string', description: "The role in the SELinux context; `_default` takes the policy's." },
  setype: { type: 'string', description: "The type in the SELinux context; `_default` takes the policy's." },
  selevel: { type: 'string', description: "The level in the SELinux context; `_default` takes the policy's." },
  unsafe_writes: { type: 'boolean', description: 'Write in place where a rename is refused. By default `ANSIBLE_UNSAFE_WRITES`.' },
} as const;

/** The values of `fileOptions`. A module's `args` will do. */
export interface FileAttributes {
  readonly owner?: string;
  readonly group?: string;
  readonly mode?: Plain;
  readonly attributes?: string;
  readonly seuser?: string;
  readonly serole?: string;
  readonly setype?: string;
  readonly selevel?: string;
  readonly unsafe_writes?: boolean;
}

/** A module's context will do. */
export interface FileContext {
  readonly host: Host;
  readonly task: TaskContext;
}

/** What of a path its attributes are judged by. */
type Standing = Pick<FileStat, 'path' | 'resolved' | 'type' | 'mode' | 'uid' | 'gid' | 'owner' | 'group' | 'context'>;

/** What has to change for one path to have the attributes wanted. */
export interface AttributeChange extends Permissions {
  readonly path: string;
  readonly context?: string;
  /** The argument for `chattr`. */
  readonly flags?: string;
  readonly before: Record<string, unknown>;
  readonly after: Record<string, unknown>;
}

/** The keys that Ansible adds to the result of a module that names an existing path. */
export function describeFile(stat: FileStat | undefined): Result {
  if (!stat) return {};
  const { uid, gid, owner, group, size, type } = stat;
  const state = type === 'link' || type === 'directory' ? type : stat.links > 1 ? 'hard' : 'file';
  return { uid, gid, owner, group, mode: formatMode(stat.mode), state, secontext: stat.context, size };
}

/** The letters that `lsattr` shows for a path. */
export async function readFlags(host: Host, path: string): Promise<string> {
  const { rc, stdout } = await host.exec(['lsattr', '-d', operand(path)]);
  return rc ? '' : stdout.split(' ')[0]!.replaceAll('-', '');
}

async function flagChange(host: Host, path: string, wanted: string): Promise<{ before: string; flags: string } | undefined> {
  const before = await readFlags(host, path);
  const [, operator, letters = ''] = /^([-+=]?)(.*)$/s.exec(wanted)!;
  const present = Array.from(letters).filter((letter) => before.includes(letter)).length;
  // The extents flag belongs to the file system, which does not let it be taken off.
  const others = Array.from(before).filter((letter) => letter !== 'e' && !letters.includes(letter)).length;
  const holds = operator === '-' ? !present : present === letters.length && (operator === '+' || !others);
  const kept = operator !== '+' && operator !== '-' && before.includes('e') ? 'e' : '';
  return holds ? undefined : { before, flags: (operator || '=') + letters + kept };
}

/** The user, role, type and, where there is one, level of an SELinux context. */
export function contextParts(context: string): string[] {
  const [user = '', role = '', type = '', ...level] = context.split(':');
  return level.length ? [user, role, type, level.join(':')] : [user, role, type];
}

async function wantedContext(host: Host, { path, context }: Standing, wanted: FileAttributes): Promise<string | undefined> {
  const parts = [wanted.seuser, wanted.serole, wanted.setype, wanted.selevel];
  const policy = parts.includes('_default') ? contextParts((await host.run(['matchpathcon', '-n', operand(path)])).stdout.trim()) : [];
  return contextParts(context!)
    .map((part, index) => (parts[index] === '_default' ? policy[index] : parts[index]) || part)
    .join(':');
}

function differs(wanted: string | undefined, name: string, id: number): string | undefined {
  return wanted === undefined || (/^\d+$/.test(wanted) ? Number(wanted) === id : wanted === name) ? undefined : wanted;
}

/** Nothing if the path is as wanted. Only SELinux defaults and `attributes` cost a round trip. */
export async function attributeChange(host: Host, stat: Standing, wanted: FileAttributes): Promise<AttributeChange | undefined> {
  const path = stat.resolved ?? stat.path;
  const before: Record<string, unknown> = {};
  const after: Record<string, unknown> = {};
  const note = (key: string, from: unknown, to: unknown): void => void ([before[key], after[key]] = [from, to]);

  const owner = differs(wanted.owner, stat.owner, stat.uid);
  if (owner !== undefined) note('owner', stat.uid, owner);
  const group = differs(wanted.group, stat.group, stat.gid);
  if (group !== undefined) note('group', stat.gid, group);

  let mode: number | undefined;
  if (wanted.mode !== undefined && wanted.mode !== null && stat.type !== 'link') {
    mode = resolveMode(wanted.mode, { mode: stat.mode, isDirectory: stat.type === 'directory', umask: (await host.identity()).umask });
    if (mode !== stat.mode) note('mode', formatMode(stat.mode), formatMode(mode));
    // A new owner costs a file its set-ID bits, which then have to be set again.
    else if (!(mode & 0o6000) || (owner ?? group) === undefined) mode = undefined;
  }

  const wantsContext = stat.context && (await wantedContext(host, stat, wanted));
  const context = wantsContext === stat.context ? undefined : wantsContext;
  if (context) note('secontext', contextParts(stat.context!), contextParts(context));

  const flagged = wanted.attributes === undefined || stat.type === 'link' ? undefined : await flagChange(host, path, wanted.attributes);
  if (flagged) note('attributes', flagged.before, wanted.attributes);

  return Object.keys(after).length ? { path, owner, group, mode, context, flags: flagged?.flags, before, after } : undefined;
}

/** The owner, group and mode for a file or folder that is about to be made, or to replace `current`. */
export async function permissionsFor(host: Host, wanted: FileAttributes, current?: FileStat | 'directory'): Promise<Permissions> {
  const { uid, gid, umask } = await host.identity();
  const isDirectory = current === 'directory';
  // A file that takes the place of a link is a new one, and gets nothing from what the link led to.
  const overLink = !isDirectory && current?.type === 'link';
  const base = current && !isDirectory && !overLink ? current.mode : (isDirectory ? 0o777 : 0o666) & ~umask;
  const mode = wanted.mode === undefined || wanted.mode === null ? undefined : resolveMode(wanted.mode, { mode: base, isDirectory, umask });
  const { owner, group } = wanted;
  return overLink ? { owner: owner ?? String(uid), group: group ?? String(gid), mode: mode ?? base } : { owner, group, mode };
}

/** The attributes that `permissionsFor` leaves out: flags and the SELinux context. */
export function labelsOf({ attributes, seuser, serole, setype, selevel }: FileAttributes): FileAttributes {
  return { attributes, seuser, serole, setype, selevel };
}

async function setFlags(host: Host, { path, flags }: AttributeChange): Promise<void> {
  const { rc, stdout, stderr } = await host.exec(['chattr', flags!, operand(path)]);
  if (rc || stderr) fail('chattr failed', { path, details: `Error while setting attributes: ${stdout}${stderr}` });
}

export async function applyAttributes(host: Host, changes: readonly AttributeChange[]): Promise<void> {
  // An immutable file takes no other change, so flags come off first and go on last.
  await Promise.all([
    ...changes.filter(({ flags }) => flags?.startsWith('-')).map((entry) => setFlags(host, entry)),
    ...[...new Set(changes.flatMap(({ context }) => context ?? []))].flatMap((context) => {
      const paths = changes.filter((entry) => entry.context === context).map(({ path }) => operand(path));
      return inRuns(paths, (path) => path.length).map((run) => host.run(['chcon', '-h', context, ...run]));
    }),
    host.setPermissions(changes.filter(({ owner, group, mode }) => (owner ?? group ?? mode) !== undefined)),
    ...changes.filter(({ flags }) => flags && !flags.startsWith('-')).map((entry) => setFlags(host, entry)),
  ]);
}

/** Gives paths that were just made whatever they still lack, such as flags and a context, and tells how they then stand. */
export async function settleAttributes(host: Host, made: readonly (FileStat | undefined)[], wanted: FileAttributes): Promise<FileStat[]> {
  const stats = made.filter((stat) => stat !== undefined);
  const changes = (await Promise.all(stats.map((stat) => attributeChange(host, stat, wanted)))).filter((entry) => entry !== undefined);
  if (!changes.length) return stats;
  const applied = applyAttributes(host, changes);
  const [, after] = await Promise.all([applied, Promise.all(stats.map(({ path, resolved }) => host.stat(resolved ?? path)))]);
  return after.filter((stat) => stat !== undefined);
}

/** Prints the number of a user or group, given by name or number, if the host has it. */
const LOOK_UP = `case $1 in
  owner) id -u -- "$2" ;;
  *) { getent group -- "$2" || cat /etc/group; } | while IFS=: read -r name _ id _; do
    case $2 in "$name" | "$id") echo "$id" ;; esac
  done ;;
esac 2>/dev/null`;

async function lookUp(host: Host, key: 'owner' | 'group', name: string): Promise<number> {
  return parseInt((await host.script(LOOK_UP, [key, name])).stdout, 10);
}

/** For check mode, in which an earlier task may only have pretended to make them. */
export async function warnOfUnknownOwners({ host, task }: FileContext, wanted: FileAttributes): Promise<void> {
  await Promise.all(
    (
      [
        ['owner', 'user', 'uid'],
        ['group', 'group', 'gid'],
      ] as const
    ).map(async ([key, kind, id]) => {
      const name = wanted[key];
      if (!name || !Number.isNaN(await lookUp(host, key, name))) return;
      task.warn(
        `failed to look up ${kind} ${/^\d+$/.test(name) ? `with ${id} ` : ''}${name}. Create ${kind} up to this point in real play`,
      );
    }),
  );
}

/** Puts numbers for names in a diff, as Ansible shows them, and tells whether anything is then left to change. */
async function numberOwners(host: Host, { path, before, after }: AttributeChange): Promise<boolean> {
  await Promise.all(
    (['owner', 'group'] as const).map(async (key) => {
      const name = after[key];
      if (typeof name !== 'string') return;
      const id = /^\d+$/.test(name) ? Number(name) : await lookUp(host, key, name);
      const [tool, kind] = key === 'owner' ? ['chown', 'user'] : ['chgrp', 'group'];
      after[key] = Number.isNaN(id) ? fail(`${tool} failed: failed to look up ${kind} ${name}`, { path }) : id;
    }),
  );
  return Object.keys(after).some((key) => after[key] !== before[key]);
}

/** `attributeChange`, with its diff made ready where the task will show one. */
export async function reviewAttributes(context: FileContext, stat: Standing, wanted: FileAttributes): Promise<AttributeChange | undefined> {
  const needed = await attributeChange(context.host, stat, wanted);
  return needed && (context.task.checkMode || context.task.diffMode) && !(await numberOwners(context.host, needed)) ? undefined : needed;
}

/** Ansible makes a path first and then changes its attributes, which its messages and diffs show. This is that change. */
export async function reviewNewPath(
  context: FileContext,
  path: string,
  type: 'file' | 'directory',
  { owner, group, mode }: FileAttributes,
): Promise<AttributeChange | undefined> {
  if (context.task.checkMode) return undefined;
  const { user, uid, gid, umask } = await context.host.identity();
  // A user's own group nearly always has the user's name, and asking would cost a round trip.
  const names = { owner: user, group: context.task.diffMode ? '' : user };
  const fresh = { path, type, uid, gid, ...names, mode: (type === 'file' ? 0o666 : 0o777) & ~umask };
  const needed = await reviewAttributes(context, fresh, { owner, group, mode });
  if (!needed) return undefined;
  const differing = (side: object): Record<string, unknown> =>
    Object.fromEntries(Object.entries(side).filter(([key]) => needed.before[key] !== needed.after[key]));
  return { ...needed, before: differing(needed.before), after: differing(needed.after) };
}

export interface AttributesRequest {
  /** The path as it stands. Ask for it with `follow` to change what a link leads to. */
  readonly current: FileStat;
  readonly attributes: FileAttributes;
  readonly result?: Result;
}

/** The plan for "this path, which exists, shall have these attributes". */
export async function planAttributes(context: FileContext, { current, attributes, result }: AttributesRequest): Promise<Plan> {
  const { host } = context;
  const needed = await reviewAttributes(context, current, attributes);
  const known = { ...describeFile(current), ...result };
  if (!needed) return unchanged(known);
  const { path } = needed;
  return change({
    diff: { before: { path, ...needed.before }, after: { path, ...needed.after } },
    result: known,
    async apply() {
      const [, stat] = await Promise.all([applyAttributes(host, [needed]), host.stat(path)]);
      // Two names can share a number, in which case `chown` had nothing to do.
      const same = stat?.uid === current.uid && stat.gid === current.gid && stat.mode === current.mode;
      return { ...describeFile(stat), changed: !same || (needed.context ?? needed.flags) !== undefined };
    },
  });
}
