import { posix } from 'node:path';
import { change, defineModule, describeFile, fileOptions, type FileStat, type Plan, warnOfUnknownOwners } from 'tsible/sdk';
import { adding } from './failures.ts';
import { joinPath, missingFolders } from './folders.ts';
import { planDirectory } from './states/directory.ts';
import { linkDestination, planHardLink, planSymbolicLink } from './states/linked.ts';
import { planAbsent, planExistingFile, planTouch } from './states/plain.ts';
import { refuse, stateOf, type Subject } from './states/subject.ts';
import { readTimes } from './states/timestamps.ts';

type State = ReturnType<typeof stateOf> | 'touch';

const TIME_FORMAT = '%Y%m%d%H%M.%S';

function planState(state: State, subject: Subject, missing: readonly string[], source: FileStat | undefined): Promise<Plan> {
  switch (state) {
    case 'absent':
      return planAbsent(subject);
    case 'directory':
      return planDirectory(subject, missing);
    case 'file':
      return planExistingFile(subject);
    case 'touch':
      return planTouch(subject);
    case 'link':
      return planSymbolicLink(subject, source);
    case 'hard':
      return planHardLink(subject, source);
  }
}

export default defineModule({
  name: 'file',
  summary: 'Make or remove a file, folder or link, and set its attributes.',
  options: {
    path: { type: 'string', format: 'path', aliases: ['dest', 'name'], description: 'The path to manage.' },
    state: {
      type: 'string',
      enum: ['absent', 'directory', 'file', 'hard', 'link', 'touch'],
      description: 'What the path should be; by default what it is now. `file` makes nothing, and `touch` makes an empty file.',
    },
    src: { type: 'string', format: 'path', description: 'What a link leads to.' },
    recurse: { type: 'boolean', default: false, description: 'Set the attributes of everything in the folder too.' },
    force: { type: 'boolean', default: false, description: 'Make a link even if it leads nowhere, or something else is in its place.' },
    follow: { type: 'boolean', default: true, description: 'Set the attributes of what a symbolic link leads to.' },
    modification_time: { type: 'string', description: 'A time, `now` or `preserve`.' },
    modification_time_format: { type: 'string', default: TIME_FORMAT, description: 'How `modification_time` is written.' },
    access_time: { type: 'string', description: 'A time, `now` or `preserve`.' },
    access_time_format: { type: 'string', default: TIME_FORMAT, description: 'How `access_time` is written.' },
    ...fileOptions,
  },
  required: ['path'],
  returns: { path: 'The path, for `absent`, `directory` and `file`.', dest: 'The path, for `touch`, `link` and `hard`.' },
  examples: "- file:\n    path: /srv/app\n    state: directory\n    owner: app\n    mode: '0750'",

  async plan({ args, host, task }) {
    const { src } = args;
    const look = (path: string) => Promise.all([host.stat(path), host.stat(path, { follow: true })]);
    let { path } = args;
    const [times, seen, missing, source] = await Promise.all([
      args.state === 'absent' ? {} : readTimes({ host, task }, args, args.state === 'touch' ? 'now' : 'preserve'),
      look(path),
      args.state === 'directory' || args.recurse ? missingFolders(host, path) : [],
      src === undefined ? undefined : host.stat(args.state === 'hard' ? src : linkDestination(path, src), { follow: true }),
      task.checkMode && args.state !== 'absent' && warnOfUnknownOwners({ host, task }, args),
    ]);
    let [own, followed] = seen;
    if (src && args.state === 'hard' && followed?.type === 'directory') {
      path = joinPath(path, posix.basename(src));
      [own, followed] = await look(path);
    }

    const subject = { host, task, args, path, own, followed, times };
    const state = args.state ?? (own ? stateOf(own) : args.recurse ? 'directory' : 'file');
    if (args.recurse && state !== 'directory') refuse(subject, "recurse option requires state to be 'directory'");
    if (src && state !== 'link' && state !== 'hard') refuse(subject, "src option requires state to be 'link' or 'hard'");
    const linked = state === 'hard' && src && !args.state ? await host.stat(src, { follow: true }) : source;
    // Whatever goes wrong, Ansible names the path and describes it.
    const naming = adding({ path, ...describeFile(own) });
    const plan = await planState(state, subject, missing, linked).catch(naming);
    return plan.kind === 'change' ? change({ ...plan, apply: () => Promise.resolve(plan.apply()).catch(naming) }) : plan;
  },
});
