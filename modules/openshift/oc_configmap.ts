import { isUtf8 } from 'node:buffer';
import { defineModule } from 'tsible/sdk';
import { type KubeObject, newObject, withFields } from './cluster/objects.ts';
import { Oc } from './cluster/oc.ts';
import { namespace, objectOptions, returning, stringMap } from './cluster/options.ts';
import { planObject } from './cluster/plan-object.ts';
import { byKey, readSources } from './cluster/source-files.ts';
import { textMap } from './cluster/text-map.ts';
import { originals } from './originals.ts';

export default defineModule({
  name: 'oc_configmap',
  summary: 'Create, replace or delete a config map.',
  examples: `- oc_configmap:
    name: web
    from_file: {nginx.conf: /etc/web/nginx.conf}
    from_literal: {workers: 4}`,
  ports: originals.oc_configmap,
  options: {
    ...objectOptions,
    namespace,
    from_file: { ...stringMap, description: 'Keys, each with the file on the host that holds its value.' },
    from_literal: { ...stringMap, description: 'Keys with their values.' },
  },
  required: ['name'],
  returns: returning(),

  async plan(context) {
    const { state, name, from_file, from_literal } = context.args;
    const oc = new Oc(context);
    const paths = state === 'present' ? Object.entries(textMap(from_file)) : [];
    const [found, files] = await Promise.all([oc.get({ kind: 'configmap', name }), readSources(context.host, paths)]);
    const literals = Object.entries(textMap(from_literal)).map(([key, text]) => [key, Buffer.from(text)] as const);
    const entries = Object.entries(byKey([...literals, ...files]));
    const encoded = (encoding: 'utf8' | 'base64') =>
      Object.fromEntries(
        entries.filter(([, bytes]) => isUtf8(bytes) === (encoding === 'utf8')).map(([key, bytes]) => [key, bytes.toString(encoding)]),
      );
    const update = (map: KubeObject) => withFields(map, { data: encoded('utf8'), binaryData: encoded('base64') });
    return planObject(oc, found, { state, create: update(newObject('v1', 'ConfigMap', name)), update });
  },
});
