import { change, defineModule, type ExecResult, fail, parseJson, toPlain, unchanged } from 'tsible/sdk';
import { textAt } from './cluster/objects.ts';
import { originals } from './originals.ts';

const OLDEST_ATOMIC = '1.17.2';
const DEPLOYED = /Extracting|Copying blob/;

function output({ rc, stdout, stderr }: ExecResult): string {
  return rc === 0 ? stdout : fail(stderr, { rc });
}

function checkVersion({ rc, stdout, stderr }: ExecResult): void {
  if (rc !== 0) fail('Error in running atomic command', { err: stderr || stdout });
  const version = stdout.trim();
  if (version.localeCompare(OLDEST_ATOMIC, 'en', { numeric: true }) < 0)
    fail(`atomic version ${OLDEST_ATOMIC}+ is required`, { err: version });
}

export default defineModule({
  name: 'oc_atomic_container',
  summary: 'Install, update, roll back or remove a system container with `atomic`.',
  examples: `- oc_atomic_container:
    name: origin-node
    image: openshift/node:v3.9
    values: [DNS_DOMAIN=cluster.local]`,
  ports: originals.oc_atomic_container,
  options: {
    name: { type: 'string', description: 'The name of the container.' },
    image: { type: 'string', description: 'The image to run.' },
    values: { type: 'array', items: { type: 'string' }, default: [], description: "`NAME=value` settings for the image's templates." },
    state: {
      type: 'string',
      enum: ['latest', 'present', 'absent', 'rollback'],
      default: 'latest',
      description: '`present` leaves an installed container alone, and `latest` updates it.',
    },
  },
  required: ['name', 'image'],
  returns: { msg: 'What `atomic` printed.' },
  // Only running `atomic containers update` tells whether there is an update.
  checkMode: false,

  async plan({ args: { name, image, values, state }, host }) {
    const atomic = (...words: string[]) => host.exec(['atomic', ...words], { env: { LC_ALL: 'C' } });
    const [version, listing] = await Promise.all([
      host.exec(['rpm', '-q', '--queryformat', '%{VERSION}\n', 'atomic']),
      atomic('containers', 'list', '--json', '--all', '-f', `container=${name}`),
    ]);
    checkVersion(version);
    const [container] = [toPlain(parseJson(output(listing).trim() || '[]'))].flat();
    const settings = values.map((value) => `--set=${value}`);
    const running = (commands: string[][], changes?: RegExp) =>
      change({
        async apply() {
          let msg = '';
          for (const words of commands) msg = output(await atomic(...words));
          return { msg, changed: changes?.test(msg) ?? false };
        },
      });
    const install = ['install', '--system', '--system-package=no', `--name=${name}`, ...settings, image];

    if (state === 'rollback') return running([['containers', 'rollback', name]], /Rolling back/);
    if (state === 'absent') return container ? running([['uninstall', name]]) : unchanged({ msg: '' });
    if (!container) return running([install], DEPLOYED);
    if (state === 'present') return unchanged({ msg: listing.stdout });
    const sameImage = textAt(container, 'image_name') === image;
    return running(sameImage ? [['containers', 'update', ...settings, name]] : [['uninstall', name], install], DEPLOYED);
  },
});
