import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { spellsOut } from '../../../modules/openshift/cluster/compare.ts';
import { folderWith, runTasks } from '../../support/playbook.ts';

/** Runs tasks with shell scripts in place of programs. Each call is logged in `calls`. */
function runWith(programs, tasks) {
  const scripts = Object.entries(programs).map(([name, body]) => [name, `#!/bin/sh\necho "${name} $*" >> calls\n${String(body)}\n`]);
  return runTasks(tasks, { env: { PATH: `${folderWith(Object.fromEntries(scripts))}:${process.env.PATH}` } });
}

const atomic = `case $* in
  'containers list'*=old) echo '[{"image_name": "node:1"}]' ;;
  'containers list'*) ;;
  'containers update'*) echo 'Latest version already installed.' ;;
  *) echo Extracting ;;
esac`;

test('oc_atomic_container installs, updates or reinstalls, by what is there', () => {
  const run = runWith(
    { rpm: 'echo 1.22.1', atomic },
    `
    - oc_atomic_container: {name: new, image: "node:1", values: ["A=b c"]}
    - oc_atomic_container: {name: old, image: "node:1", values: [A=1]}
    - oc_atomic_container: {name: old, image: "node:2", state: present}
    - oc_atomic_container: {name: old, image: "node:2"}`,
  );
  assert.match(run.output, /ok=4 +changed=2/);
  assert.equal(run.read('calls').match(/^atomic (?!containers list).*/gm), [
    'atomic install --system --system-package=no --name=new --set=A=b c node:1',
    'atomic containers update --set=A=1 old',
    'atomic uninstall old',
    'atomic install --system --system-package=no --name=old node:2',
  ]);
});

test('oc_atomic_container refuses an old atomic', () => {
  assert.match(runWith({ rpm: 'echo 1.9.0', atomic }, '- oc_atomic_container: {name: a, image: b}').output, '1.17.2+ is required');
});

test('an oc error fails the task instead of counting as a missing object', () => {
  const run = runWith({ oc: 'echo "Error from server (Forbidden): no" >&2; exit 1' }, '- oc_secret: {name: a, state: absent}');
  assert.is(run.status, 2);
  assert.match(run.output, 'Forbidden');
});

test("after a conflict, the change is made on top of the other writer's", () => {
  const oc = `case $1 in
    get) test -f sent && version=2 || version=1
      echo '{"metadata": {"resourceVersion": "'$version'"}, "spec": {"replicas": 1, "by": '$version'}}' ;;
    replace) cat > sent; grep -q '"resourceVersion": "2"' sent || { echo 'Error from server (Conflict): try again' >&2; exit 1; } ;;
  esac`;
  const run = runWith({ oc }, '- oc_scale: {name: a, replicas: 3}');
  assert.is(run.status, 0, run.output);
  assert.equal(JSON.parse(run.read('sent')).spec, { replicas: 3, by: 2 });
});

test('a manifest equals the live object only if it spells out the defaults', () => {
  const live = { metadata: { uid: 'x' }, spec: { ports: [{ port: 80, protocol: 'TCP' }] }, status: {} };
  assert.ok(spellsOut({ spec: { ports: [{ port: 80, protocol: 'TCP' }] } }, live));
  assert.not(spellsOut({ spec: { ports: [{ port: 80 }] } }, live));
  assert.not(spellsOut({ spec: { ...live.spec, type: 'NodePort' } }, live));
});

test.run();
