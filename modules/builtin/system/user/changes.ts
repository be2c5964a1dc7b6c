import { fail } from 'tsible/sdk';
import type { Group } from '../accounts.ts';
import { type Seen, wantedGroups } from './look.ts';
import type { Args } from './options.ts';

/** How an account differs from what the task asks. What is already right, or not asked for, is undefined. */
export interface Changes {
  readonly uid?: number;
  readonly gid?: number;
  readonly comment?: string;
  readonly home?: string;
  readonly shell?: string;
  readonly join: readonly string[];
  readonly leave: readonly string[];
  /** A new password hash, with `!` in front if it is locked. */
  readonly hash?: string;
  /** Locks or unlocks the present password. */
  readonly lock?: boolean;
  /** In days, as in /etc/shadow. */
  readonly expires?: number;
  readonly inactive?: number;
  readonly min?: number;
  readonly max?: number;
  readonly warn?: number;
}

const differing = <T>(wanted: T | undefined, current: T | undefined) => (wanted === current ? undefined : wanted);
const unlocked = (hash: string) => hash.replace(/^!+/, '');

function passwordChanges({ password, password_lock: lock, update_password }: Args, current: string | undefined): Partial<Changes> {
  const replaces =
    password !== undefined && (current === undefined || (update_password === 'always' && unlocked(current) !== unlocked(password)));
  if (!replaces) return { lock: current === undefined ? undefined : differing(lock, current.startsWith('!')) };
  if (/[:\n]/.test(password)) fail('The password hash cannot hold a colon or a line break.');
  return { hash: lock ? `!${password}` : password };
}

export function changesFor(args: Args, seen: Seen): Changes {
  const { account } = seen;
  const gid = args.group === undefined ? undefined : seen.group(args.group).gid;
  // BusyBox lists a user in the primary group too, which is no membership to join or leave.
  const counts = (group: Group) => !seen.busybox || group.gid !== (gid ?? account?.gid);
  const groups = wantedGroups(args)
    .map((name) => seen.group(name))
    .filter(counts)
    .map(({ name }) => name);
  const memberships = account?.memberships.filter(counts).map(({ name }) => name) ?? [];
  const expires = args.expires === undefined ? undefined : Math.max(-1, Math.floor(args.expires / 86_400));
  return {
    uid: differing(args.uid, account?.uid),
    gid: differing(gid, account?.gid),
    comment: differing(args.comment, account?.comment),
    home: differing(args.home, account?.home),
    shell: differing(args.shell, account?.shell),
    join: [...new Set(groups)].filter((name) => !memberships.includes(name)),
    leave: args.append ? [] : memberships.filter((name) => !groups.includes(name)),
    ...passwordChanges(args, account?.hash),
    expires: differing(expires, account?.aging.expires),
    inactive: differing(args.password_expire_account_disable, account?.aging.inactive),
    min: differing(args.password_expire_min, account?.aging.min),
    max: differing(args.password_expire_max, account?.aging.max),
    warn: differing(args.password_expire_warn, account?.aging.warn),
  };
}

const HASH_LENGTHS: Record<string, number> = { 1: 22, 5: 43, 6: 86, y: 43 };

/** Whether a password is in crypt's form, or is one of the usual marks for "no password". */
export function looksHashed(password: string): boolean {
  if (['', '*', '!', '*************'].includes(password)) return true;
  const [, scheme = '', ...rest] = password.split('$');
  const digest = rest.at(-1);
  return (
    digest !== undefined &&
    !/[:*!]/.test(password) &&
    /^[\w./=]*$/.test(digest) &&
    digest.length === (HASH_LENGTHS[scheme] ?? digest.length)
  );
}
