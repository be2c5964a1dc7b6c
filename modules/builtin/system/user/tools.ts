import type { Host } from 'tsible/sdk';
import { editEntry } from '../accounts.ts';
import { flag, type Step } from '../steps.ts';
import type { Changes } from './changes.ts';
import type { Seen } from './look.ts';
import type { Args } from './options.ts';

export interface Job {
  readonly host: Host;
  readonly args: Args;
  readonly seen: Seen;
  readonly changes: Changes;
}

/** A family of account tools. */
export interface Tools {
  remove(args: Args): Step;
  create(job: Job): Step[];
  modify(job: Job): Step[];
}

/** The command, if it has any options to act on. */
const ifAny = (program: string, flags: string[], name: string): Step[] => (flags.length > 0 ? [[program, ...flags, name]] : []);
const dateOf = (days: number | undefined) =>
  days === undefined ? undefined : days < 0 ? '' : new Date(days * 86_400_000).toISOString().slice(0, 10);

/** The hash goes on standard input, where other users cannot see it. */
function password({ args, changes: { hash } }: Job): Step[] {
  return hash === undefined ? [] : [{ argv: ['chpasswd', '-e'], stdin: `${args.name}:${hash}\n` }];
}

function aging({ args, changes: { min, max, warn } }: Job): Step[] {
  return ifAny('chage', [...flag('-m', min), ...flag('-M', max), ...flag('-W', warn)], args.name);
}

function details({ args, changes }: Job): string[] {
  return [
    ...flag('-u', changes.uid),
    ...flag('-o', changes.uid !== undefined && args.non_unique),
    ...flag('-g', changes.gid),
    ...flag('-c', changes.comment),
    ...flag('-d', changes.home),
    ...flag('-s', changes.shell),
    ...flag('-e', args.local ? undefined : dateOf(changes.expires)),
    ...flag('-f', changes.inactive),
  ];
}

function creationDefaults({ create_home, skeleton, umask, uid_min, uid_max }: Args): string[] {
  const home = create_home ? [...flag('-k', skeleton), ...flag('-K', umask, 'UMASK=')] : [];
  return [...home, ...flag('-K', uid_min, 'UID_MIN='), ...flag('-K', uid_max, 'UID_MAX=')];
}

function adjustments(job: Job): string[] {
  const { home, lock } = job.changes;
  return [...details(job), ...flag('-m', home !== undefined && job.args.move_home), ...flag(lock ? '-L' : '-U', lock !== undefined)];
}

function newAccount(job: Job, withoutOwnGroup: string): string[] {
  const { args, seen } = job;
  return [
    ...details(job),
    ...flag('-Z', args.seuser),
    ...flag(withoutOwnGroup, args.group === undefined && seen.hasOwnGroup),
    ...flag('-M', !args.create_home),
    ...flag('-r', args.system),
    ...creationDefaults(args),
  ];
}

export const shadowTools: Tools = {
  remove: ({ force, remove, name }) => ['userdel', ...flag('-f', force), ...flag('-r', remove), name],
  create(job) {
    const {
      args,
      changes: { join },
    } = job;
    const add = ['useradd', ...newAccount(job, '-N'), ...flag('-G', join.join() || undefined), ...flag('-m', args.create_home), args.name];
    return [add, ...password(job), ...aging(job)];
  },
  modify(job) {
    const {
      args,
      seen,
      changes: { join, leave },
    } = job;
    const kept = seen.account?.memberships.map(({ name }) => name).filter((name) => !leave.includes(name)) ?? [];
    const groups = leave.length > 0 ? ['-G', [...kept, ...join].join()] : join.length > 0 ? ['-a', '-G', join.join()] : [];
    return [...ifAny('usermod', [...adjustments(job), ...groups], args.name), ...password(job), ...aging(job)];
  },
};

function libuserRest(job: Job): Step[] {
  const {
    args: { name },
    changes: { expires, join, leave },
  } = job;
  return [
    ...ifAny('lchage', flag('-E', expires), name),
    ...join.map((group) => ['lgroupmod', '-M', name, group]),
    ...leave.map((group) => ['lgroupmod', '-m', name, group]),
    ...password(job),
    ...aging(job),
  ];
}

export const libuserTools: Tools = {
  remove: ({ remove, name }) => ['luserdel', ...flag('-r', remove), name],
  create: (job) => [['luseradd', ...newAccount(job, '-n'), job.args.name], ...libuserRest(job)],
  modify: (job) => [...ifAny('lusermod', adjustments(job), job.args.name), ...libuserRest(job)],
};

function edit({ host, args }: Job, database: string, fields: Record<number, string | number | undefined>): Step[] {
  return Object.values(fields).some((value) => value !== undefined) ? [() => editEntry(host, database, args.name, fields)] : [];
}

/** BusyBox has no usermod or chage, so the files are edited. */
function busyboxRest(job: Job): Step[] {
  const {
    args: { name },
    seen,
    changes: { join, leave, lock, min, max, warn, inactive, expires },
  } = job;
  const days = [min, max, warn, inactive, expires].map(
    (value, index) => [index + 3, value !== undefined && value < 0 ? '' : value] as const,
  );
  const hash = seen.account?.hash ?? '';
  // Unlocking an account that has no password would let anyone in.
  const relocked = lock ? `!${hash}` : lock === false && hash.length > 1 ? hash.slice(1) : undefined;
  return [
    ...join.map((group) => ['addgroup', name, group]),
    ...leave.map((group) => ['delgroup', name, group]),
    ...password(job),
    ...edit(job, 'shadow', { 1: relocked, ...Object.fromEntries(days) }),
  ];
}

export const busyboxTools: Tools = {
  remove: ({ remove, name }) => ['deluser', ...flag('--remove-home', remove), name],
  create(job) {
    const { args, seen } = job;
    const group = args.group === undefined ? undefined : seen.group(args.group).name;
    const flags = [flag('-u', args.uid), flag('-G', group), flag('-g', args.comment), flag('-h', args.home), flag('-s', args.shell)].flat();
    return [
      ['adduser', '-D', ...flags, ...flag('-H', !args.create_home), ...flag('-S', args.system), ...creationDefaults(args), args.name],
      ...busyboxRest(job),
    ];
  },
  modify(job) {
    const {
      args,
      seen: { account, homeExists },
      changes: { uid, gid, comment, home, shell },
    } = job;
    const move = account && home !== undefined && args.move_home && !homeExists ? [['mv', '--', account.home, home]] : [];
    return [...move, ...edit(job, 'passwd', { 2: uid, 3: gid, 4: comment, 5: home, 6: shell }), ...busyboxRest(job)];
  },
};
