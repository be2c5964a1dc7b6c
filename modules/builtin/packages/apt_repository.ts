import { posix } from 'node:path';
import { change, defineModule, fail, fileOptions, type Host, type Plain, replaceFile, unchanged } from 'tsible/sdk';
import { certificateOption } from '../network/http/options.ts';
import { refreshLists } from './apt/lists.ts';
import { refreshOptions } from './apt/options.ts';
import { Ppa } from './apt/ppa.ts';
import { editSources, filenameFor, readSourceLists, sourceOf } from './apt/source-lists.ts';

/** No text deletes the file. */
async function save(host: Host, path: string, text: string | undefined, mode?: Plain): Promise<void> {
  if (text === undefined) return host.remove(path);
  const [current] = await Promise.all([host.stat(path, { follow: true }), host.makeDirectory(posix.dirname(path))]);
  await replaceFile(host, { path, content: text, current, attributes: { mode } });
}

export default defineModule({
  name: 'apt_repository',
  summary: "Add or remove a one-line source in apt's lists.",
  options: {
    repo: { type: 'string', description: 'A `deb` or `deb-src` line, or `ppa:owner/name`.' },
    state: { type: 'string', default: 'present', enum: ['absent', 'present'], description: 'Whether apt is to use it.' },
    filename: { type: 'string', description: 'The file for a new source, without `.list`. By default it is named after the address.' },
    mode: fileOptions.mode,
    codename: { type: 'string', description: "The release of a PPA, if not the host's own." },
    update_cache: { type: 'boolean', default: true, aliases: ['update-cache'], description: 'Refresh the package lists after a change.' },
    ...refreshOptions,
    ...certificateOption,
    install_python_apt: { type: 'boolean', default: true, description: 'Has no effect, since the module needs nothing installed.' },
  },
  required: ['repo'],
  returns: { repo: 'The source as given.', sources_added: 'The files that were made.', sources_removed: 'The files that were deleted.' },
  examples: '- apt_repository:\n    repo: deb [signed-by=/etc/apt/keyrings/example.asc] https://example.com/apt stable main',

  async plan({ args, host, task }) {
    const { repo, state } = args;
    if (!repo) fail("Please set argument 'repo' to a non-empty value");
    const { folder, codename: own, files } = await readSourceLists(host);
    const codename = args.codename ?? own;
    const ppa = repo.startsWith('ppa:') ? new Ppa(repo) : undefined;
    const line = sourceOf(ppa?.source(codename) ?? repo);
    if (!line?.enabled) fail(`Invalid repository string: ${repo.trim().replace(/^#/, '')}`);
    const name = `${args.filename ?? filenameFor(ppa ? `${repo}_${codename}` : line.source)}.list`;
    const newFile = name.includes('/') ? name : folder + name;

    const edits = [...editSources(files, line.source, state === 'present', newFile)];
    const diff = edits.map(([path, after]) => ({
      before: files.get(path) ?? '',
      after,
      before_header: files.get(path) ? path : '/dev/null',
      after_header: after ? path : '/dev/null',
    }));
    const result = {
      repo,
      state,
      diff: task.diffMode ? diff : [],
      sources_added: edits.flatMap(([path]) => (files.get(path) ? [] : path)),
      sources_removed: edits.flatMap(([path, text]) => (text ? [] : path)),
    };
    if (edits.length === 0) return unchanged(result);
    return change({
      result,
      async apply() {
        if (state === 'present') await ppa?.trust(host, args.validate_certs);
        try {
          for (const [path, text] of edits)
            await save(host, path, text || undefined, path === newFile && state === 'present' ? args.mode : undefined);
          const warnings = args.update_cache ? await refreshLists(host, task, args) : [];
          return warnings.length > 0 ? { warnings } : {};
        } catch (error) {
          // A source that cannot be fetched would fail every later refresh.
          for (const [path] of edits) await save(host, path, files.get(path));
          throw error;
        }
      },
    });
  },
});
