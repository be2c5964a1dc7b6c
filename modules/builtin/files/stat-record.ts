import { exact, type FileStat } from 'tsible/sdk';

const TYPE_KEYS = {
  isdir: 'directory',
  ischr: 'character',
  isblk: 'block',
  isreg: 'file',
  isfifo: 'fifo',
  islnk: 'link',
  issock: 'socket',
} as const;

const BIT_KEYS = {
  wusr: 0o200,
  rusr: 0o400,
  xusr: 0o100,
  wgrp: 0o20,
  rgrp: 0o40,
  xgrp: 0o10,
  woth: 0o2,
  roth: 0o4,
  xoth: 0o1,
  isuid: 0o4000,
  isgid: 0o2000,
};

export const checksumAlgorithmOption = {
  type: 'string',
  enum: ['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512'],
  default: 'sha1',
  aliases: ['checksum', 'checksum_algo'],
  description: 'The algorithm of the checksum.',
} as const;

/** The keys that `stat` and `find` both give for a path. */
export function statRecord(stat: FileStat): Record<string, unknown> {
  return {
    path: stat.path,
    mode: stat.mode.toString(8).padStart(4, '0'),
    ...Object.fromEntries(Object.entries(TYPE_KEYS).map(([key, type]) => [key, stat.type === type])),
    uid: stat.uid,
    gid: stat.gid,
    size: stat.size,
    inode: stat.inode,
    dev: stat.device,
    nlink: stat.links,
    atime: exact(stat.atime),
    mtime: exact(stat.mtime),
    ctime: exact(stat.ctime),
    ...Object.fromEntries(Object.entries(BIT_KEYS).map(([key, bit]) => [key, (stat.mode & bit) !== 0])),
    pw_name: stat.owner === String(stat.uid) ? undefined : stat.owner,
    gr_name: stat.group === String(stat.gid) ? undefined : stat.group,
    checksum: stat.checksum,
  };
}
