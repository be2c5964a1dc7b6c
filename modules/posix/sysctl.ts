import { change, defineModule, type ExecResult, fail, replaceFile, toBoolean, unchanged } from 'tsible/sdk';
import { words } from '../builtin/facts/survey.ts';
import { checkOperand, flag, runTool } from '../builtin/system/steps.ts';

function settingIn(line: string): [key: string, value: string] | undefined {
  const at = line.indexOf('=');
  return at < 0 || /^[#;]/.test(line) ? undefined : [line.slice(0, at).trim(), line.slice(at + 1).trim()];
}

/** The file with this key set once, or without it. Every setting is rewritten as `key=value`. */
function withSetting(lines: readonly string[], name: string, value: string | undefined): string {
  const first = lines.findIndex((line) => settingIn(line)?.[0] === name);
  const own = value === undefined ? [] : [`${name}=${value}`];
  const kept = lines.flatMap((line, at) =>
    at === first ? own : settingIn(line)?.[0] === name ? [] : (settingIn(line)?.join('=') ?? line),
  );
  return [...kept, ...(first < 0 ? own : [])].map((line) => `${line}\n`).join('');
}

/** Some releases of sysctl exit with 0 when the kernel refuses a value. */
const refused = ({ rc, stderr }: ExecResult) =>
  rc !== 0 || /^sysctl: setting key "[^"]+": (Invalid argument|Read-only file system)$/m.test(stderr);

export default defineModule({
  name: 'sysctl',
  summary: 'Set a kernel parameter in a sysctl file, and load it.',
  options: {
    name: { type: 'string', aliases: ['key'], description: 'The parameter, such as `net.ipv4.ip_forward`.' },
    value: { type: 'string', aliases: ['val'], description: 'Its value. Words for yes and no become 1 and 0.' },
    state: { type: 'string', enum: ['present', 'absent'], default: 'present', description: 'Whether the file should set it.' },
    sysctl_file: { type: 'string', format: 'path', default: '/etc/sysctl.conf', description: 'The file.' },
    reload: { type: 'boolean', default: true, description: 'Load the file if it changed, or if the kernel has another value.' },
    sysctl_set: { type: 'boolean', default: false, description: 'Also give the value straight to the kernel.' },
    ignoreerrors: { type: 'boolean', default: false, description: 'Pass over keys that the kernel does not know.' },
  },
  required: ['name'],
  requiredIf: [{ option: 'state', value: 'present', requires: ['value'] }],
  examples: `- sysctl:
    name: vm.swappiness
    value: 5`,

  async plan({ args, host }) {
    const { sysctl_file: path, reload, sysctl_set } = args;
    const name = args.name.trim() || fail('name cannot be blank');
    checkOperand('kernel parameter', name);
    const given = args.state === 'present' ? args.value?.trim() || fail('value cannot be blank') : undefined;
    if (given?.includes('\n')) fail('value cannot hold a line break');
    const value = given === undefined || toBoolean(given) === undefined ? given : String(Number(toBoolean(given)));
    const [before = '', current, live] = await Promise.all([
      host.readText(path),
      host.stat(path, { follow: true }),
      runTool(host, ['sysctl', '-e', '-n', name]),
    ]);
    const lines =
      before === ''
        ? []
        : before
            .replace(/\n$/, '')
            .split('\n')
            .map((line) => line.trim());
    const writes = lines.map(settingIn).findLast((setting) => setting?.[0] === name)?.[1] !== value;
    const stale = value !== undefined && words(live.stdout).join() !== words(value).join();
    if (!writes && !(stale && (reload || sysctl_set))) return unchanged();
    const after = writes ? withSetting(lines, name, value) : before;
    const tell = async (complaint: string, ...rest: string[]) => {
      const result = await runTool(host, ['env', 'LC_ALL=C', 'sysctl', ...flag('-e', args.ignoreerrors), ...rest]);
      if (refused(result)) fail(`${complaint}: ${result.stdout}${result.stderr}`);
    };
    return change({
      diff: { before, after, before_header: path, after_header: path },
      async apply() {
        if (sysctl_set && stale && live.rc === 0) await tell(`setting ${name} failed`, '-w', `${name}=${value}`);
        if (writes) await replaceFile(host, { path, content: after, current });
        if (reload) await tell('Failed to reload sysctl', '-p', path);
      },
    });
  },
});
