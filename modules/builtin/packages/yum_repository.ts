import { posix } from 'node:path';
import { change, defineModule, fail, fileOptions, planAttributes, replaceFile, unchanged } from 'tsible/sdk';
import { canonicalForm, formatRepoFile, parseRepoFile } from './rpm/repo-file.ts';
import { repoSettings } from './rpm/repo-settings.ts';

type Setting = string | boolean | readonly string[] | undefined;

function sectionOf(args: Readonly<Record<keyof typeof repoSettings | 'description', Setting>>): Map<string, string> {
  const keys = [...(Object.keys(repoSettings) as (keyof typeof repoSettings)[]), 'name' as const].sort();
  return new Map(
    keys.flatMap((key) => {
      const value = args[key === 'name' ? 'description' : key];
      if (value === undefined) return [];
      const text = typeof value === 'object' ? value.join(key === 'baseurl' || key === 'gpgkey' ? '\n' : ' ') : value;
      return [[key, typeof text === 'boolean' ? String(Number(text)) : text.trim()]];
    }),
  );
}

export default defineModule({
  name: 'yum_repository',
  summary: 'Add or remove a repository for dnf or yum.',
  options: {
    name: { type: 'string', description: "The repository's ID." },
    description: { type: 'string', description: 'Its name for people.' },
    state: { type: 'string', default: 'present', enum: ['absent', 'present'], description: 'Whether it is to exist.' },
    file: { type: 'string', description: 'Its file, without `.repo`. By default that is the ID.' },
    reposdir: { type: 'string', format: 'path', default: '/etc/yum.repos.d', description: 'The folder of that file.' },
    ...repoSettings,
    ...fileOptions,
  },
  required: ['name'],
  requiredIf: [
    { option: 'state', value: 'present', requires: ['baseurl', 'mirrorlist', 'metalink'], any: true },
    { option: 'state', value: 'present', requires: ['description'] },
  ],
  returns: { repo: "The repository's ID.", state: 'The state asked for.' },
  examples: '- yum_repository:\n    name: example\n    description: Example packages\n    baseurl: https://example.com/el/$releasever/',

  async plan(context) {
    const { args, host } = context;
    const path = posix.resolve((await host.identity()).cwd, args.reposdir, `${args.file ?? args.name}.repo`);
    const [folder, current, text] = await Promise.all([
      host.stat(args.reposdir, { follow: true }),
      host.stat(path, { follow: true }),
      host.readText(path),
    ]);
    if (folder?.type !== 'directory') fail(`Repo directory '${args.reposdir}' does not exist.`);
    const file = parseRepoFile(text ?? '', path);
    const before = canonicalForm(file);
    file.delete(args.name);
    if (args.state === 'present') file.set(args.name, sectionOf(args));
    const diff = { before_header: path, before, after_header: path, after: canonicalForm(file) };
    const result = { repo: args.name, state: args.state, diff };

    if (before !== diff.after) {
      const content = formatRepoFile(file);
      return change({
        result,
        async apply() {
          await (content ? replaceFile(host, { path, content, current, attributes: args }) : host.remove(path));
        },
      });
    }
    const plan = current && (await planAttributes(context, { current, attributes: args }));
    return plan?.kind === 'change'
      ? change({
          result,
          async apply() {
            await plan.apply();
          },
        })
      : unchanged(result);
  },
});
