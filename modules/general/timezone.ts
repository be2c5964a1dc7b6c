import { change, defineModule, fail, type Host, unchanged } from 'tsible/sdk';
import { lines, survey, type Survey } from '../builtin/facts/survey.ts';
import { withLine } from '../builtin/system/setting-line.ts';
import { type Step, takeSteps } from '../builtin/system/steps.ts';

const ZONES = '/usr/share/zoneinfo';
const SYSCONFIG = '/etc/sysconfig/clock';

const probe = {
  files: ['/etc/timezone', SYSCONFIG, '/etc/adjtime'],
  exists: ['/run/systemd/system', '/etc/localtime', '/etc/sysconfig'],
  links: ['/etc/localtime'],
  programs: ['timedatectl', 'dpkg-reconfigure'],
  script: `[ -f "${ZONES}/$1" ] && part known
[ ! -L /etc/localtime ] && cmp -s /etc/localtime "${ZONES}/$1" && part copy`,
};

const usesSystemd = (seen: Survey) => seen.exists('/run/systemd/system') && seen.has('timedatectl');
const usesSysconfig = (seen: Survey) => seen.exists('/etc/sysconfig') && !seen.has('dpkg-reconfigure');

/** Without systemd a zone counts as set only if the configuration and /etc/localtime agree. */
function currentZone(seen: Survey, wanted: string): string {
  const linked = /zoneinfo\/(.*)/.exec(seen.link('/etc/localtime') ?? '')?.[1];
  if (usesSystemd(seen)) return linked ?? (seen.exists('/etc/localtime') ? 'n/a' : 'UTC');
  const configured = usesSysconfig(seen)
    ? /^(?:TIME)?ZONE\s*=\s*"?([^"\s]+)/m.exec(seen.text(SYSCONFIG) ?? '')?.[1]
    : lines(seen.text('/etc/timezone'))[0];
  // Recent Debian releases have dropped /etc/timezone.
  if (configured === undefined && seen.has('dpkg-reconfigure')) return linked ?? 'n/a';
  return configured === wanted ? (linked ?? (seen.parts.has('copy') ? wanted : 'n/a')) : (configured ?? 'n/a');
}

function zoneSteps(host: Host, seen: Survey, name: string): Step[] {
  if (usesSystemd(seen)) return [['timedatectl', 'set-timezone', name]];
  const variable = /^TIMEZONE\s*=/m.test(seen.text(SYSCONFIG) ?? '') ? 'TIMEZONE' : 'ZONE';
  const configure = async () =>
    usesSysconfig(seen)
      ? host.write(SYSCONFIG, withLine(await host.readText(SYSCONFIG), /^(TIME)?ZONE\s*=/, `${variable}="${name}"`))
      : host.write('/etc/timezone', `${name}\n`, { unsafe: true });
  const debconf = seen.has('dpkg-reconfigure') ? [['dpkg-reconfigure', '--frontend', 'noninteractive', 'tzdata']] : [];
  return [configure, ['ln', '-sf', `${ZONES}/${name}`, '/etc/localtime'], ...debconf];
}

export default defineModule({
  name: 'timezone',
  summary: "Set a Linux host's time zone, or which time its hardware clock keeps.",
  options: {
    name: { type: 'string', description: 'The zone, such as `Europe/Lisbon`.' },
    hwclock: { type: 'string', enum: ['local', 'UTC'], aliases: ['rtc'], description: 'The time that the hardware clock keeps.' },
  },
  requiredOneOf: [['hwclock', 'name']],
  examples: `- timezone:
    name: Asia/Tokyo`,

  async plan({ args: { name, hwclock }, host }) {
    const look = () => survey(host, [probe], [name ?? '']);
    const [seen, { system }] = await Promise.all([look(), host.identity()]);
    if (system !== 'Linux') fail(`timezone is not supported on ${system}.`);
    if (name !== undefined && (!seen.parts.has('known') || name.includes('..')))
      fail(`Error message:\ngiven timezone "${name}" is not available`);
    const stateOf = (now: Survey) => ({
      name: name && currentZone(now, name),
      hwclock: hwclock && (lines(now.text('/etc/adjtime'))[2] === 'LOCAL' ? 'local' : 'UTC'),
    });
    const diff = { before: stateOf(seen), after: { name, hwclock } };
    const steps = name === undefined || diff.before.name === name ? [] : zoneSteps(host, seen, name);
    if (diff.before.hwclock !== hwclock) {
      const local = hwclock === 'local';
      steps.push(
        usesSystemd(seen)
          ? ['timedatectl', 'set-local-rtc', local ? 'yes' : 'no']
          : ['hwclock', '--systohc', local ? '--localtime' : '--utc'],
      );
    }
    if (steps.length === 0) return unchanged({ diff });
    return change({
      diff,
      result: { diff },
      async apply() {
        const now = stateOf((await takeSteps(host, steps, {}, look)).after);
        if (now.name !== name || now.hwclock !== hwclock) fail(`still not desired state, though changes have made: ${JSON.stringify(now)}`);
        return { msg: steps.flatMap((step) => (Array.isArray(step) ? `executed \`${step.join(' ')}\`` : [])).join('\n') };
      },
    });
  },
});
