import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { UnreachableError } from '../../../src/errors/errors.ts';
import { assertFails, output, withConnections } from '../../support/connections.ts';
import { folderWith } from '../../support/playbook.ts';
import { run, useFleet } from './fleet.ts';

// The container has storage of its own, no network and no cgroup, and ends with the test hosts' namespaces.
useFleet();
run('mount', '-t', 'tmpfs', 'tmpfs', '/dev/shm');
const store = '/run/podman-test';
const flags = [
  `--root=${store}/root`,
  `--runroot=${store}/run`,
  `--tmpdir=${store}/tmp`,
  '--storage-driver=vfs',
  '--cgroup-manager=cgroupfs',
  '--events-backend=none',
];
const root = folderWith({ 'etc/passwd': 'root:x:0:0::/:/bin/sh\napp:x:1000:1000::/:/bin/sh\n', 'etc/group': 'root:x:0:\napp:x:1000:\n' });
run(
  'sh',
  '-c',
  'cd "$0"; chmod 755 .; mkdir bin tmp; chmod 1777 tmp; cp /bin/busybox bin; for name in $(bin/busybox --list); do ln -s busybox bin/$name 2>/dev/null; done; :',
  root,
);
const libraries = ['/lib', '/lib64', '/usr/lib'].map((folder) => `--volume=${folder}:${folder}:ro`);
// crun refuses a mixture of cgroup versions, so the second is taken out of this private view of the mounts.
spawnSync('umount', ['-l', '/sys/fs/cgroup/unified']);
run('podman', ...flags, 'run', '-d', '--name=web', '--network=none', '--cgroups=disabled', ...libraries, '--rootfs', root, 'sleep', '600');

test('a real container is a host', () =>
  withConnections({ connection: 'containers.podman.podman', host: 'web', podman_extra_args: flags.join(' ') }, async (shell) => {
    const bytes = randomBytes(300_000);
    assert.ok((await shell().exec(['cat'], { stdin: bytes })).stdoutBytes.equals(bytes));
    assert.is(await output(shell({ user: 'app' }), 'id -u; cat /proc/1/comm'), '1000\nsleep');
    await assertFails(shell({ host: 'missing' }).script(':'), /no such container/, UnreachableError);
  }));

test.run();
