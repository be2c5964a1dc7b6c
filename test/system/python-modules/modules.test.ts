import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, ROOT } from '../../support/playbook.ts';
import { useTestHosts } from '../../support/test-hosts.ts';

const hosts = useTestHosts();
const folder = folderWith();
const env = { XDG_CACHE_HOME: join(folder, 'cache') };
cpSync(join(ROOT, 'fixtures/python-modules'), folder, { recursive: true });

function play(tasks) {
  writeFileSync(join(folder, 'site.yml'), `- hosts: all\n  gather_facts: false\n  tasks: ${tasks}\n`);
  const run = hosts.play({}, { folder, env });
  assert.is(run.status, 0, run.output);
  return run;
}

test('Python modules behave as under Ansible', () => {
  const { status, output } = hosts.play({}, { folder, env, args: ['-v'] });
  assert.is(status, 0, output);
  for (const text of ['acme.tools.greet through Python', '-old\n+new', 'mind the gap', 'The old way.']) assert.match(output, text);
  assert.not.match(output, 'hunter2');
});

test('a payload is kept until one of its libraries changes', () => {
  const cache = join(env.XDG_CACHE_HOME, 'tsible');
  const written = () => readdirSync(cache).map((name) => statSync(join(cache, name)).mtimeMs);
  const expecting = (word) => play(`[{acme.tools.greet: , register: r, failed_when: r.greeting != '${word}'}]`);
  expecting('hello');
  const before = written();
  expecting('hello');
  assert.equal(written(), before);
  writeFileSync(join(folder, 'collections/ansible_collections/acme/tools/plugins/module_utils/words.py'), "GREETING = 'howdy'\n");
  expecting('howdy');
});

test('no server and none of its files outlive the run', () => {
  const left = 'ls -d /tmp/tsible-python-* 2>/dev/null || pgrep -f "exec.s. # [t]sible"';
  assert.is(hosts.sh('node1', `for i in $(seq 100); do { ${left}; } >/dev/null || break; sleep 0.1; done; ${left} || :`), '');
});

test('a binary module runs from a folder mounted noexec', () => {
  hosts.sh('node1', 'mkdir /locked; mount -t tmpfs -o noexec,mode=1777 none /locked');
  // It prints its file of arguments, which is a JSON object.
  writeFileSync(join(folder, 'library/mirror'), readFileSync(hosts.path('node1', 'usr/bin/cat')));
  play('[{mirror: {answer: 42}, vars: {ansible_remote_tmp: /locked}, register: r, failed_when: r.answer != 42}]');
});

test.run();
