import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { change, defineModule, fail, type Host, quote, skip, splitWords, type TaskContext, TsibleError } from 'tsible/sdk';
import { asyncRefusal, runDirectly } from './direct.ts';
import { describeObstacle, findObstacle } from './guards.ts';

/** Stores the script, and prints the interpreter line if the folder's file system forbids running it. */
const UPLOAD = `mkdir -m 700 "\${1%/*}" && cat >"$1" && chmod 700 "$1" || exit
[ -x "$1" ] || { IFS= read -r line <"$1"; case $line in '#!'*) printf %s "\${line#??}";; *) printf /bin/sh;; esac; }`;

const FIRST_WORD = /^(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+/s;

function readScript(task: TaskContext, name: string, decrypt: boolean): Buffer {
  const path = task.findFile('files', name);
  if (path) return decrypt ? task.readFile(path) : readFileSync(path);
  const tried = task
    .candidates('files', name)
    .map((candidate) => `\n\t${candidate}`)
    .join('');
  throw new TsibleError(`Could not find or access '${name}'${tried && `\nSearched in:${tried}`} on the Ansible Controller.`);
}

async function withUpload(host: Host, name: string, content: Buffer, use: (path: string, interpreter: string) => Promise<object>) {
  const folder = `${await host.temporaryDirectory()}/${randomBytes(6).toString('hex')}`;
  const path = `${folder}/${basename(name)}`;
  const stored = await host.script(UPLOAD, [path], { stdin: content });
  if (stored.rc !== 0) fail(`Could not copy the script to ${path}: ${stored.stderr.trim()}`);
  const [result] = await Promise.all([use(path, stored.stdout), host.exec(['rm', '-rf', folder])]);
  return result;
}

export default defineModule({
  name: 'script',
  summary: 'Copy a script from the controller to the host, and run it there.',
  options: {
    cmd: { type: 'string', description: 'The path of the script, then its arguments as a shell command line.' },
    chdir: { type: 'string', description: 'The folder to run in, as an absolute path.' },
    creates: { type: 'string', format: 'path', description: 'Do not run if this path exists.' },
    removes: { type: 'string', format: 'path', description: 'Run only if this path exists.' },
    executable: { type: 'string', description: 'The interpreter to run the script with.' },
    decrypt: { type: 'boolean', default: true, description: 'Decrypt the script if it is a vault.' },
  },
  freeForm: 'cmd',
  returns: { rc: 'The exit status.', stdout: 'Standard output.', stderr: 'Standard error.' },
  examples: '- script: bootstrap.sh --region eu\n  args:\n    creates: /etc/app/bootstrapped',
  acts: true,
  detaches: true,

  async plan({ args, host, task }) {
    const refusal = asyncRefusal(task);
    if (refusal) fail(refusal);
    const line = args.cmd?.trim() ?? '';
    const [name] = splitWords(line);
    if (!name) fail('one of the following is required: _raw_params, cmd');
    const { creates, removes, chdir } = args;
    const obstacle = creates || removes ? await findObstacle(host, { creates, removes }, { patterns: false }) : undefined;
    if (obstacle && obstacle !== 'chdir') return skip(`${describeObstacle(obstacle, args)}, matching ${obstacle} option`);
    if (chdir && !chdir.startsWith('/')) fail(`chdir ${chdir} must be an absolute path for a Unix-aware remote node`);
    const content = readScript(task, name, args.decrypt);
    if (task.checkMode && !creates && !removes) return skip('Check mode is not supported for this task.');

    return change({
      apply: () =>
        withUpload(host, name, content, (path, interpreter) => {
          const command = `${args.executable || interpreter} ${line.replace(FIRST_WORD, () => quote(path))}`;
          return runDirectly(host, task, chdir ? `cd ${quote(chdir)} && ${command}` : command, '/bin/sh', {});
        }),
    });
  },
});
