import type { Host } from 'tsible/sdk';

const WATCH = `[ -d /run/systemd/system ] || exit 0
for unit; do
  case $(systemctl show --property Type -- "$unit") in Type=simple | Type=exec) watched="$watched $unit" ;; esac
done
for _ in 1 2 3 4 5 6 7 8; do
  [ -n "$watched" ] && systemctl --quiet is-active -- $watched || break
  sleep 0.1
done`;

/**
 * systemd calls a simple service active as soon as it is forked, even one that is about to exit over its stock configuration.
 * Ansible is slow enough that later tasks find it failed, and start it. Without this wait they could find it active, and leave it to die.
 */
export async function awaitNewServices(host: Host, dpkgOutput: string): Promise<void> {
  const enabled = dpkgOutput.matchAll(/^Created symlink .*\.wants\/([\w@.-]+\.service)\b/gm);
  const units = [...new Set(Array.from(enabled, ([, unit = '']) => unit))];
  if (units.length > 0) await host.script(`( watched=; ${WATCH} )`, units);
}
