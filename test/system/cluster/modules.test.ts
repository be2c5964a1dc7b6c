import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { folderWith, ROOT, runCommand, runTasks } from '../../support/playbook.ts';
import { startApiServer } from './api-server.ts';

const cases = parse(readFileSync(join(ROOT, 'fixtures/openshift/cluster.yml'), 'utf8'), { merge: true });
let cluster;

test.before(async () => {
  cluster = await startApiServer();
});
test.after(() => cluster?.stop());

/** A step is a task, plus `changed` or `fails` (part of its error), and `that` (conditions on its result, `r`). */
function tasksOf({ changed, fails, that = [], check_mode, ...task }) {
  const [[module, args]] = Object.entries(task);
  const outcome = fails ? ['r is failed', `${JSON.stringify(fails)} in r.msg | string`] : ['r is succeeded', `r.changed == ${changed}`];
  return [
    { [module]: { kubeconfig: cluster.kubeconfig, ...args }, check_mode, register: 'r', ignore_errors: Boolean(fails) },
    { assert: { that: [...outcome, ...[that].flat()], quiet: true, fail_msg: '{{ r }}' } },
  ];
}

const home = folderWith();
for (const [name, { objects, files = {}, steps }] of Object.entries(cases)) {
  test(name, () => {
    if (objects) cluster.create(objects);
    const { status, output } = runTasks(JSON.stringify(steps.flatMap(tasksOf)), { files, env: { HOME: home } });
    assert.is(status, 0, output.slice(-3000));
  });
}

test('a secret is in no argument list and in no output, and its files go afterwards', () => {
  const oc = execFileSync('sh', ['-c', 'command -v oc'], { encoding: 'utf8' }).trim();
  const spy = folderWith({ oc: `#!/bin/sh\necho "$@" >> "$0.log"\nexec '${oc}' "$@"\n` });
  const secret = { kubeconfig: cluster.kubeconfig, name: 'quiet' };
  const tasks = [
    { oc_secret: { ...secret, contents: [{ path: 'no/such/folder/key', data: 'first-value' }] } },
    { oc_secret: { ...secret, files: [{ name: 'key', path: 'key.txt' }], delete_after: true } },
  ];
  const run = runTasks(JSON.stringify(tasks), {
    files: { 'key.txt': 'second-value' },
    args: ['-vvv', '--diff'],
    env: { HOME: home, PATH: `${spy}:${process.env.PATH}` },
  });
  assert.match(run.output, /changed=2 .*failed=0/);
  const seen = run.output + readFileSync(join(spy, 'oc.log'), 'utf8');
  for (const value of ['first-value', 'second-value']) for (const form of [value, btoa(value)]) assert.not.match(seen, form);
  assert.equal(cluster.get('secret', 'quiet').data, { key: btoa('second-value') });
  assert.not(existsSync(join(run.folder, 'key.txt')));
});

test('given a kubeconfig, the example loads its secret and nodes once', () => {
  const cwd = folderWith();
  cpSync(join(ROOT, 'playbooks'), cwd, { recursive: true, filter: (path) => !path.endsWith('scratch') });
  const run = () => runCommand('tsible-playbook', ['scaleup.yml', '-i', 'inventory', '-e', `kubeconfig=${cluster.kubeconfig}`], { cwd });
  const first = run();
  assert.is(first.status, 0, first.output);
  const { data } = cluster.get('-n', 'kube-system', 'secret', 'demo-join');
  assert.equal(data, { server: btoa('https://master1:8443'), token: btoa(first.read('scratch/node3/etc/cluster/join-token')) });
  assert.equal(cluster.get('node', 'node4').metadata.labels, { region: 'primary', zone: 'east' });
  const second = run();
  assert.is(second.status, 0, second.output);
  assert.not.match(second.stdout, /changed=[1-9]/);
});

test.run();
