import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parseArguments } from '../../../src/host/ssh/arguments.ts';
import { ConfigFiles } from '../../../src/host/ssh/config-files.ts';
import { NeedsSystemSsh } from '../../../src/host/ssh/failures.ts';
import { HostConfig } from '../../../src/host/ssh/host-config.ts';
import { splitWords } from '../../../src/host/words.ts';
import { assertFails } from '../../support/connections.ts';
import { folderWith } from '../../support/playbook.ts';

function resolve(alias, text, args = '', others = {}) {
  const folder = folderWith(others);
  const file = `${folderWith({ config: text.replaceAll('DIR', folder) })}/config`;
  return HostConfig.resolve(alias, parseArguments(['-F', file, ...splitWords(args)]), new ConfigFiles(), { PATH: process.env.PATH });
}

const login = async (...args) => resolve(...args).then(({ user, host, port }) => `${user}@${host}:${port}`);

test('the first value counts, and arguments come before files', async () => {
  const text = 'Host web* !web9\r\n  HostName=%h.example # why\r\n  User "a b"\nHost *\n  user other\n  Port 2200\n';
  assert.is(await login('web1', text), 'a b@web1.example:2200');
  assert.is(await login('web9', text), 'other@web9:2200');
  assert.is(await login('web1', text, '-4p 1 -oPort=2 -l me'), 'me@web1.example:1');
});

test('an include applies only within its block, and ends none', async () => {
  const text = 'Host a\n Include DIR/*.conf\n Port 3\nHost *\n User last';
  const files = { '1.conf': 'User one\nHost none', '2.conf': 'User two\nHostName h' };
  assert.is(await login('a', text, '', files), 'one@h:3');
  assert.is(await login('b', text, '', files), 'last@b:22');
});

test('Match sees what is settled so far, and `final` sees all', async () => {
  const text =
    'Match final host real\n Port 5\nHost a\n HostName real\nMatch host real !originalhost b exec "test %h = real"\n User matched\nMatch all\n User any';
  assert.is(await login('a', text), 'matched@real:5');
  assert.is(await login('b', text), 'any@b:22');
});

test('identities add up, and one kind of proxy shuts out the other', async () => {
  const config = await resolve('a', 'IdentityFile /b\nProxyCommand nc %h %p', '-i /a -J jump');
  assert.equal([config.words('identityfile'), config.text('proxyjump'), config.text('proxycommand')], [['/a', '/b'], 'jump', undefined]);
});

test('whatever ssh2 cannot honour is left to the system', async () => {
  for (const line of ['CertificateFile x', 'LocalForward 1 a:2', 'GSSAPIKeyExchange yes', 'Tpyo 1', 'Match tagged x']) {
    await assertFails(resolve('a', line), /./, NeedsSystemSsh);
  }
  assert.throws(
    () => parseArguments(['-R', '1:a:2']),
    (error) => error instanceof NeedsSystemSsh,
  );
  assert.is(await login('a', 'User u\nGSSAPIKeyExchange no\nHost b\n CertificateFile x'), 'u@a:22');
});

test.run();
