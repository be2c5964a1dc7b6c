import { defineModule, fail, fromPlain, isDict, parseYaml, str, toPlain, type Value } from 'tsible/sdk';
import { isObject, type KubeObject } from './cluster/objects.ts';
import { Oc } from './cluster/oc.ts';
import { namespace, objectOptions, returning } from './cluster/options.ts';
import { planEdit } from './cluster/plan-object.ts';
import { originals } from './originals.ts';
import { applyEdit, editOptions } from './yaml-edits/edits.ts';
import { parseKey, withValueAt } from './yaml-edits/key-path.ts';

export default defineModule({
  name: 'oc_edit',
  summary: 'Change single fields of an object.',
  examples: `- oc_edit:
    kind: namespace
    name: logging
    separator: '#'
    content:
      metadata#annotations#openshift.io/node-selector: ""`,
  ports: originals.oc_edit,
  options: {
    ...objectOptions,
    ...editOptions,
    namespace,
    state: { type: 'string', enum: ['present'], default: 'present', description: 'The object must exist.' },
    kind: { type: 'string', description: 'The kind, as `oc get` takes it.' },
    content: { type: 'object', exact: true, description: 'Keys such as `spec.ports[0].name`, each with its new value.' },
    force: { type: 'boolean', default: false, description: 'Delete the object and make it again, if it changes.' },
    file_name: { type: 'string', description: 'A manifest on the host to edit and send in place of the live object.' },
    file_format: { type: 'string', enum: ['yaml', 'json'], default: 'yaml', description: 'Either is recognised without this.' },
  },
  required: ['name', 'kind'],
  mutuallyExclusive: [['content', 'edits']],
  requiredOneOf: [['content', 'edits']],
  returns: returning('The last `oc` call, whose `results` is a list that holds the object, and whether it was `updated`.'),

  async plan(context) {
    const { state, kind, name, content, edits, separator, force, file_name: file } = context.args;
    const oc = new Oc(context);
    const [found, text] = await Promise.all([oc.get({ kind, name }), file ? context.host.readText(file) : undefined]);
    const manifest = file ? parseYaml(text ?? fail(`The manifest '${file}' does not exist on the host.`), { file }) : undefined;
    const update = (live: KubeObject) => {
      let document: Value = manifest ?? fromPlain(live);
      for (const [key, value] of isDict(content) ? content : []) document = withValueAt(document, parseKey(str(key), separator), value);
      for (const edit of [edits ?? []].flat()) document = applyEdit(document, edit, separator);
      const edited = toPlain(document);
      return isObject(edited) ? edited : fail('The edits do not leave a Kubernetes object.');
    };
    return planEdit(oc, found, { state, update, recreate: () => force, report: ({ reply }, updated) => ({ ...reply, updated }) });
  },
});
