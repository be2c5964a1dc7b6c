import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { UnreachableError } from '../../src/errors/errors.ts';
import { dict } from '../../src/values/value.ts';
import { assertFails, output, withConnections } from '../support/connections.ts';
import { folderWith } from '../support/playbook.ts';

/** Stands in for a program that starts a shell: it records its arguments, and runs those from `/bin/sh` on. */
function recorder(...programs) {
  const script =
    '#!/bin/sh\nwhile [ "$1" != /bin/sh ]; do printf "%s " "$1"; shift; done >"$0.log"\ncat "${KUBECONFIG%%:*}" >"$0.kube" 2>&1\nexec "$@"\n';
  const folder = folderWith(Object.fromEntries(programs.map((program) => [program, script])));
  return { env: { PATH: `${folder}:${process.env.PATH}` }, read: (file) => readFileSync(`${folder}/${file}`, 'utf8').trim() };
}

test('thousands of local hosts share a few shells', () =>
  withConnections({ connection: 'local' }, async (shell) => {
    const replies = await Promise.all(
      Array.from({ length: 1000 }, (_, index) => shell({}, { owner: `h${index}` }).script('echo $$ $1', [String(index)])),
    );
    assert.equal(
      replies.map(({ stdout }) => Number(stdout.split(' ')[1])),
      replies.map((_, index) => index),
    );
    assert.ok(new Set(replies.map(({ stdout }) => stdout.split(' ')[0])).size <= 256);
  }));

test('tasks of different hosts run side by side on one machine', () =>
  withConnections({ connection: 'local' }, async (shell) => {
    const meet = (owner) =>
      output(shell({}, { owner }), `: >${owner}; until [ -e a ] && [ -e b ] && [ -e c ]; do sleep 0.01; done; echo met`);
    assert.equal(await Promise.all(['a', 'b', 'c'].map(meet)), ['met', 'met', 'met']);
  }));

test('a task gets a new shell once a start-up file has changed, but keeps its own to the end', () =>
  withConnections({ connection: 'local' }, async (shell) => {
    const pid = async (task) => (await task.script('echo $$')).stdout;
    const first = shell();
    const [before, folder] = await Promise.all([pid(first), first.temporaryDirectory()]);
    await first.script('until [ ~/.profile -nt /proc/$$/statm ]; do sleep 0.02; echo >~/.profile; done');
    assert.is(await pid(first), before);
    const second = shell();
    const [after, counted] = await Promise.all([pid(second), second.script('echo once >>log; cat log; ls -d "$1"', [folder])]);
    assert.is.not(after, before);
    assert.is(counted.stdout, `once\n${folder}\n`);
    assert.is(await pid(shell()), after);
  }));

test('a variable beats a keyword, which beats a setting', async () => {
  const { env, read } = recorder('sudo');
  await withConnections(
    { connection: 'local', become: true },
    async (shell) => {
      for (const [variables, keywords, user] of [
        [{}, {}, 'setting'],
        [{}, { becomeUser: 'keyword' }, 'keyword'],
        [{ become_user: 'var' }, { becomeUser: 'keyword' }, 'var'],
      ]) {
        await shell(variables, { keywords }).script(':');
        assert.is(read('sudo.log'), `-H -S -n -u ${user}`);
      }
    },
    { env: { ...env, ANSIBLE_BECOME_USER: 'setting' } },
  );
});

test('container connections pass on their variables', async () => {
  const { env, read } = recorder('docker', 'podman', 'kubectl');
  const cases = [
    [
      'docker',
      { connection: 'community.docker.docker', user: 'app', docker_extra_args: '--context x' },
      '--context x exec -i --user=app node1',
    ],
    ['podman', { connection: 'containers.podman.podman', host: 'web' }, 'exec -i web'],
    [
      'kubectl',
      { connection: 'kubectl', kubectl_namespace: 'ns', kubectl_container: 'c' },
      '--namespace=ns exec -i --container=c node1 --',
    ],
  ];
  await withConnections(
    {},
    async (shell) => {
      for (const [program, variables, expected] of cases) {
        assert.is(await output(shell(variables), 'echo inside'), 'inside');
        assert.is(read(`${program}.log`), expected);
      }
    },
    { env },
  );
});

test('a Kubernetes token or inline configuration stays out of the arguments', async () => {
  const { env, read } = recorder('kubectl');
  await withConnections(
    { connection: 'kubernetes.core.kubectl' },
    async (shell, said) => {
      await shell({ kubectl_token: 's3cret' }).script(':');
      assert.is(read('kubectl.log'), '--user=tsible exec -i node1 --');
      assert.is(JSON.parse(read('kubectl.kube')).users[0].user.token, 's3cret');
      assert.ok(said.secrets.includes('s3cret'));
      await shell({ kubectl_kubeconfig: dict({ kind: 'Config' }) }).script(':');
      assert.equal(JSON.parse(read('kubectl.kube')), { kind: 'Config' });
    },
    { env },
  );
});

test('a container that is not there is unreachable', () => {
  const folder = folderWith({ docker: '#!/bin/sh\necho "Error response from daemon: No such container: node1" >&2; exit 1\n' });
  const use = (shell) => assertFails(shell().script(':'), /No such container/, UnreachableError);
  return withConnections({ connection: 'docker' }, use, { env: { PATH: folder } });
});

test('bad settings are named', () =>
  withConnections({}, async (shell) => {
    await assertFails(shell({ connection: 'winrm' }).script(':'), /connection plugin 'winrm' was not found/);
    await assertFails(
      shell({ connection: 'local', become: true, become_user: 'x', become_method: 'pbrun' }).script(':'),
      /Invalid become method.*pbrun/,
    );
    await assertFails(shell({ port: 'twenty' }).script(':'), /ansible_port must be a whole number/);
    await assertFails(shell({ host: '-oProxyCommand=x' }).script(':'), /not a valid host name/);
    await assertFails(shell({ ssh_common_args: '-o "open' }).script(':'), /ssh_common_args: No closing quotation/);
  }));

test('endless output is refused', () =>
  withConnections({ connection: 'local' }, (shell) => assertFails(shell().exec(['cat', '/dev/zero']), /larger than the limit/)));

test.run();
