import { posix } from 'node:path';
import { defineModule } from 'tsible/sdk';
import { type KubeObject, mapAt, newObject, withFields, withFieldsAt } from './cluster/objects.ts';
import { Oc } from './cluster/oc.ts';
import { namespace, nameUnlessListing, objectOptions, returning, stringMap } from './cluster/options.ts';
import { planObject } from './cluster/plan-object.ts';
import { byKey, readSources, thenRemove } from './cluster/source-files.ts';
import { textMap } from './cluster/text-map.ts';
import { originals } from './originals.ts';

/** The types that `oc secrets new` inferred from a lone key. */
const TYPE_BY_KEY = new Map([
  ['.dockercfg', 'kubernetes.io/dockercfg'],
  ['.dockerconfigjson', 'kubernetes.io/dockerconfigjson'],
]);

function decoded(secret: KubeObject | undefined): Record<string, string> {
  return Object.fromEntries(
    Object.entries(mapAt(secret, 'data')).map(([key, value]) => [
      key,
      typeof value === 'string' ? Buffer.from(value, 'base64').toString() : '',
    ]),
  );
}

export default defineModule({
  name: 'oc_secret',
  summary: 'Create, replace or delete a secret.',
  description: 'The values reach `oc` on its standard input, never as arguments or temporary files, and `--diff` hides them.',
  examples: `- oc_secret:
    name: database
    namespace: web
    contents:
      - path: password
        data: "{{ database_password }}"`,
  ports: originals.oc_secret,
  options: {
    ...objectOptions,
    namespace,
    contents: {
      type: 'array',
      description: 'The entries, given as text.',
      items: {
        type: 'object',
        properties: {
          path: { type: 'string', description: 'Its last part is the key.' },
          data: { type: 'string', secret: true, description: 'The value.' },
        },
        required: ['path', 'data'],
      },
    },
    files: {
      type: 'array',
      description: 'The entries, read from files on the host.',
      items: {
        type: 'object',
        properties: { name: { type: 'string', description: 'The key.' }, path: { type: 'string', description: 'The file.' } },
        required: ['name', 'path'],
      },
    },
    type: { type: 'string', description: 'The type of the secret, such as `kubernetes.io/tls`. `Opaque` if not given.' },
    annotations: { ...stringMap, description: 'Annotations to set. Others are kept.' },
    delete_after: { type: 'boolean', default: false, description: 'Remove `files` once they are stored.' },
    force: { type: 'boolean', default: false, description: 'Delete a secret that differs and make it again, as a new `type` needs.' },
    decode: { type: 'boolean', default: false, description: 'With `list`, give the values as text in `decoded`.' },
  },
  mutuallyExclusive: [['contents', 'files']],
  requiredIf: nameUnlessListing,
  returns: returning('The secret if it was right already, or else the last `oc` call; `list` adds `exists` and `decoded` to that.'),

  async plan(context) {
    const { args, host } = context;
    const { state, name, contents = [] } = args;
    const files = state === 'present' ? (args.files ?? []) : [];
    const oc = new Oc(context);
    const [found, read] = await Promise.all([
      oc.get({ kind: 'secret', name }),
      readSources(
        host,
        files.map((file) => [file.name, file.path]),
      ),
    ]);
    const entries = [...read, ...contents.map(({ path, data }) => [posix.basename(path), Buffer.from(data)] as const)];
    const data = entries.length > 0 ? byKey(entries.map(([key, bytes]) => [key, bytes.toString('base64')])) : { null: '' };
    const type = args.type ?? TYPE_BY_KEY.get(Object.keys(data).join()) ?? 'Opaque';
    const update = (secret: KubeObject) =>
      withFieldsAt(withFields(secret, { data, type }), ['metadata', 'annotations'], textMap(args.annotations));

    const plan = planObject(oc, found, {
      state,
      create: update(newObject('v1', 'Secret', name)),
      update,
      recreate: () => args.force,
      report({ reply, object, items }, changed) {
        if (state === 'list') return { ...reply, exists: items.length > 0, decoded: args.decode ? decoded(object) : {} };
        return changed ? { ...reply, results: {} } : object;
      },
    });
    return thenRemove(context, args.delete_after ? files.map(({ path }) => path) : [], plan);
  },
});
