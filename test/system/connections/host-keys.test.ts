import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { UnreachableError } from '../../../src/errors/errors.ts';
import { assertFails } from '../../support/connections.ts';
import { run, usedSystemSsh, useFleet } from './fleet.ts';

const fleet = useFleet();
const address = fleet.address();
const file = `${fleet.home}/.ssh/known_hosts`;
const hostKey = (type) =>
  readFileSync(fleet.path('node1', `etc/ssh/ssh_host_${type}_key.pub`), 'utf8')
    .split(' ')
    .slice(0, 2)
    .join(' ');
const [right, wrong] = [hostKey('ed25519'), fleet.newKey('impostor').text];
const UNCHECKED = { host_key_checking: false };

function attempt(known, variables, use, settings) {
  rmSync(file, { force: true });
  if (known !== undefined) writeFileSync(file, known);
  return fleet.connect({ ssh_common_args: '', ...variables }, (shell, said) => use(shell().script(':'), said), settings);
}
const accepts = (known, variables, settings) => attempt(known, variables, (reply, said) => reply.then(() => said), settings);
const refuses = (known, pattern, variables, settings) =>
  attempt(known, variables, (reply) => assertFails(reply, pattern, UnreachableError), settings);

test.before(() => fleet.serve(2200));

test('a known key is accepted by name, wildcard, port or hash, of whichever type', async () => {
  await accepts(`# comment\r\n\r\nother,${address} ${right} note\r\n`);
  await accepts(`10.77.?.* ${hostKey('rsa')}`);
  await accepts(`${address} ${wrong}\n${address} ${right}`);
  await accepts(`[${address}]:2200 ${hostKey('ecdsa')}`, { port: '2200' });
  await accepts(`alias ${right}`, { ssh_extra_args: '-o HostKeyAlias=alias' });
  writeFileSync(file, `${address} ${right}\n`);
  run('ssh-keygen', '-H', '-f', file);
  assert.not.ok(usedSystemSsh(await accepts(readFileSync(file))));
});

test('an unknown key is refused where there is nobody to ask', async () => {
  await refuses(undefined, /No host key is known.*Host key verification failed/);
  await refuses(`*,!${address} ${right}`, /No host key is known/);
  await refuses(`[${address}]:2200 ${right}`, /No host key is known/);
});

test('the operator is shown the fingerprint, and a yes is recorded so that ssh knows it too', async () => {
  const fingerprint = run('ssh-keygen', '-lf', fleet.path('node1', 'etc/ssh/ssh_host_ed25519_key.pub')).split(' ')[1];
  await refuses(undefined, /verification failed/, {}, { prompt: async () => 'no' });
  await accepts(`other ${wrong}`, {}, { prompt: async ({ message }) => (message.includes(fingerprint) ? 'yes' : 'no') });
  assert.match(run('ssh-keygen', '-F', address, '-f', file), right);
  await accepts(undefined, { port: '2200', ssh_extra_args: '-o StrictHostKeyChecking=accept-new' });
  assert.match(run('ssh-keygen', '-F', `[${address}]:2200`, '-f', file), right);
});

test('a changed or revoked key is refused, whatever the operator would answer', async () => {
  const prompt = async () => 'yes';
  await refuses(`${address} ${wrong}`, /HAS CHANGED.*known_hosts:1/, {}, { prompt });
  await refuses(`${address} ${wrong}`, /HAS CHANGED/, { ssh_extra_args: '-o StrictHostKeyChecking=accept-new' });
  await refuses(`[${address}]:2200 ${wrong}\n${address} ${right}`, /HAS CHANGED/, { port: '2200' });
  await refuses(`${address} ${right}\n@revoked * ${right}`, /revoked/, {}, { prompt });
  await refuses(`@revoked * ${right}`, /revoked/, UNCHECKED);
});

test('with checking off, a host whose key changed is warned of and gets no password', async () => {
  fleet.sh('node1', 'echo deploy:secret | chpasswd');
  const byPassword = { ...UNCHECKED, private_key_file: undefined, password: 'secret' };
  await accepts(undefined, byPassword);
  assert.match((await accepts(`${address} ${wrong}`, UNCHECKED)).warnings.join(), 'HAS CHANGED');
  await refuses(`${address} ${wrong}`, /Permission denied/, byPassword);
});

test('a certificate authority is left to the system client', async () => {
  const authority = fleet.newKey('authority');
  run('ssh-keygen', '-s', authority.path, '-h', '-I', 'node1', '-n', address, fleet.path('node1', 'etc/ssh/ssh_host_ed25519_key.pub'));
  fleet.serve(2201, 'HostCertificate=/etc/ssh/ssh_host_ed25519_key-cert.pub');
  assert.ok(usedSystemSsh(await accepts(`@cert-authority * ${authority.text}`, { port: '2201' })));
});

test.run();
