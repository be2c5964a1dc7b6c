import { contextParts, defineModule, fail, operand, unchanged } from 'tsible/sdk';
import { EXPLAIN_ABSENCE, reasonIn } from './absence.ts';
import { checksumAlgorithmOption, statRecord } from './stat-record.ts';

/** Prints `KEY value` lines. */
const DETAILS = `p=$1
if [ -e "$p" ] || [ -L "$p" ]; then
  access=
  for flag in r w x; do [ -$flag "$p" ] && access=$access$flag; done
  echo "access $access"
  if [ -n "$2" ] && command -v file >/dev/null; then printf 'mime '; file -b --mime-type --mime-encoding "$p"; echo; fi
  if [ -n "$3" ] && command -v lsattr >/dev/null; then printf 'flags '; lsattr -vd "$p"; fi
else
  ${EXPLAIN_ABSENCE}
fi 2>/dev/null`;

const FLAG_NAMES: Readonly<Record<string, string>> = {
  A: 'noatime',
  a: 'append',
  c: 'compressed',
  C: 'nocow',
  d: 'nodump',
  D: 'dirsync',
  e: 'extents',
  E: 'encrypted',
  h: 'blocksize',
  i: 'immutable',
  I: 'indexed',
  j: 'journalled',
  N: 'inline',
  s: 'zero',
  S: 'synchronous',
  t: 'notail',
  T: 'blockroot',
  u: 'undelete',
  X: 'compressedraw',
  Z: 'compresseddirty',
};

function mimeRecord(details: string): object {
  const [, mimetype = 'unknown', charset = 'unknown'] = /^mime (\S+); charset=(\S+)/m.exec(details) ?? [];
  return { mimetype, charset };
}

function flagRecord(details: string): object {
  const [, version = null, shown = ''] = /^flags +(\d+) +(\S+)/m.exec(details) ?? [];
  const flags = shown.replaceAll('-', '');
  return { version, attributes: Array.from(flags).flatMap((flag) => FLAG_NAMES[flag] ?? []), attr_flags: flags };
}

export default defineModule({
  name: 'stat',
  summary: 'Describe a path on the host.',
  options: {
    path: { type: 'string', format: 'path', aliases: ['dest', 'name'], description: 'The path to describe.' },
    follow: { type: 'boolean', default: false, description: 'Describe what a symbolic link leads to.' },
    get_checksum: { type: 'boolean', default: true, description: "Give a file's checksum." },
    checksum_algorithm: checksumAlgorithmOption,
    get_mime: { type: 'boolean', default: true, aliases: ['mime', 'mime_type', 'mime-type'], description: 'Give the media type.' },
    get_attributes: { type: 'boolean', default: true, aliases: ['attr', 'attributes'], description: 'Give the flags that `lsattr` shows.' },
    get_selinux_context: { type: 'boolean', default: false, description: 'Give the SELinux context.' },
  },
  required: ['path'],
  returns: { stat: '`exists`, and for a path that does: its type, mode, owner, size, times, checksum and more.' },
  examples: '- stat:\n    path: /etc/motd\n  register: motd',

  async plan({ args, host }) {
    const [{ stdout: details }, stat] = await Promise.all([
      host.script(DETAILS, [operand(args.path), args.get_mime ? 'yes' : '', args.get_attributes ? 'yes' : '']),
      host.stat(args.path, { follow: args.follow, checksum: args.get_checksum ? args.checksum_algorithm : undefined }),
    ]);
    const problem = reasonIn(details);
    if (!stat) return problem ? fail(problem) : unchanged({ stat: { exists: false } });
    const access = /^access (\w*)/.exec(details)?.[1] ?? '';
    return unchanged({
      stat: {
        exists: true,
        ...statRecord(stat),
        blocks: stat.blocks,
        block_size: stat.blockSize,
        device_type: stat.deviceType,
        readable: access.includes('r'),
        writeable: access.includes('w'),
        executable: access.includes('x'),
        ...(stat.type === 'link' && { lnk_source: await host.realPath(args.path), lnk_target: stat.linkTarget }),
        ...(args.get_mime && mimeRecord(details)),
        ...(args.get_attributes && flagRecord(details)),
        ...(args.get_selinux_context && { selinux_context: stat.context ? contextParts(stat.context) : [null, null, null] }),
      },
    });
  },
});
