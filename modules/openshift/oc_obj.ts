import { defineModule, fail, type Host, parseYaml, type Plain, toPlain } from 'tsible/sdk';
import { spellsOut } from './cluster/compare.ts';
import { isObject, type KubeObject } from './cluster/objects.ts';
import { Oc } from './cluster/oc.ts';
import { namespace, objectOptions, returning } from './cluster/options.ts';
import { planObject } from './cluster/plan-object.ts';
import { thenRemove } from './cluster/source-files.ts';
import { originals } from './originals.ts';

function asManifest(data: Plain | undefined, source: string): KubeObject {
  const manifest = typeof data === 'string' ? toPlain(parseYaml(data, { file: source })) : data;
  return isObject(manifest) ? manifest : fail(`${source} does not hold a Kubernetes object.`);
}

/** Reads at once, but objects only when asked: a new object is made by `oc` alone, which also takes folders and several documents. */
async function readManifest(host: Host, file: string): Promise<() => KubeObject> {
  const [read] = await Promise.allSettled([host.readText(file)]);
  return () => {
    if (read.status === 'rejected') throw read.reason;
    return asManifest(read.value ?? fail(`The manifest '${file}' does not exist on the host.`), file);
  };
}

export default defineModule({
  name: 'oc_obj',
  summary: 'Create, replace, delete or list objects of any kind.',
  description: 'An object is replaced unless the manifest spells out every field that it has, apart from `metadata` and `status`.',
  examples: `- oc_obj:
    kind: daemonset
    name: tuning
    files: [/tmp/daemonset.yml]`,
  ports: originals.oc_obj,
  options: {
    ...objectOptions,
    namespace,
    kind: { type: 'string', description: 'The kind, as `oc get` takes it.' },
    files: { type: 'array', items: { type: 'string' }, description: 'Manifests on the host. Only the first is used.' },
    content: { type: 'object', description: 'The manifest itself, under the key `data`.' },
    force: { type: 'boolean', default: false, description: 'Delete an object that differs and make it again.' },
    delete_after: { type: 'boolean', default: false, description: 'Remove `files` afterwards.' },
    selector: { type: 'string', description: 'List or delete the objects with these labels.' },
    field_selector: { type: 'string', description: 'List or delete the objects with these field values.' },
    all_namespaces: { type: 'boolean', default: false, description: 'Look in every namespace.' },
  },
  required: ['kind'],
  mutuallyExclusive: [
    ['content', 'files'],
    ['selector', 'name'],
    ['field_selector', 'name'],
  ],
  requiredIf: [
    { option: 'state', value: 'present', requires: ['name'] },
    { option: 'state', value: 'absent', requires: ['name', 'selector', 'field_selector'], any: true },
  ],
  returns: returning('The object if it was right already, or else the last `oc` call, whose `results` is a list that holds it.'),

  async plan(context) {
    const { state, kind, name, selector, field_selector, content, force, delete_after } = context.args;
    const files = state === 'present' ? (context.args.files ?? []) : [];
    const [file] = files;
    const oc = new Oc(context);
    const inline = () => asManifest(content?.data ?? content ?? fail("With state 'present', give 'files' or 'content'."), '<content>');
    const [found, manifest] = await Promise.all([
      oc.get({ kind, name, selector, fieldSelector: field_selector }),
      file === undefined ? inline : readManifest(context.host, file),
    ]);
    const plan = planObject(oc, found, {
      state,
      file,
      create: state === 'present' && file === undefined ? inline() : () => oc.run(['create'], { manifest: file }),
      update(live) {
        const wanted = manifest();
        if (spellsOut(wanted, live)) return undefined;
        return file === undefined ? { ...live, ...wanted } : wanted;
      },
      recreate: () => force,
      alwaysChanges: true,
      report: ({ reply, object }, changed) => (changed || state === 'list' ? reply : object),
    });
    return thenRemove(context, delete_after ? files : [], plan);
  },
});
