import { defineModule, fail, fnmatch, type Host, joinWords, unchanged } from 'tsible/sdk';
import { mustRun } from '../system/steps.ts';
import { warned } from '../system/warnings.ts';
import type { Facts } from './collector.ts';
import { deviceUuid, uuidProbe } from './devices.ts';
import { escapeField, unescapeField, usageOf, usageProbe } from './mounts.ts';
import { baseName, lines, survey, words } from './survey.ts';

const DYNAMIC = ['/etc/mtab', '/proc/mounts', '/etc/mnttab'];
const STATIC = ['/etc/fstab', '/etc/vfstab', '/etc/filesystems'];
const GROUPS = new Map([
  ['dynamic', DYNAMIC],
  ['static', STATIC],
  ['all', [...DYNAMIC, ...STATIC]],
]);

interface Entry extends Facts {
  readonly device: string;
  readonly mount: string;
  readonly fstype: string;
  readonly ansible_context: { source: string; source_data: string };
}

function parseTable(source: string, text: string | undefined): Entry[] {
  return lines(text)
    .map((line) => line.trim())
    .filter((line) => !line.startsWith('#'))
    .flatMap((line) => {
      const [device = '', mount = '', fstype = '', options, dump, passno] = words(line).map(unescapeField);
      const number = (field = '') => (/^\d+$/.test(field) ? Number(field) : undefined);
      const entry = { device, mount, fstype, options, dump: number(dump), passno: number(passno) };
      return options === undefined ? [] : [{ ...entry, ansible_context: { source, source_data: line } }];
    });
}

/** Linux prints `DEVICE on PATH type TYPE (OPTIONS)`, and the BSDs `DEVICE on PATH (TYPE, OPTIONS)`. */
async function askMount(host: Host, program: string): Promise<Entry[]> {
  const { stdout } = await mustRun(host, [program], ({ stderr }) => `Failed to execute ${program}: ${stderr}`);
  return Array.from(
    stdout.matchAll(/^(\S+) on (.+?) (?:type (\S+) \(|\(([^,)]+),? ?)(.*)\)$/gm),
    ([line, device = '', mount = '', linux, bsd, options]) => ({
      device,
      mount,
      fstype: linux ?? bsd ?? '',
      options: options || undefined,
      ansible_context: { source: 'mount', source_data: line },
    }),
  );
}

async function readSources(host: Host, sources: readonly string[], program: string | undefined): Promise<Entry[]> {
  const texts = await Promise.all(sources.map(async (source) => (source === 'mount' ? undefined : host.readText(source))));
  const found: Entry[] = [];
  for (const [index, source] of sources.entries()) {
    // /etc/mtab is usually another name for /proc/mounts.
    const repeats = DYNAMIC.includes(source) && texts.indexOf(texts[index]) < index;
    if (source === 'mount') found.push(...(await askMount(host, program ?? fail('The source "mount" needs a mount_binary.'))));
    else if (!repeats) found.push(...parseTable(source, texts[index]));
  }
  const live = found.some(({ ansible_context: { source } }) => source === 'mount' || DYNAMIC.includes(source));
  return !live && program && sources.some((source) => DYNAMIC.includes(source)) ? [...found, ...(await askMount(host, program))] : found;
}

const matchesAny = (text: string, globs: readonly string[] | undefined) => !globs?.length || globs.some((glob) => fnmatch(text, glob));

export default defineModule({
  name: 'mount_facts',
  summary: 'List what is mounted, or meant to be, as the fact `mount_points`.',
  options: {
    sources: {
      type: 'array',
      items: { type: 'string' },
      description: 'Files in the form of fstab, or `dynamic`, `static`, `all` (the default) or `mount`.',
    },
    mount_binary: {
      type: 'string',
      default: 'mount',
      description: 'The program to ask where no file lists what is mounted; null for none.',
    },
    devices: { type: 'array', items: { type: 'string' }, description: 'Keep only devices that match one of these globs.' },
    fstypes: { type: 'array', items: { type: 'string' }, description: 'Keep only types that match one of these globs.' },
    timeout: { type: 'number', description: 'Seconds to wait for the size of each network file system.' },
    on_timeout: { type: 'string', enum: ['error', 'warn', 'ignore'], default: 'error', description: 'What to do when that time runs out.' },
    include_aggregate_mounts: { type: 'boolean', description: 'Also list every entry, repeats included, as `aggregate_mounts`.' },
  },
  returns: { ansible_facts: '`mount_points`, the first entry for each path, and `aggregate_mounts`.' },
  examples: `- mount_facts:
    fstypes: [nfs*]`,

  async plan({ args, host, task }) {
    if (args.timeout !== undefined && args.timeout <= 0) fail(`argument 'timeout' must be a positive number or null, not ${args.timeout}`);
    if (args.sources?.includes('')) fail('sources contains an empty string');
    const sources = new Set((args.sources?.length ? args.sources : ['all']).flatMap((source) => GROUPS.get(source) ?? source));
    const all = await readSources(host, [...sources], task.given.get('mount_binary') === null ? undefined : args.mount_binary);
    const typed = all.filter(({ fstype }) => matchesAny(fstype, args.fstypes));
    const table = typed.map(({ device, mount, fstype }) => [device, mount, fstype].map(escapeField).join(' '));
    const seen = await survey(host, [usageProbe(joinWords(['printf', '%s\\n', ...table]), args.timeout ?? 86_400), uuidProbe]);
    const usage = usageOf(seen);
    const warnings: string[] = [];
    const entries = typed.flatMap((entry) => {
      const named = /^UUID=(.*)/.exec(entry.device)?.[1];
      const link = named && seen.link(`/dev/disk/by-uuid/${named}`);
      if (!matchesAny(link ? `/dev/${baseName(link)}` : entry.device, args.devices)) return [];
      const size = usage.get(entry.mount);
      if (size === 'late' && args.on_timeout !== 'ignore')
        warnings.push(`Timed out getting mount size for mount ${entry.mount} (type ${entry.fstype})`);
      return [{ ...entry, ...(size !== 'late' && size), uuid: named ?? deviceUuid(seen, entry.device) ?? null }];
    });
    if (warnings[0] && args.on_timeout === 'error') fail(warnings[0]);
    const first = new Map<string, Entry>();
    for (const entry of entries) if (!first.has(entry.mount)) first.set(entry.mount, entry);
    const distinct = new Set(entries.map(({ mount, ansible_context: { source } }) => `${source}\0${mount}`));
    if (distinct.size < entries.length && args.include_aggregate_mounts === undefined) {
      warnings.push('mount_facts: ignoring repeat mounts. Set include_aggregate_mounts, to true or false, to silence this warning.');
    }
    const facts = { mount_points: Object.fromEntries(first), aggregate_mounts: args.include_aggregate_mounts ? entries : [] };
    return unchanged({ ansible_facts: facts, ...warned(warnings) });
  },
});
