import { exact, type FileStat } from 'tsible/sdk';

export const checksumAlgorithmOption = {
  type: 'string',
  enum: ['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512'],
  default: 'sha1',
  aliases: ['checksum', 'checksum_algo'],
  description: 'The algorithm of the checksum.',
} as const;

/** The keys that `stat` and `find` both give for a path. */
export function statRecord(stat: FileStat): Record<string, unknown> {
  const { type, mode } = stat;
  const has = (bit: number): boolean => (mode & bit) !== 0;
  return {
    path: stat.path,
    mode: mode.toString(8).padStart(4, '0'),
    isdir: type === 'directory',
    ischr: type === 'character',
    isblk: type === 'block',
    isreg: type === 'file',
    isfifo: type === 'fifo',
    islnk: type === 'link',
    issock: type === 'socket',
    uid: stat.uid,
    gid: stat.gid,
    size: stat.size,
    inode: stat.inode,
    dev: stat.device,
    nlink: stat.links,
    atime: exact(stat.atime),
    mtime: exact(stat.mtime),
    ctime: exact(stat.ctime),
    wusr: has(0o200),
    rusr: has(0o400),
    xusr: has(0o100),
    wgrp: has(0o20),
    rgrp: has(0o40),
    xgrp: has(0o10),
    woth: has(0o2),
    roth: has(0o4),
    xoth: has(0o1),
    isuid: has(0o4000),
    isgid: has(0o2000),
    pw_name: stat.owner === String(stat.uid) ? undefined : stat.owner,
    gr_name: stat.group === String(stat.gid) ? undefined : stat.group,
    checksum: stat.checksum,
  };
}
