import { defineModule, unchanged } from 'tsible/sdk';
import { textAt } from './cluster/objects.ts';
import { Oc } from './cluster/oc.ts';
import { accessOptions, outcome, returning } from './cluster/options.ts';
import { originals } from './originals.ts';

function spellings(program: string, version: string | undefined): Record<string, string> {
  if (!version) return {};
  const numeric = version.replace(/^v|[-+].*/g, '');
  return { [program]: version, [`${program}_numeric`]: numeric, [`${program}_short`]: numeric.split('.', 2).join('.') };
}

export default defineModule({
  name: 'oc_version',
  summary: 'Read the versions of `oc`, OpenShift and Kubernetes.',
  examples: `- oc_version:
  register: versions`,
  ports: originals.oc_version,
  options: { ...accessOptions, state: { type: 'string', enum: ['list'], default: 'list', description: 'It only reads.' } },
  returns: returning(
    "`oc`, `openshift` and `kubernetes`, each also as `_numeric` (4.20.1) and `_short` (4.20). `openshift` is `oc`'s " +
      'version if the server has none.',
  ),

  async plan(context) {
    const { results } = await new Oc(context).run(['version'], { output: 'json' });
    const client = textAt(results, 'releaseClientVersion') ?? textAt(results, 'clientVersion', 'gitVersion');
    return unchanged(
      outcome('list', {
        returncode: 0,
        ...spellings('oc', client),
        ...spellings('openshift', textAt(results, 'openshiftVersion') ?? client),
        ...spellings('kubernetes', textAt(results, 'serverVersion', 'gitVersion')),
      }),
    );
  },
});
