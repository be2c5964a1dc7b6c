import { readdirSync, readFileSync, statSync } from 'node:fs';
import {
  checksumOf,
  compileRegex,
  decodeEscapes,
  defineModule,
  encodeText,
  fail,
  fileOptions,
  type Host,
  planFile,
  replacementOptions,
} from 'tsible/sdk';
import { planContent } from './copying/from-controller.ts';
import { withoutDiff } from './copying/single-file.ts';
import { findSource } from './copying/sources.ts';
import { reject } from './failures.ts';
import { joinPath } from './folders.ts';
import { readFiles } from './read-files.ts';

const NEWLINE = Buffer.from('\n');

function concatenate(fragments: readonly Buffer[], separator: string): Buffer {
  const between = encodeText(separator);
  return Buffer.concat(
    fragments.flatMap((fragment, index) => {
      if (index === fragments.length - 1) return [fragment];
      return fragment.at(-1) === NEWLINE[0] ? [fragment, between] : [fragment, NEWLINE, between];
    }),
  );
}

async function fragmentsOnHost(host: Host, src: string, wanted: (name: string) => boolean): Promise<Buffer[]> {
  const entries = await host.list(src, { follow: true });
  if (!entries) fail(`Source (${src}) ${(await host.stat(src, { follow: true })) ? 'is not a directory' : 'does not exist'}`);
  const files = entries.filter(({ type, path }) => type === 'file' && wanted(path.slice(path.lastIndexOf('/') + 1)));
  return (await readFiles(host, files, (path) => host.read(path))).filter((bytes) => bytes !== undefined);
}

export default defineModule({
  name: 'assemble',
  summary: 'Join the files of a folder, in order of name, into one file.',
  options: {
    src: { type: 'string', description: 'The folder of fragments.' },
    dest: { type: 'string', format: 'path', description: 'The file to write.' },
    remote_src: { type: 'boolean', default: true, description: '`src` is on the host, not on the controller.' },
    regexp: { type: 'string', description: 'Only take the fragments whose names match.' },
    delimiter: { type: 'string', description: 'A line to put between fragments. It may hold escapes such as `\\n`.' },
    ignore_hidden: { type: 'boolean', default: false, description: 'Leave out fragments whose names start with a dot.' },
    decrypt: { type: 'boolean', default: true, description: "Decrypt the controller's fragments that are vaults." },
    follow: { type: 'boolean', default: false, description: 'Write through a symbolic link at `dest`, instead of replacing it.' },
    ...replacementOptions,
    ...fileOptions,
  },
  required: ['src', 'dest'],
  returns: { dest: 'The file.', checksum: "The file's SHA-1.", md5sum: "The file's MD5.", backup_file: 'The name of the backup.' },
  examples: '- assemble:\n    src: /etc/app/conf.d\n    dest: /etc/app/app.conf',

  async plan(context) {
    const { args, host, task } = context;
    const pattern = args.regexp === undefined ? undefined : compileRegex(args.regexp);
    const wanted = (name: string): boolean => !(args.ignore_hidden && name.startsWith('.')) && (!pattern || !!pattern.search(name));
    const delimiter = decodeEscapes(args.delimiter ?? '');

    if (!args.remote_src) {
      const folder = findSource(task, 'files', args.src);
      if (!statSync(folder).isDirectory()) reject(`Source (${folder}) is not a directory`);
      const paths = readdirSync(folder)
        .filter(wanted)
        .sort()
        .map((name) => joinPath(folder, name));
      const files = paths.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
      const fragments = files.map((path) => (args.decrypt ? task.readFile(path) : readFileSync(path)));
      // On the controller, Ansible adds a newline even to a delimiter that ends in one.
      const content = concatenate(fragments, delimiter && `${delimiter}\n`);
      const asCopy = { ...args, force: true, checksum: undefined, directory_mode: undefined };
      const plan = await planContent({ host, task, args: asCopy }, content);
      // Unlike `copy`, it gives its one diff outside a list.
      return { ...plan, result: { ...plan.result, diff: undefined }, ...(plan.kind === 'change' && { diff: [plan.diff].flat()[0] }) };
    }

    const src = await host.expandPath(args.src);
    const [fragments, seen] = await Promise.all([
      fragmentsOnHost(host, src, wanted),
      host.stat(args.dest, { follow: true, checksum: 'sha1' }),
    ]);
    const content = concatenate(fragments, delimiter && delimiter.replace(/\n?$/, '\n'));
    const [checksum, md5sum] = await Promise.all([checksumOf(content), checksumOf(content, 'md5')]);
    const current = seen && !args.follow && seen.checksum !== checksum ? { ...seen, resolved: undefined } : (seen ?? null);
    const { dest, backup, validate } = args;
    const result = { src, dest, checksum, md5sum, msg: 'OK' };
    return withoutDiff(await planFile(context, { path: dest, content, current, attributes: args, backup, validate, result }));
  },
});
