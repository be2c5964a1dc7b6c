/** A scenario of the shared roles runner as a workload. Its roles are not ours to ship, so they come from `ROLES_MIRROR`. */
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/playbook.ts';

/** As the runner does, so that the work does not depend on the age of the hosts' image. */
const PREPARE = `systemctl is-system-running --wait || :
systemctl stop apt-daily.timer apt-daily-upgrade.timer
echo 'APT::Install-Recommends "false";' >/etc/apt/apt.conf.d/00no-recommends
find /etc /var/lib/apt/lists ! -type l -exec touch {} +`;

export function publicRoles(name) {
  const mirror = process.env.ROLES_MIRROR;
  if (!mirror) return {};
  const scenario = join(ROOT, '../shared/conformance/roles/scenarios', name);
  const { repos, debs } = JSON.parse(readFileSync(join(scenario, 'scenario.json'), 'utf8'));
  const prepare = (folder, hosts) => {
    cpSync(scenario, folder, { recursive: true });
    for (const { repo, commit, path } of repos) {
      const input = execFileSync('git', ['--git-dir', join(mirror, repo.replace('/', '+'), 'repo'), 'archive', commit]);
      mkdirSync(join(folder, path), { recursive: true });
      execFileSync('tar', ['-x', '-C', join(folder, path)], { input });
    }
    hosts.sh('node1', PREPARE);
  };
  // Debian's Mitogen fails at a package name that comes from a template.
  return { [name]: { without: 'mitogen', hosts: { count: 1, systemd: true, debs }, prepare, args: ['site.yml'] } };
}
