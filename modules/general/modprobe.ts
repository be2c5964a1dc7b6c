import { posix } from 'node:path';
import { change, defineModule, escapeRegex, fail, type Host, splitWords, unchanged } from 'tsible/sdk';
import { baseName, lines, survey, type Survey, words } from '../builtin/facts/survey.ts';
import { checkOperand, runTool } from '../builtin/system/steps.ts';

const AT_BOOT = '/etc/modules-load.d';
const OPTIONS = '/etc/modprobe.d';

const probe = {
  files: ['/proc/modules', `${AT_BOOT}/*`, `${OPTIONS}/*`],
  script: 'need modprobe; read -r release </proc/sys/kernel/osrelease; part builtin; cat "/lib/modules/$release/modules.builtin"',
};

/** The kernel does not tell `-` from `_` in a module's name. */
function isLoaded(seen: Survey, name: string): boolean {
  const loaded = lines(seen.text('/proc/modules')).map((line) => words(line)[0] ?? '');
  const builtIn = lines(seen.output('builtin')).map((path) => baseName(path).replace(/\.ko$/, ''));
  return [...loaded, ...builtIn].some((other) => other.replaceAll('-', '_') === name.replaceAll('-', '_'));
}

/** A file to change: its lines that match are commented out, and others added. */
interface Edit {
  readonly path: string;
  readonly disable: RegExp;
  readonly add?: readonly string[];
}

function editsFor(seen: Survey, name: string, params: readonly string[], persistent: boolean): Edit[] {
  const find = (folder: string, disable: RegExp) =>
    seen
      .names(folder)
      .map((file) => `${folder}/${file}`)
      .map((path) => ({ path, disable, found: Array.from(seen.text(path)?.matchAll(disable) ?? [], (match) => match[1] ?? '') }))
      .filter(({ found }) => found.length > 0);
  const loadLine = new RegExp(`^ *${escapeRegex(name)} *(?:[#;].*)?$`, 'gm');
  const optionLine = new RegExp(`^options ${escapeRegex(name)} (\\w+=\\S+) *(?:[#;].*)?$`, 'gm');
  const [loads, settings] = [find(AT_BOOT, loadLine), find(OPTIONS, optionLine)];
  if (!persistent) return [...loads, ...settings];
  const edits: Edit[] = loads.length > 0 ? [] : [{ path: `${AT_BOOT}/${name}.conf`, disable: loadLine, add: [name] }];
  const sorted = (list: readonly string[]) => [...new Set(list)].sort().join(' ');
  if (sorted(settings.flatMap(({ found }) => found)) === sorted(params)) return edits;
  return [
    ...edits,
    ...settings,
    { path: `${OPTIONS}/${name}.conf`, disable: optionLine, add: params.map((param) => `options ${name} ${param}`) },
  ];
}

async function applyEdit(host: Host, { path, disable, add = [] }: Edit): Promise<void> {
  const [before = '', real] = await Promise.all([host.readText(path), host.realPath(path), host.makeDirectory(posix.dirname(path))]);
  const kept = before.replace(disable, '#$&').replace(/(?<=[^\n])$/, '\n');
  await host.write(real, kept + add.map((line) => `${line}\n`).join(''));
}

export default defineModule({
  name: 'modprobe',
  summary: 'Load or unload a kernel module, now and at boot.',
  options: {
    name: { type: 'string', description: 'The kernel module.' },
    state: { type: 'string', enum: ['absent', 'present'], default: 'present', description: 'Whether it should be loaded.' },
    params: { type: 'string', default: '', description: 'Its parameters, as `key=value` words.' },
    persistent: {
      type: 'string',
      enum: ['disabled', 'present', 'absent'],
      default: 'disabled',
      description: 'Whether it is loaded at boot with these parameters. `disabled` leaves that as it is.',
    },
  },
  required: ['name'],
  examples: `- modprobe:
    name: br_netfilter
    persistent: present`,

  async plan({ args: { name, state, params, persistent }, host }) {
    checkOperand('kernel module', name);
    if (name.includes('/')) fail(`${JSON.stringify(name)} is not a valid kernel module.`);
    const seen = await survey(host, [probe]);
    const result = { name, params, state };
    const acts = isLoaded(seen, name) !== (state === 'present');
    const edits = persistent === 'disabled' ? [] : editsFor(seen, name, words(params), persistent === 'present');
    if (!acts && edits.length === 0) return unchanged(result);
    return change({
      result,
      async apply() {
        if (acts) {
          const { rc, stdout, stderr } = await runTool(host, [
            'modprobe',
            ...(state === 'present' ? [name, ...splitWords(params)] : ['-r', name]),
          ]);
          if (rc !== 0) fail(stderr, { rc, stdout, stderr, ...result });
        }
        for (const edit of edits) await applyEdit(host, edit);
        // An alias loads a module of another name, and would otherwise count as a change on every run.
        return { changed: edits.length > 0 || state === 'absent' || isLoaded(await survey(host, [probe]), name) };
      },
    });
  },
});
