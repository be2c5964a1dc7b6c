import { fail, type Host } from 'tsible/sdk';
import type { Account } from './look.ts';
import type { Args } from './options.ts';

/** The mode comes from login.defs, as it does for useradd. */
const MAKE_HOME = `set -e; home=$1 skeleton=$2 mode=755
[ -r /etc/login.defs ] && while read -r key value; do
  case $key in HOME_MODE) mode=$value; break ;; UMASK) mode=$(printf %o $((0777 & ~0$value))); esac
done </etc/login.defs
mkdir -p -- "$home"
[ ! -d "$skeleton" ] || cp -RPp -- "$skeleton/." "$home"
chmod "$mode" "$home"
[ -z "$3" ] || chown -Rh "$3" "$home"`;

/** Without an account yet, the folder stays root's. */
export async function makeHome(host: Host, path: string, { skeleton = '/etc/skel' }: Args, account?: Account): Promise<void> {
  const { rc, stderr } = await host.script(MAKE_HOME, [path, skeleton, account ? `${account.uid}:${account.gid}` : '']);
  if (rc !== 0) fail(`Could not create the home folder ${path}: ${stderr.trim()}`);
}

/**
 * The pair is made beside its place and then moved in, so that a failure costs no existing key.
 * Away from any terminal, ssh-keygen reads the passphrase from standard input.
 */
const MAKE_KEY = `set -e; key=$1 owner=$2 comment=\${3-}; folder=\${key%/*}; shift 3
command -v ssh-keygen >/dev/null || { echo 'Failed to find required executable "ssh-keygen"' >&2; exit 127; }
[ -e "$folder/" ] || { mkdir -m 700 "$folder"; chown -h "$owner" "$folder"; }
work=$(mktemp -d "$folder/.key.XXXXXX"); trap 'rm -rf "$work"' EXIT
cd "$work"
SSH_ASKPASS_REQUIRE=never DISPLAY= $(command -v setsid) ssh-keygen -q -C "\${comment:-ansible-generated on $(uname -n)}" -f key "$@"
chown -h "$owner" key key.pub; mv -f key "$key"; mv -f key.pub "$key.pub"`;

export async function makeKey(host: Host, path: string, args: Args, { uid, gid }: Account): Promise<void> {
  const { ssh_key_passphrase: passphrase, ssh_key_bits: bits } = args;
  const flags = ['-t', args.ssh_key_type, ...(bits > 0 ? ['-b', String(bits)] : []), ...(passphrase ? [] : ['-N', ''])];
  const stdin = passphrase ? `${passphrase}\n${passphrase}\n` : undefined;
  const { rc, stderr } = await host.script(MAKE_KEY, [path, `${uid}:${gid}`, args.ssh_key_comment ?? '', ...flags], { stdin });
  if (rc !== 0) fail(stderr, { name: args.name, rc });
}
