import { posix } from 'node:path';
import {
  applyAttributes,
  attributeChange,
  type AttributeChange,
  change,
  defineModule,
  describeFile,
  fail,
  fileOptions,
  labelsOf,
  type Plan,
  skip,
  unchanged,
} from 'tsible/sdk';
import { scratchPath } from '../network/http/scratch.ts';
import type { Comparison, Unpacking } from './archives/archive.ts';
import { checkContainment } from './archives/containment.ts';
import { compareByTar } from './archives/gnu-tar.ts';
import { execHeld } from './archives/held-output.ts';
import { compareByTrial, plainTarTool, unzipTool } from './archives/trial.ts';
import { findSource, readSource } from './copying/sources.ts';
import { reject } from './failures.ts';
import { joinPath } from './folders.ts';

/** Prints the path and version of the host's tar, then the file's first two bytes. */
const IDENTIFY = `[ -r "$1" ] || exit 3
tar=$(command -v gtar || command -v tar || echo tar)
echo "$tar"; "$tar" --version 2>/dev/null; exec head -c 2 "$1"`;

/** The members, and the top folders that they imply, whose attributes are not as wanted. */
async function attributeChanges({ host, dest, args }: Unpacking, members: readonly string[]): Promise<AttributeChange[]> {
  if ([args.owner, args.group, args.mode, ...Object.values(labelsOf(args))].every((value) => value === undefined)) return [];
  const names = new Set(members.flatMap((name) => [name.split('/')[0]!, name.replace(/\/+$/, '')]));
  const stats = await Promise.all(Array.from(names, (name) => host.stat(joinPath(dest, name))));
  const changes = await Promise.all(stats.filter((stat) => stat !== undefined).map((stat) => attributeChange(host, stat, args)));
  return changes.filter((needed) => needed !== undefined);
}

/** Finds the tool that reads the archive. As in Ansible, check mode is for zip files alone. */
async function compare(unpacking: Unpacking): Promise<{ handler: string; comparison: Comparison } | undefined> {
  const { host, task, src } = unpacking;
  const { rc, stdoutBytes } = await host.script(IDENTIFY, [src]);
  if (rc === 3) fail(`Source '${src}' not readable`);
  const answer = stdoutBytes.toString('latin1');
  const program = answer.split('\n')[0]!;
  const reasons: string[] = [];
  if (!answer.endsWith('PK')) {
    if (task.checkMode) return undefined;
    const outcome = answer.includes('GNU tar')
      ? await compareByTar(unpacking, program)
      : await compareByTrial(unpacking, plainTarTool(unpacking, program, answer.slice(-2)));
    if (!('reason' in outcome)) return { handler: answer.endsWith('\x1f\x8b') ? 'TgzArchive' : 'TarArchive', comparison: outcome };
    reasons.push(outcome.reason);
  }
  // A zip file may start with anything, as one that unpacks itself does.
  const outcome = await compareByTrial(unpacking, unzipTool(unpacking));
  if (!('reason' in outcome)) return { handler: 'ZipArchive', comparison: outcome };
  const advice = 'Make sure the required command to extract the file is installed.';
  return fail([`Failed to find handler for "${src}". ${advice}`, ...reasons, outcome.reason].join('\n'));
}

async function planUnpacking(unpacking: Unpacking, known: object, listFiles: boolean): Promise<Plan> {
  const { host, src, dest } = unpacking;
  const { handler, comparison } = (await compare(unpacking)) ?? {};
  if (!comparison) return skip('remote module (ansible.legacy.unarchive) does not support check mode when using gtar');
  const { names, members, differences, command } = comparison;
  const [hasStrayLink, adjustments] = await Promise.all([checkContainment(unpacking, comparison), attributeChanges(unpacking, members)]);
  const result = { handler, ...known, files: listFiles ? names : undefined };
  // An archive's `.`, or a name that is stripped to nothing, gives `dest` itself the attributes.
  const adjust = async (needed: readonly AttributeChange[]): Promise<object> => {
    const [, folder] = await Promise.all([applyAttributes(host, needed), host.stat(dest)]);
    return describeFile(folder);
  };
  if (!differences.length && !hasStrayLink) {
    return adjustments.length ? change({ result, apply: () => adjust(adjustments) }) : unchanged(result);
  }
  const diff = handler === 'ZipArchive' ? { prepared: `${differences.join('\n')}\n` } : undefined;
  return change({
    diff,
    result: { ...result, diff },
    async apply() {
      const {
        rc,
        stdout: out,
        stderr: err,
      } = await (handler === 'ZipArchive' ? execHeld(host, command, { cwd: dest }) : host.exec(command, { cwd: dest }));
      const extracted = { extract_results: { cmd: command, rc, out, err } };
      if (rc) fail(`failed to unpack ${src} to ${dest}`, { ...result, ...extracted });
      return { ...extracted, ...(await adjust(await attributeChanges(unpacking, members))) };
    },
  });
}

/** Runs `finish` once the plan has no more use for its archive. */
async function finishing(planning: Promise<Plan>, finish: () => Promise<void>): Promise<Plan> {
  let plan: Plan | undefined;
  try {
    const made = (plan = await planning);
    return made.kind === 'change' ? change({ ...made, apply: () => Promise.resolve(made.apply()).finally(finish) }) : made;
  } finally {
    if (plan?.kind !== 'change') await finish();
  }
}

export default defineModule({
  name: 'unarchive',
  summary: 'Unpack a tar or zip archive on the host.',
  options: {
    src: { type: 'string', description: 'The archive. With `remote_src` it may be a URL, which the host downloads.' },
    dest: { type: 'string', format: 'path', description: 'The folder to unpack into, which must exist.' },
    remote_src: { type: 'boolean', description: '`src` is on the host, not on the controller.' },
    copy: { type: 'boolean', description: 'The opposite of `remote_src`.' },
    creates: { type: 'string', format: 'path', description: 'Skip the task if this path exists.' },
    list_files: { type: 'boolean', default: false, description: "Give the archive's names as `files`." },
    exclude: { type: 'array', items: { type: 'string' }, default: [], description: 'Members to leave out, as shell patterns.' },
    include: { type: 'array', items: { type: 'string' }, default: [], description: 'The only members to unpack.' },
    keep_newer: { type: 'boolean', default: false, description: "Leave files that are newer than the archive's." },
    extra_opts: { type: 'array', items: { type: 'string' }, default: [], description: 'More arguments for tar or unzip.' },
    validate_certs: { type: 'boolean', default: true, description: "Check the server's certificate." },
    io_buffer_size: { type: 'integer', default: 65_536, description: "Has no effect: the host's own tools do the reading." },
    decrypt: { type: 'boolean', default: true, description: 'Decrypt an archive that is a vault.' },
    ...fileOptions,
  },
  required: ['src', 'dest'],
  mutuallyExclusive: [['copy', 'remote_src']],
  acts: true,
  returns: { files: "The archive's names, with `list_files`.", handler: 'The kind of archive.', extract_results: 'What the tool said.' },
  examples: '- unarchive:\n    src: app-1.2.tar.gz\n    dest: /opt/app\n    extra_opts: [--strip-components=1]',

  async plan({ args, host, task }) {
    if (args.include.length && args.exclude.length) fail('parameters are mutually exclusive: include|exclude');
    const inHost = args.remote_src ?? args.copy === false;
    const named = inHost ? await host.expandPath(args.src) : args.src;
    const [created, folder, own, archive, { cwd }] = await Promise.all([
      host.stat(args.creates ?? '', { follow: true }),
      host.stat(args.dest, { follow: true }),
      host.stat(args.dest),
      inHost ? host.stat(named, { follow: true }) : undefined,
      host.identity(),
    ]);
    if (created) return skip(`skipped, since ${args.creates} exists`);
    const content = inHost ? undefined : readSource(task, findSource(task, 'files', named), args.decrypt);
    if (folder?.type !== 'directory') reject(`dest '${args.dest}' must be an existing dir`);
    const dest = posix.resolve(cwd, args.dest);
    if (!args.dest.startsWith('/')) task.warn(`Relative destination path '${args.dest}' was resolved to absolute path '${dest}'.`);
    if (inHost && !archive && !named.includes('://')) fail(`Source '${named}' does not exist`);
    if (archive?.size === 0) fail(`Invalid archive '${named}', the file is 0 bytes`);

    const src = archive ? posix.resolve(cwd, named) : await scratchPath(host);
    if (content) {
      await host.write(src, content, { mode: 0o600 });
    } else if (!archive) {
      const { download } = await import('../network/http/fetch.ts');
      await download(host, { url: named, validate_certs: args.validate_certs, saveTo: src });
    }
    const planning = planUnpacking({ host, task, args, src, dest }, { dest: args.dest, src, ...describeFile(own) }, args.list_files);
    return archive ? planning : finishing(planning, () => host.remove(src));
  },
});
