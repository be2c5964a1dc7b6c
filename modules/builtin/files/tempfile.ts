import { randomInt } from 'node:crypto';
import { change, defineModule, describeFile, fail, operand } from 'tsible/sdk';

/** Prints the path that it made. Both ways of making one fail if the name is taken. */
const CREATE = `folder=$1
if [ -z "$folder" ]; then
  for folder in "$TMPDIR" "$TEMP" "$TMP" /tmp /var/tmp /usr/tmp .; do [ -d "$folder" ] && [ -w "$folder" ] && break; done
fi
case $folder in /*) ;; *) folder=$PWD/\${folder#./} ;; esac
path=\${folder%/}/$2
umask 077; set -C
if [ "$3" = directory ]; then mkdir "$path"; else true >"$path"; fi && printf %s "$path"`;

const NAME_CHARACTERS = 'abcdefghijklmnopqrstuvwxyz0123456789_';

export default defineModule({
  name: 'tempfile',
  summary: 'Make a private temporary file or folder.',
  options: {
    state: { type: 'string', enum: ['file', 'directory'], default: 'file', description: 'What to make.' },
    path: { type: 'string', format: 'path', description: "The folder to make it in; by default the system's temporary folder." },
    prefix: { type: 'string', default: 'ansible.', description: 'The start of its name.' },
    suffix: { type: 'string', default: '', description: 'The end of its name.' },
  },
  checkMode: false,
  acts: true,
  returns: { path: 'What was made.' },
  examples: '- tempfile:\n    state: directory\n  register: scratch',

  plan: ({ args, host }) =>
    change({
      async apply() {
        const unique = Array.from({ length: 8 }, () => NAME_CHARACTERS[randomInt(NAME_CHARACTERS.length)]).join('');
        const name = args.prefix + unique + args.suffix;
        const { rc, stdout: path, stderr } = await host.script(CREATE, [args.path ? operand(args.path) : '', name, args.state]);
        if (rc) fail(`Could not make a temporary ${args.state}: ${stderr.trim()}`);
        return { path, ...describeFile(await host.stat(path)) };
      },
    }),
});
