import { change, defineModule, fail, unchanged } from 'tsible/sdk';
import { PLAIN_LOCALE } from './family/output.ts';

export default defineModule({
  name: 'dpkg_selections',
  summary: "Set a Debian package's selection, most often to hold it at its version.",
  options: {
    name: { type: 'string', description: 'The package.' },
    selection: { type: 'string', enum: ['install', 'hold', 'deinstall', 'purge'], description: 'What dpkg is to remember about it.' },
  },
  required: ['name', 'selection'],
  returns: { before: 'The selection before.', after: 'The selection after.' },
  examples: '- dpkg_selections:\n    name: kubelet\n    selection: hold',

  async plan({ args: { name, selection }, host }) {
    const { stdout, stderr } = await host.run(['dpkg', '--get-selections', '--', name], { env: PLAIN_LOCALE });
    if (stderr.includes('no packages found matching')) fail(`Failed to find package '${name}' to perform selection '${selection}'.`);
    const result = { before: stdout.split(/\s+/)[1] ?? 'not present', after: selection };
    if (result.before === selection) return unchanged(result);
    return change({
      result,
      async apply() {
        await host.run(['dpkg', '--set-selections'], { stdin: `${name} ${selection}\n` });
      },
    });
  },
});
