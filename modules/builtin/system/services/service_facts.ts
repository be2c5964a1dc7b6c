import { defineModule, skip, unchanged } from 'tsible/sdk';
import { lines, pairs, survey, type Survey, words } from '../../facts/survey.ts';

/** One `show` covers all the unit files; a template has no state to ask for. */
const LOOK = `if has chkconfig; then
  part chkconfig; chkconfig --list | while read -r name levels; do
    case $levels in *3:o*) service "$name" status >/dev/null; echo "$name $? $levels"; esac
  done
elif has rc-status; then part openrc; rc-status -a -s -m; part runlevels; rc-update show -v
elif has service; then part sysv; service --status-all
fi
if [ -d /run/systemd/system ] && has systemctl; then
  part units; systemctl list-units --no-pager --type service --all --plain --no-legend --full
  part "unit files"; files=$(systemctl list-unit-files --no-pager --type service --all --no-legend --full); printf '%s\\n' "$files"
  set -f; set --; for word in $files; do case $word in *@.service) ;; *.service) set -- "$@" "$word"; esac; done
  part states; systemctl show --property=Names,ActiveState -- "$@"
fi`;

interface Service {
  name: string;
  state: string;
  status?: string;
  runlevels?: string[] | null;
  source: string;
}

function scriptServices(seen: Survey): Service[] {
  const runlevels = new Map(pairs(seen.output('runlevels'), '|'));
  return [
    ...Array.from(seen.output('sysv')?.matchAll(/\[ ([+-]) \]\s+(.+)/g) ?? [], ([, sign, name = '']) => ({
      name,
      state: sign === '+' ? 'running' : 'stopped',
      source: 'sysv',
    })),
    ...lines(seen.output('chkconfig'))
      .map(words)
      .map(([name = '', rc, ...levels]) => ({
        name,
        state: rc === '0' ? 'running' : 'stopped',
        status: levels.includes('3:on') ? 'enabled' : 'disabled',
        source: 'sysv',
      })),
    ...lines(seen.output('openrc'))
      .map((line) => words(line.replace(/[[\]]/g, '')))
      .filter(([name = '']) => runlevels.has(name))
      .map(([name = '', state = '']) => ({
        name,
        runlevels: runlevels.get(name) ? words(runlevels.get(name)) : null,
        state,
        source: 'openrc',
      })),
  ];
}

const TROUBLES = ['not-found', 'masked', 'failed'];

function unitServices(seen: Survey): Service[] {
  const units = new Map<string, Service>();
  for (const [name = '', load = '', active = '', sub] of lines(seen.output('units')).map(words)) {
    units.set(name, {
      name,
      state: sub === 'running' ? sub : 'stopped',
      status: TROUBLES.includes(load) ? load : active,
      source: 'systemd',
    });
  }
  const states = new Map(
    (seen.output('states') ?? '').split('\n\n').flatMap((block) => {
      const properties = new Map(pairs(block, '='));
      return words(properties.get('Names')).map((name) => [name, properties.get('ActiveState')] as const);
    }),
  );
  for (const [name = '', status] of lines(seen.output('unit files')).map(words)) {
    const unit = units.get(name) ?? { name, state: states.get(name) ?? 'unknown', status, source: 'systemd' };
    units.set(name, TROUBLES.includes(unit.status ?? '') ? unit : { ...unit, status });
  }
  return [...units.values()];
}

export default defineModule({
  name: 'service_facts',
  summary: "List the host's services and their states, as the fact `services`.",
  options: {},
  returns: { ansible_facts: '`services`: the name, state, status and source of each service, by name.' },
  examples: `- service_facts:
- debug:
    var: ansible_facts.services['cron.service'].state`,

  async plan({ host }) {
    const seen = await survey(host, [{ script: LOOK }]);
    const services = [...scriptServices(seen), ...unitServices(seen)];
    if (services.length === 0) return skip('Failed to find any services. This can be due to privileges or some other configuration issue.');
    return unchanged({ ansible_facts: { services: Object.fromEntries(services.map((service) => [service.name, service])) } });
  },
});
