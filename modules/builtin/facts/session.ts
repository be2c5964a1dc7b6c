import { LOOKUP_FUNCTION } from '../system/accounts.ts';
import type { Collector } from './collector.ts';
import { lines, words } from './survey.ts';

export const env: Collector = { name: 'env', minimal: true, collect: ({ environment }) => ({ env: new Map(environment) }) };

export const user: Collector = {
  name: 'user',
  aliases: words('user_id user_uid user_gid user_gecos user_dir user_shell real_user_id effective_user_id effective_group_ids'),
  minimal: true,
  probes: [{ script: `${LOOKUP_FUNCTION}\npart user; lookup passwd "\${LOGNAME:-$USER}" || lookup passwd "$(id -u)" id` }],
  collect({ seen, identity, environment }) {
    const [name = identity.user, , uid, gid, gecos = '', home = identity.home, shell] = lines(seen.output('user'))[0]?.split(':') ?? [];
    return {
      user_id: environment.get('LOGNAME') || environment.get('USER') || name,
      user_uid: Number(uid ?? identity.uid),
      user_gid: Number(gid ?? identity.gid),
      user_gecos: gecos,
      user_dir: home,
      user_shell: shell ?? environment.get('SHELL') ?? '',
      real_user_id: identity.uid,
      effective_user_id: identity.uid,
      real_group_id: identity.gid,
      effective_group_id: identity.gid,
    };
  },
};

const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

/** The name of the zone's summer time is whichever of January's and July's is further ahead. */
const CLOCK = `part clock; now=$(date '+%z %Z %s %Y %W %N'); echo "$now"
case $now in *' UTC '*) ;; *) for month in 01 07; do date -d "$(date +%Y)-$month-15" '+%z %Z'; done; esac`;

export const clock: Collector = {
  name: 'date_time',
  minimal: true,
  probes: [{ script: CLOCK }],
  collect({ seen }) {
    const [now = [], ...seasons] = lines(seen.output('clock')).map(words);
    const [offset = '+0000', zone, epoch = '0', year, weeknumber, nanoseconds = ''] = now;
    const micro = /^\d{9}$/.test(nanoseconds) ? nanoseconds.slice(0, 6) : '000000';
    const minutes = Math.trunc(Number(offset) / 100) * 60 + (Number(offset) % 100);
    const local = new Date((Number(epoch) + minutes * 60) * 1000);
    const [date = '', time = ''] = local.toISOString().split(/[T.]/);
    const [, month, day, hour, minute, second] = `${date}-${time}`.split(/[-:]/);
    const utc = new Date(Number(epoch) * 1000).toISOString().slice(0, 19);
    const basic = `${date}T${time}`.replace(/[-:]/g, '');
    return {
      date_time: {
        year,
        month,
        weekday: WEEKDAYS[local.getUTCDay()],
        weekday_number: String(local.getUTCDay()),
        weeknumber,
        day,
        hour,
        minute,
        second,
        epoch,
        epoch_int: epoch,
        date,
        time,
        iso8601_micro: `${utc}.${micro}Z`,
        iso8601: `${utc}Z`,
        iso8601_basic: basic + micro,
        iso8601_basic_short: basic,
        tz: zone,
        tz_dst: seasons.sort((a, b) => Number(b[0]) - Number(a[0]))[0]?.[1] ?? zone,
        tz_offset: offset,
      },
    };
  },
};

const ROOT_INODES: Record<string, number> = { btrfs: 256, xfs: 128 };

export const chroot: Collector = {
  name: 'chroot',
  aliases: ['is_chroot'],
  probes: [
    {
      files: ['/proc/self/mounts'],
      links: ['/'],
      script: '[ -e /proc/1/root/. ] && { part chroot; [ / -ef /proc/1/root/. ] || echo yes; }',
    },
  ],
  collect({ seen, environment }) {
    if (environment.get('debian_chroot')) return { is_chroot: true };
    if (seen.output('chroot') !== undefined) return { is_chroot: seen.output('chroot') === 'yes' };
    // Only root may look at process 1. A file system's own top folder has a well-known inode.
    const type =
      lines(seen.text('/proc/self/mounts'))
        .map(words)
        .findLast((mount) => mount[1] === '/')?.[2] ?? '';
    return { is_chroot: seen.inode('/') !== (ROOT_INODES[type] ?? 2) };
  },
};
