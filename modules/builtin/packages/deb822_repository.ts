import { change, defineModule, type FileContext, fileOptions, type Host, type Plan, planFile, unchanged } from 'tsible/sdk';
import { download } from '../network/http/fetch.ts';
import { isArmored } from './family/openpgp.ts';

const KEYRINGS = '/etc/apt/keyrings';

const flag = (description: string) => ({ type: 'boolean', description }) as const;
const words = (description: string) => ({ type: 'array', items: { type: 'string' }, description }) as const;

const fields = {
  name: { type: 'string', description: 'The name of the source, and of its files.' },
  types: {
    type: 'array',
    items: { type: 'string', enum: ['deb', 'deb-src'] },
    default: ['deb'],
    description: 'Binary packages, sources or both.',
  },
  uris: words('The addresses of the archive.'),
  suites: words('Its releases, or a path that ends in a slash.'),
  components: words('The parts of those releases, such as `main`.'),
  signed_by: { type: 'string', description: 'The key: a URL, a file on the host, fingerprints, or an armored block.' },
  enabled: flag('Whether apt uses the source.'),
  architectures: words('The architectures to fetch.'),
  languages: words('The translations to fetch.'),
  targets: words('The kinds of index to fetch.'),
  pdiffs: flag('Update indexes by patches.'),
  by_hash: flag('Fetch indexes by their digests.'),
  trusted: flag('Trust the source whatever its signature.'),
  allow_insecure: flag('Accept an unsigned source.'),
  allow_weak: flag('Accept a weak signature.'),
  allow_downgrade_to_insecure: flag('Accept a source that was signed and no longer is.'),
  check_date: flag("Trust the host's clock when checking dates."),
  check_valid_until: flag('Refuse an index that has expired.'),
  date_max_future: { type: 'integer', description: 'How many seconds ahead an index may be dated.' },
  inrelease_path: { type: 'string', description: 'Where the InRelease file is, from its usual place.' },
} as const;

type Field = string | number | boolean | readonly string[] | undefined;

const TITLES: Readonly<Record<string, string>> = { name: 'X-Repolib-Name', uris: 'URIs' };

function formatField(key: string, value: NonNullable<Field>): string {
  const title = TITLES[key] ?? key.replaceAll('_', '-').replaceAll(/\b\w/g, (letter) => letter.toUpperCase());
  const text = typeof value === 'boolean' ? (value ? 'yes' : 'no') : typeof value === 'object' ? value.join(' ') : String(value);
  if (!text.includes('\n')) return `${title}:${text && ` ${text}`}\n`;
  return `${title}:\n${text
    .trim()
    .split('\n')
    .map((line) => `    ${line.trim() || '.'}\n`)
    .join('')}`;
}

async function planRemoval(host: Host, paths: readonly string[], result: object): Promise<Plan> {
  const present = (await Promise.all(paths.map((path) => host.stat(path)))).filter((stat) => stat !== undefined);
  if (present.length === 0) return unchanged(result);
  return change({
    result,
    async apply() {
      await Promise.all(present.map(({ path }) => host.remove(path)));
    },
  });
}

async function planKey(context: FileContext, signedBy: string | undefined, slug: string): Promise<{ path?: string; plan?: Plan }> {
  if (signedBy?.startsWith('/')) return (await context.host.stat(signedBy, { follow: true })) ? { path: signedBy } : {};
  if (!signedBy || !/^\w+:\//.test(signedBy)) return {};
  const content = await download(context.host, { url: signedBy });
  const path = `${KEYRINGS}/${slug}.${isArmored(content) ? 'asc' : 'gpg'}`;
  return { path, plan: await planFile(context, { path, content, attributes: { mode: '0644' } }) };
}

export default defineModule({
  name: 'deb822_repository',
  summary: "Add or remove a source in apt's `.sources` format, with its key.",
  options: {
    ...fields,
    state: { type: 'string', default: 'present', enum: ['absent', 'present'], description: 'Whether the source is to exist.' },
    mode: { ...fileOptions.mode, default: '0644' },
    install_python_debian: { type: 'boolean', default: false, description: 'Has no effect, since the module needs nothing installed.' },
  },
  required: ['name'],
  returns: { repo: 'The text of the source.', dest: 'Its file.', key_filename: "Its key's file." },
  examples: '- deb822_repository:\n    name: example\n    uris: https://example.com/apt\n    suites: stable\n    components: main',

  async plan(context) {
    const { args, host } = context;
    const slug = args.name
      .toLowerCase()
      .replaceAll(/[_\s]+/g, '-')
      .replaceAll(/[^a-z\d-]/g, '');
    const dest = `/etc/apt/sources.list.d/${slug}.sources`;
    if (args.state === 'absent') {
      const keys = [`${KEYRINGS}/${slug}.asc`, `${KEYRINGS}/${slug}.gpg`];
      return planRemoval(host, [dest, ...keys], { repo: null, dest, key_filename: keys[1] });
    }
    const [key, current] = await Promise.all([planKey(context, args.signed_by, slug), host.stat(dest, { follow: true, checksum: 'sha1' })]);
    const values: Record<keyof typeof fields, Field> = { ...args, signed_by: key.path ?? args.signed_by };
    const names = (Object.keys(fields) as (keyof typeof fields)[]).sort();
    const repo = names.map((name) => (values[name] === undefined ? '' : formatField(name, values[name]))).join('');
    const result = { repo, dest, key_filename: key.path ?? null };
    const source = await planFile(context, {
      path: dest,
      content: repo,
      current: current ?? null,
      attributes: { mode: args.mode },
      result,
    });
    if (key.plan?.kind !== 'change') return source;
    const keyChange = key.plan;
    return change({
      result: source.result,
      diff: source.kind === 'change' ? source.diff : undefined,
      async apply() {
        await host.makeDirectory(KEYRINGS, { mode: 0o755 });
        await keyChange.apply();
        return { ...(source.kind === 'change' && (await source.apply())), changed: true };
      },
    });
  },
});
