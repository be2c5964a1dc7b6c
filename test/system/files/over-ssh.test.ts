import { readFileSync, truncateSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith } from '../../support/playbook.ts';
import { useTestHosts } from '../../support/test-hosts.ts';

const hosts = useTestHosts({ debs: ['rsync'] });
const site = (tasks) => JSON.stringify([{ hosts: 'fleet', become: true, gather_facts: false, tasks }]);
const succeeds = ({ status, output }) => assert.is(status, 0, output);

function folderWithLargeFile(megabytes, tasks) {
  const folder = folderWith({ large: '', 'site.yml': site(tasks) });
  truncateSync(`${folder}/large`, megabytes << 20);
  return folder;
}

test('a full disk leaves the old file whole', () => {
  hosts.sh('node1', 'mkdir /srv/small; mount -t tmpfs -o size=16k tmpfs /srv/small; echo old > /srv/small/f');
  const tasks = [{ src: 'large' }, { content: "{{ 'x' * 40000 }}" }].map((source) => ({
    copy: { ...source, dest: '/srv/small/f' },
    ignore_errors: true,
  }));
  assert.match(hosts.play({}, { folder: folderWithLargeFile(1, tasks) }).output, 'ignored=2');
  assert.is(hosts.sh('node1', 'ls -A /srv/small; cat /srv/small/f'), 'f\nold\n');
});

test('a lost connection leaves the old file whole', () => {
  // This `cat` takes part of the file, and then ends the sshd that it runs under.
  const cat = `#!/bin/sh
head -c 100000; pid=$$
while [ "$pid" -gt 1 ]; do pid=$(sed 's/.*) . //; s/ .*//' /proc/$pid/stat); if grep -q ^sshd /proc/$pid/comm; then kill -9 $pid; exit; fi; done`;
  hosts.sh('node1', `mkdir /srv/cut /srv/tools; echo old > /srv/cut/f; cat > /srv/tools/cat <<'END'\n${cat}\nEND\nchmod +x /srv/tools/cat`);
  const tasks = [{ copy: { src: 'large', dest: '/srv/cut/f' }, environment: { PATH: '/srv/tools:/usr/bin' } }];
  assert.match(hosts.play({}, { folder: folderWithLargeFile(64, tasks) }).output, 'unreachable=1');
  assert.is(
    hosts.sh('node1', 'for try in $(seq 100); do [ "$(ls -A /srv/cut)" = f ] && break; sleep 0.1; done; ls -A /srv/cut; cat /srv/cut/f'),
    'f\nold\n',
  );
});

test('a bind-mounted file is written only with unsafe_writes', () => {
  hosts.sh('node1', 'echo old > /srv/real; touch /srv/bound; mount --bind /srv/real /srv/bound');
  const edit = (line, unsafe_writes) => ({ lineinfile: { path: '/srv/bound', line, unsafe_writes }, ignore_errors: true });
  assert.match(hosts.play({ 'site.yml': site([edit('refused', false), edit('taken', true)]) }).output, 'ignored=1');
  assert.is(hosts.sh('node1', 'cat /srv/real'), 'old\ntaken\n');
});

test("authorized_key finds the user's own file", () => {
  hosts.sh('node1', 'useradd -m guest');
  succeeds(hosts.play({ 'site.yml': site([{ authorized_key: { user: 'guest', key: 'ssh-rsa AAAA one' } }]) }));
  assert.is(
    hosts.sh('node1', 'cd ~guest; stat -c "%U %a" .ssh .ssh/*; cat .ssh/authorized_keys'),
    'guest 700\nguest 600\nssh-rsa AAAA one\n',
  );
});

test('synchronize pushes as root, finds nothing more to do, and pulls', () => {
  hosts.sh('node1', 'apt-get -qq update; apt-get -qq install -y rsync');
  const push = { synchronize: { src: 'site/', dest: '/root/site/', delete: true } };
  const pull = { synchronize: { src: '/root/site/a b', dest: '{{ playbook_dir }}/back', mode: 'pull' } };
  const { output, folder } = hosts.play({ 'files/site/a b': 'text', 'site.yml': site([{ ...push, check_mode: true }, push, push, pull]) });
  assert.match(output, /ok=4 +changed=3/);
  assert.is(readFileSync(`${folder}/back`, 'utf8'), 'text');
});

test.run();
