import { existsSync, readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { UnreachableError } from '../../../src/errors/errors.ts';
import { assertFails, output } from '../../support/connections.ts';
import { run, useFleet } from './fleet.ts';

const fleet = useFleet({ count: 2, debs: ['tcsh', 'fish'] });
const { connect } = fleet;
const SYSTEM = { ssh_extra_args: '-o CheckHostIP=yes' };

const killLogin = (pid) => `kill -9 $(ps -o ppid= -p $(ps -o sid= -p ${pid}))`;

function addUser(name, shell, setUp = '') {
  fleet.sh(
    'node1',
    `useradd -m -s ${shell} ${name}; cd /home/${name}; cp -r ../deploy/.ssh .; echo '${name} ALL=(ALL) NOPASSWD: ALL' >>/etc/sudoers\n${setUp}`,
  );
}

async function assertClean(shell) {
  const { rc, stdout, stderr } = await shell.exec(['printf', '%s', `it's "$x"!\\`]);
  assert.equal([rc, stdout, stderr], [0, `it's "$x"!\\`, '']);
}

test('a banner and a noisy rc file that reads a line', async () => {
  addUser('noisy', '/bin/bash', `echo 'echo hello; printf "no newline"; echo oops >&2; read -t 0.05 line' >.bashrc`);
  fleet.serve(2200, 'Banner=/etc/issue');
  for (const way of [{}, { become: true }, SYSTEM]) await connect({ user: 'noisy', port: '2200', ...way }, (shell) => assertClean(shell()));
});

test('a login shell that is csh or fish', async () => {
  // Unpacking spares the hosts Python, which fish depends on for its extras.
  fleet.sh(
    'node1',
    'for name in tcsh fish fish-common libpcre2-32-0; do dpkg-deb --fsys-tarfile /srv/debs/${name}_*.deb | tar -xhC /; done',
  );
  for (const user of ['tcsh', 'fish']) {
    addUser(user, `/usr/bin/${user}`, `echo 'Defaults:${user} requiretty' >>/etc/sudoers`);
    await connect({ user }, async (shell) => {
      await assertClean(shell());
      await assertClean(shell({ become: true }));
    });
  }
});

test('a read-only home, and a temporary folder that is missing', async () => {
  addUser('homeless', '/bin/sh', 'chown root: .; chmod 555 .');
  const folder = await connect({ user: 'homeless', system_tmpdirs: ['/missing/tmp'] }, async (shell) => {
    await assertClean(shell());
    return shell().temporaryDirectory();
  });
  assert.match(folder, /^\/tmp\/ansible-tmp-/);
  assert.not.ok(existsSync(fleet.path('node1', folder)));
});

test('100 MB in each direction', () =>
  connect({ become: true }, async (shell) => {
    assert.is((await shell().exec(['head', '-c', '100000000', '/dev/zero'], { isolated: true })).stdoutBytes.length, 1e8);
    const stdin = Readable.from(Array(100).fill(Buffer.alloc(1e6, 0x1e)));
    assert.is((await shell().exec(['wc', '-c'], { stdin })).stdout, '100000000\n');
  }));

test('a daemon outlives its command and the run, and holds up neither', async () => {
  const pid = await connect({ become: true }, (shell) => output(shell(), 'sleep 600 & echo $!'));
  assert.match(fleet.sh('node1', `ps -o args= -p ${pid}`), 'sleep 600');
});

test('a task restarts sshd', async () => {
  fleet.serve(2201);
  await connect({ port: '2201', become: true }, async (shell) => {
    await output(shell(), 'kill $(cat /run/sshd-2201.pid); while ss -Hltn | grep -q :2201; do :; done; /usr/sbin/sshd -p 2201');
    await assertClean(shell());
    await output(shell(), 'until ss -Hltn | grep -q :2201; do :; done');
    await shell().reset();
    await assertClean(shell());
  });
});

for (const [name, way] of [
  ['ssh2', {}],
  ['the system client', SYSTEM],
]) {
  test(`a reset makes a new login, on ${name}`, () =>
    connect(way, async (shell) => {
      const connection = () => output(shell(), 'echo $SSH_CONNECTION');
      const first = await connection();
      assert.is(await connection(), first);
      await shell().reset();
      assert.is.not(await connection(), first);
    }));

  test(`a command whose connection dies is not run again, on ${name}`, () =>
    connect({ ...way, ssh_retries: '3' }, async (shell) => {
      const log = `/tmp/runs-${name.length}`;
      const script = `echo ran >>${log}; ${killLogin('$$')}; sleep 60`;
      await assertFails(shell().script(script), /connection to the host was lost/, UnreachableError);
      await assertClean(shell());
      assert.is(readFileSync(fleet.path('node1', log), 'utf8'), 'ran\n');
    }));

  test(`a host that goes silent becomes unreachable while another goes on, on ${name}`, () =>
    connect(way, async (shell) => {
      const doomed = shell({ host: fleet.address('node2'), ssh_timeout: '2' });
      // So short a time-out may take a busy machine several tries.
      for (let tries = 0; tries < 20 && !(await doomed.script(':').catch(() => false));) tries++;
      const cut = () =>
        void run(
          'nft',
          `add table ip cut; add chain ip cut in { type filter hook input priority 0; }; add rule ip cut in ip saddr ${fleet.address('node2')} drop`,
        );
      try {
        await assertFails(
          doomed.script('echo started; sleep 600', [], { onStdout: cut }),
          /connection to the host was lost/,
          UnreachableError,
        );
        await Promise.all([assertClean(shell()), assertFails(doomed.script(':'), /timed out/, UnreachableError)]);
      } finally {
        run('nft', 'delete table ip cut');
      }
    }));
}

test("the operator's own master connection outlasts the run, but not a reset", async () => {
  const socket = `${fleet.home}/master`;
  const way = { ...SYSTEM, ssh_args: `-o ControlMaster=auto -o ControlPersist=600 -o ControlPath=${socket}` };
  const connection = (shell) => output(shell(), 'echo $SSH_CONNECTION');
  const first = await connect(way, connection);
  await connect(way, async (shell) => {
    assert.is(await connection(shell), first);
    await shell().reset();
    assert.is.not(await connection(shell), first);
  });
});

test('an upload that loses its connection is not taken for the whole', () =>
  connect({}, async (shell) => {
    async function* source() {
      yield Buffer.alloc(5e6);
      fleet.sh('node1', killLogin(pid));
      yield Buffer.alloc(5e6);
    }
    const pid = (await shell().script('echo $$')).stdout.trim();
    await assertFails(
      shell().script('cat >/tmp/part && : >/tmp/whole', [], { stdin: Readable.from(source(), { highWaterMark: 0 }) }),
      /lost/,
    );
    fleet.sh('node1', `while ps -o stat= -p ${pid} | grep -qv Z; do sleep 0.05; done`);
    assert.not.ok(existsSync(fleet.path('node1', 'tmp/whole')));
  }));

test('environment values and input are in no process list', () =>
  connect({ become: true }, async (shell) => {
    const reply = await shell().exec(['sh', '-c', 'cat /proc/[0-9]*/cmdline'], { env: { TOKEN: 'hunter2' }, stdin: 'hunter2' });
    assert.match(reply.stdout, 'sudo');
    assert.not.match(reply.stdout, 'hunter2');
  }));

test.run();
