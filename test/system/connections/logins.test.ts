import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, chmodSync, copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { UnreachableError } from '../../../src/errors/errors.ts';
import { assertFails, output } from '../../support/connections.ts';
import { run, usedSystemSsh, useFleet } from './fleet.ts';

const fleet = useFleet({ count: 2 });
const { connect, home, trusting } = fleet;
const NO_KEY = { private_key_file: undefined };
const PASSWORD = `pa$s 'w"örd`;

function authorized(name, ...flags) {
  const key = fleet.newKey(name, ...flags);
  appendFileSync(fleet.path('node1', 'home/deploy/.ssh/authorized_keys'), `${key.text}\n`);
  return key.path;
}

const logsIn = (variables, settings = {}) =>
  connect(
    variables,
    async (shell, said) => {
      assert.is(await output(shell(), 'whoami'), 'deploy');
      assert.is(usedSystemSsh(said), settings.system ?? false, said.messages.join('\n'));
    },
    settings,
  );
const refused = (variables, pattern, settings) =>
  connect(variables, (shell) => assertFails(shell().script(':'), pattern, UnreachableError), settings);

async function withAgent(keys, use) {
  const socket = `${home}/agent`;
  const agent = spawn('ssh-agent', ['-D', '-a', socket]);
  await once(agent.stdout, 'data');
  run('env', `SSH_AUTH_SOCK=${socket}`, 'ssh-add', ...keys);
  try {
    await use({ SSH_AUTH_SOCK: socket });
  } finally {
    agent.kill();
    await once(agent, 'exit');
  }
}

test.before(() => fleet.sh('node1', `chpasswd <<'END'\ndeploy:${PASSWORD}\nEND`));

test('named keys of each type, and a default one', async () => {
  await logsIn({ private_key_file: authorized('ecdsa', '-t', 'ecdsa') });
  await logsIn({ private_key_file: authorized('rsa', '-t', 'rsa', '-b', '2048', '-m', 'PEM') });
  await refused(NO_KEY, /Permission denied \(publickey/);
  const path = authorized('id_ed25519');
  await logsIn(NO_KEY);
  chmodSync(path, 0o644);
  await refused({ private_key_file: path }, /too open/);
  rmSync(path);
});

test('an encrypted key is asked for once, or comes with its passphrase', async () => {
  const path = authorized('locked', '-N', 'open sesame', '-a', '1');
  const answers = ['wrong', 'open sesame'];
  await connect(
    { private_key_file: path },
    async (shell) => {
      await Promise.all([shell().script(':'), shell({ ssh_timeout: '11' }).script(':')]);
    },
    { prompt: async () => answers.shift() ?? assert.unreachable('Asked again.') },
  );
  await refused({ private_key_file: path }, /needs a passphrase/);
  await logsIn({ ...NO_KEY, private_key: readFileSync(path, 'utf8'), private_key_passphrase: 'open sesame' });
});

test('an agent logs in, heeds IdentitiesOnly, and is forwarded only on request', async () => {
  const strangers = [1, 2, 3, 4, 5, 6].map((number) => fleet.newKey(`stranger${number}`).path);
  const own = authorized('in-agent');
  await withAgent([own], async (env) => {
    await logsIn(NO_KEY, { env });
    await connect(
      NO_KEY,
      async (shell) => {
        assert.is(await output(shell(), 'echo "$SSH_AUTH_SOCK"'), '');
        assert.match(await output(shell({ ssh_extra_args: '-A' }), 'ssh-add -l'), 'ED25519');
      },
      { env },
    );
  });
  await withAgent([...strangers, own], async (env) => {
    await refused(NO_KEY, /Permission denied/, { env });
    await logsIn({ private_key_file: `${own}.pub`, ssh_extra_args: '-o IdentitiesOnly=yes' }, { env });
  });
});

test('a password works by either method, and with the system client', async () => {
  fleet.serve(2201, 'PasswordAuthentication=no', 'KbdInteractiveAuthentication=yes');
  await logsIn(NO_KEY, { options: { password: PASSWORD } });
  await logsIn({ ...NO_KEY, port: '2201', ssh_pass: PASSWORD });
  await logsIn({ ...NO_KEY, password: PASSWORD, ssh_extra_args: '-o CheckHostIP=yes' }, { system: true });
  await refused({ ...NO_KEY, password: 'wrong', ssh_retries: '5' }, /incorrect password/);
});

test('~/.ssh/config names the host, through Include and Match', async () => {
  writeFileSync(`${home}/.ssh/config`, 'Include hosts.d*\nMatch originalhost web user deploy\n  SetEnv LC_PAPER=a4\n');
  writeFileSync(`${home}/.ssh/hosts.d`, `Host web\n HostName ${fleet.address('node2')}\n User deploy\n IdentityFile ${fleet.key}\n`);
  await connect({ ...NO_KEY, host: 'web', user: undefined }, async (shell, said) => {
    assert.is(await output(shell(), 'echo $(hostname) $LC_PAPER'), 'node2 a4');
    assert.not.ok(usedSystemSsh(said));
  });
  rmSync(`${home}/.ssh/config`);
});

test('hosts behind a ProxyJump share one connection to it', async () => {
  fleet.serve(2202, 'MaxStartups=1');
  writeFileSync(
    `${home}/jump`,
    `Host bastion\n HostName ${fleet.address()}\nHost *\n IdentityFile ${fleet.key}\n UserKnownHostsFile ${fleet.knownHosts}\n`,
  );
  await connect({ host: fleet.address('node2'), ssh_args: `-F ${home}/jump -J root@bastion:2202` }, async (shell, said) => {
    const seen = await Promise.all(['deploy', 'root'].map((user) => output(shell({ user }), 'echo $(hostname) ${SSH_CLIENT%% *}')));
    assert.equal(seen, Array(2).fill(`node2 ${fleet.address()}`));
    assert.is(fleet.sh('node1', "ss -Htn state established '( sport = :2202 )' | wc -l").trim(), '1');
    assert.not.ok(usedSystemSsh(said));
  });
});

test('a ProxyCommand carries the connection, and its complaint is shown', async () => {
  const command = `ssh -W %h:%p -i ${fleet.key} ${trusting} deploy@${fleet.address('node2')}`;
  await logsIn({ ssh_extra_args: `-o ProxyCommand="${command}"` });
  await refused({ ssh_extra_args: `-o "ProxyCommand=sh -c 'echo no route to %h >&2'"` }, /no route to 10\.77/);
});

test('IPv6', async () => {
  run('ip', 'address', 'add', 'fd00::1/64', 'dev', 'lan', 'nodad');
  fleet.sh('node1', 'ip address add fd00::2/64 dev eth0 nodad');
  await logsIn({ host: 'fd00::2' });
});

test('a certificate, or a server with only old algorithms, goes to the system client', async () => {
  const [authority, key] = [fleet.newKey('authority'), fleet.newKey('certified')];
  run('ssh-keygen', '-s', authority.path, '-I', 'test', '-n', 'deploy', `${key.path}.pub`);
  copyFileSync(`${authority.path}.pub`, fleet.path('node1', 'etc/ssh/authority'));
  fleet.serve(2203, 'TrustedUserCAKeys=/etc/ssh/authority');
  await logsIn({ port: '2203', private_key_file: key.path }, { system: true });
  fleet.serve(2204, 'Ciphers=aes128-cbc');
  await logsIn({ port: '2204', ssh_extra_args: '-o Ciphers=+aes128-cbc' }, { system: true });
  await refused({ port: '2204' }, /no matching cipher/);
});

test('a closed port is unreachable, unless it opens within the retries', async () => {
  await refused({ port: '2205' }, /port 2205: Connection refused/);
  fleet.sh('node1', '(sleep 0.5; /usr/sbin/sshd -p 2205 -o PidFile=none) >/dev/null 2>&1 &');
  await logsIn({ port: '2205', ssh_retries: '5' });
});

test('more shells than MaxSessions allows get more connections', async () => {
  fleet.serve(2206, 'MaxSessions=2');
  await connect({ port: '2206' }, async (shell) => {
    const meet = (owner) =>
      output(shell({}, { owner }), `: >met.${owner}; until [ $(ls met.* | wc -l) = 5 ]; do sleep 0.05; done; echo met`);
    assert.equal(await Promise.all([...'abcde'].map(meet)), Array(5).fill('met'));
  });
});

test.run();
