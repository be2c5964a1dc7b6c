import { posix } from 'node:path';
import { change, decodeText, defineModule, describeFile, fail, type Host, linesOf, operand, unchanged } from 'tsible/sdk';

const KEY_TYPE = /(?:(?:webauthn-)?sk-)?(?:ssh-(?:rsa|dss|ed25519|xmss|mldsa)|ecdsa-sha2-nistp|rsa-sha2-)[\w.@-]*/;
const KEY_LINE = new RegExp(`^(?:(.*?)\\s)??(${KEY_TYPE.source})\\s+(\\S+)(.*)$`);

/** Prints the user's number, group and home and whether the key folder's parent exists, each on a line, and then the key file. */
const LOOK = `uid=$(id -u -- "$1" 2>/dev/null) && gid=$(id -g -- "$1")
case $1 in *[!A-Za-z0-9_.-]*) home=$(getent passwd "$1" | cut -d: -f6) ;; *) eval "home=~$1" ;; esac
case $home in '~'*) uid= ;; esac
printf '%s\\n' "$uid" "$gid" "$home"
[ -e "\${3:-$home/}" ] && echo there || echo
file=\${2:-$home/.ssh/authorized_keys}
[ ! -e "$file" ] || exec cat "$file"`;

interface Key {
  readonly options: string;
  readonly type: string;
  readonly blob: string;
  readonly comment: string;
}

function parseKey(line: string): Key | undefined {
  const text = line.trim().replaceAll('\\#', '#');
  const [, options = '', type, blob, comment = ''] = text.startsWith('#') ? [] : (KEY_LINE.exec(text) ?? []);
  return blob === undefined ? undefined : { options: options.trim(), type: type!, blob, comment: comment.trim().replace(/\s+/g, ' ') };
}

/** Options mean the same in any order. */
function optionSet({ options }: Key): string {
  return (options.match(/(?:[^,"']|"[^"]*"|'[^']*')+/g) ?? []).sort().join();
}

function isSame(one: Key, other: Key): boolean {
  return one.type === other.type && one.comment === other.comment && optionSet(one) === optionSet(other);
}

/** The file's text with these keys put in or taken out. Lines that are not about them stay as they are. */
function editKeys(text: string, keys: readonly Key[], present: boolean, exclusive: boolean): string {
  const wanted = new Map(keys.map((key) => [key.blob, key]));
  const held = new Set<Key>();
  const kept = linesOf(text)
    .filter((line) => {
      const key = parseKey(line);
      const match = key && wanted.get(key.blob);
      if (!match) return !(present && exclusive);
      return present && isSame(key, match) && held.add(match);
    })
    .join('');
  const added = present ? [...wanted.values()].filter((key) => !held.has(key)) : [];
  const lines = added.map(({ options, type, blob, comment }) => `${options && `${options} `}${type} ${blob} ${comment}\n`);
  return (lines.length ? kept.replace(/[^\n]$/, '$&\n') : kept) + lines.join('');
}

async function keyText(host: Host, key: string, validateCerts: boolean): Promise<string> {
  if (key.startsWith('file:')) {
    const path = decodeURIComponent(new URL(key).pathname);
    return (await host.readText(path)) ?? fail(`Path to a key file not found: ${path}`);
  }
  if (!/^https?:/.test(key)) return key;
  const { fetchUrl } = await import('../builtin/network/http/fetch.ts');
  const { status, body } = await fetchUrl(host, { url: key, validate_certs: validateCerts });
  return status === 200 ? decodeText(body) : fail(`Error getting key from: ${key}`);
}

async function writeKeys(host: Host, path: string, text: string, owners: { owner: string; group: string }, folder?: string): Promise<void> {
  await Promise.all([
    folder === undefined ? undefined : host.makeDirectory(folder, { ...owners, mode: 0o700 }),
    host.script('[ -d "$1" ] || mkdir -p "$1"', [operand(posix.dirname(path))]),
    host.write(path, text, { ...owners, mode: 0o600 }),
    // sshd may read only what SELinux has labelled as its own.
    host.script('[ ! -e /sys/fs/selinux/enforce ] || restorecon "$@"', [folder ?? path, path].map(operand)),
  ]);
}

export default defineModule({
  name: 'authorized_key',
  summary: "Keep SSH public keys in, or out of, a user's authorized_keys.",
  options: {
    user: { type: 'string', description: 'The user whose keys they are.' },
    key: { type: 'string', description: 'The keys, one to a line, or an `https:` or `file:` URL that gives them.' },
    state: { type: 'string', enum: ['absent', 'present'], default: 'present', description: 'Whether the keys should be there.' },
    path: { type: 'string', format: 'path', description: "The file; by default `.ssh/authorized_keys` in the user's home." },
    manage_dir: { type: 'boolean', default: true, description: "Make the file's folder, and make it the user's alone." },
    key_options: { type: 'string', description: 'The options to put before each key.' },
    comment: { type: 'string', description: 'The comment to put after each key.' },
    exclusive: { type: 'boolean', default: false, description: 'Remove every other line.' },
    validate_certs: { type: 'boolean', default: true, description: "Check the server's certificate." },
    follow: { type: 'boolean', default: false, description: 'Write through a symbolic link, instead of replacing it.' },
  },
  required: ['user', 'key'],
  returns: { keyfile: 'The file that holds the keys.' },
  examples: "- authorized_key:\n    user: deploy\n    key: \"{{ lookup('file', 'deploy.pub') }}\"",

  async plan({ args, host, task }) {
    const [look, given, stat] = await Promise.all([
      host.script(LOOK, [args.user, ...(args.path ? [args.path, posix.dirname(posix.dirname(args.path))].map(operand) : [])]),
      keyText(host, args.key, args.validate_certs),
      host.stat(args.path ?? ''),
    ]);
    const [, owner = '', group = '', home, hasHome, before = ''] =
      /^(.*)\n(.*)\n(.*)\n(.*)\n([^]*)$/.exec(decodeText(look.stdoutBytes)) ?? [];
    if (!owner && !task.checkMode) fail(`Failed to lookup user ${args.user}: no such user`);
    if (!owner && !args.path) fail('Either user must exist or you must provide full path to key file in check mode');
    const named = args.path ?? posix.join(home!, '.ssh/authorized_keys');
    if (look.rc) fail(`Permission denied on file or path for authorized keys file: ${named}`);
    const keyfile = args.follow ? await host.realPath(named) : named;

    const keys = given
      .split(/\r?\n/)
      .filter((line) => line.trim() && !line.startsWith('#'))
      .map((line) => {
        const key = parseKey(line) ?? fail(`invalid key specified: ${line}`);
        return { ...key, options: args.key_options ?? key.options, comment: args.comment ?? key.comment };
      });
    const after = editKeys(before, keys, args.state === 'present', args.exclusive);
    const result = { ...args, path: args.path ?? null, key_options: args.key_options ?? null, comment: args.comment ?? null, keyfile };
    if (after === before) return unchanged({ ...result, ...describeFile(stat) });
    return change({
      diff: { before_header: keyfile, after_header: keyfile, before, after },
      result,
      async apply() {
        const folder = args.manage_dir ? posix.dirname(named) : undefined;
        // A missing home is not made here, where it would belong to the wrong user.
        if (folder !== undefined && !hasHome) fail(`Failed to create directory ${folder} : No such file or directory`);
        const [, written] = await Promise.all([writeKeys(host, keyfile, after, { owner, group }, folder), host.stat(args.path ?? '')]);
        return describeFile(written);
      },
    });
  },
});
