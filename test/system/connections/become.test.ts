import { randomBytes } from 'node:crypto';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { assertFails, output, withConnections } from '../../support/connections.ts';
import { useFleet } from './fleet.ts';

const fleet = useFleet({ debs: ['opendoas'] });
const PASSWORD = `s3 'cr"et$`;

test.before(() =>
  fleet.sh(
    'node1',
    `apt-get install -qq opendoas >/dev/null
  for user in asks term ttyasks app; do useradd -m -s /bin/bash $user; cp -r /home/deploy/.ssh /home/$user; done
  for user in root asks ttyasks app; do echo "$user:${PASSWORD.replace(/["$]/g, '\\$&')}"; done | chpasswd
  printf '%s\\n' 'asks,ttyasks ALL=(ALL) ALL' 'term ALL=(ALL) NOPASSWD: ALL' 'Defaults:term,ttyasks requiretty' >/etc/sudoers.d/test
  printf '%s\\n' 'permit nopass deploy' 'permit asks' >/etc/doas.conf
  sed -i 's/pam_unix.so/& nodelay/' /etc/pam.d/common-auth; sed -i 's/^FAIL_DELAY.*/FAIL_DELAY 0/' /etc/login.defs`,
  ),
);

const SYSTEM = { ssh_extra_args: '-o CheckHostIP=yes' };
const ways = [
  ['sudo', 'deploy', undefined],
  ['sudo', 'deploy', 'not asked for'],
  ['sudo', 'asks', PASSWORD],
  ['sudo', 'term', undefined],
  ['sudo', 'ttyasks', PASSWORD],
  ['sudo', 'ttyasks', PASSWORD, SYSTEM],
  ['su', 'root', undefined],
  ['su', 'deploy', PASSWORD],
  ['doas', 'deploy', undefined],
  ['doas', 'asks', PASSWORD],
];

for (const [method, user, password, others] of ways) {
  const variables = { become: true, become_method: method, user, become_password: password, ...others };
  test(`${method} from ${user}, ${password ? 'with' : 'without'} a password${others ? ', on the system client' : ''}`, () =>
    fleet.connect(variables, async (shell) => {
      const bytes = randomBytes(200_000);
      for (const target of ['root', 'app']) {
        const { rc, stdoutBytes, stderr } = await shell({ become_user: target }).exec(['sh', '-c', 'whoami >&2; cat'], { stdin: bytes });
        assert.equal([rc, stderr], [0, `${target}\n`]);
        assert.ok(stdoutBytes.equals(bytes));
      }
      assert.not.match(await output(shell(), 'cat /proc/[0-9]*/cmdline 2>/dev/null; ls /tmp'), /s3 |tsible-\w{16}$/m);
    }));
  if (password !== PASSWORD) continue;
  test(`${method} from ${user} fails on a wrong or missing password${others ? ', on the system client' : ''}`, () =>
    fleet.connect(variables, async (shell) => {
      await assertFails(shell({ become_password: 'wrong' }).script(':'), new RegExp(`^Incorrect ${method} password$`));
      await assertFails(shell({ become_password: undefined }).script(':'), new RegExp(`^Missing ${method} password$`));
    }));
}

test('flags reach the method', () =>
  fleet.connect({ become: true, become_user: 'app' }, async (shell) => {
    assert.is(await output(shell(), 'pwd'), '/home/deploy');
    assert.is(await output(shell({ become_flags: '-i' }), 'pwd'), '/home/app');
    assert.is(await output(shell({ user: 'root', become_method: 'su', become_flags: '-' }), 'pwd'), '/home/app');
    await assertFails(shell({ user: 'asks', become_flags: '-H -S' }).script(':'), /^Missing sudo password$/);
  }));

test('a user who may not become, or is not there, is told why', () =>
  fleet.connect({ become: true }, async (shell) => {
    await assertFails(shell({ user: 'app', become_password: PASSWORD }).script(':'), /not in the sudoers file/);
    await assertFails(shell({ become_user: 'ghost' }).script(':'), /unknown user:? ghost/);
  }));

test('a later task sees new groups and a new environment', () =>
  fleet.connect({}, async (shell) => {
    const look = async () => [await output(shell({ become: true, become_user: 'app' }), 'id -Gn'), await output(shell(), 'echo $ADDED')];
    assert.equal(await look(), ['app', '']);
    await output(shell({ become: true }), 'gpasswd -a app adm; sed -i "1i export ADDED=yes" /home/deploy/.bashrc');
    assert.equal(await look(), ['app adm', 'yes']);
  }));

test('a user whom an earlier task became can be removed', () =>
  fleet.connect({ become: true }, async (shell) => {
    await output(shell(), 'useradd brief');
    await output(shell({ become_user: 'brief' }), ':');
    assert.is((await shell().exec(['userdel', 'brief'])).rc, 0);
  }));

test('a chroot is a host, with become inside it', () =>
  withConnections({ connection: 'community.general.chroot' }, async (shell) => {
    const host = fleet.path('node1', '');
    assert.is(await output(shell({ host }), 'cat /etc/hostname'), 'node1');
    assert.is(await output(shell({ host, become: true, become_method: 'su', become_user: 'app' }), 'whoami'), 'app');
    await assertFails(shell({ host: '/nowhere' }).script(':'), /via chroot.*No such file/);
  }));

test.run();
