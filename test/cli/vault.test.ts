import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { encrypt, Vault } from '../../src/vault/vault.ts';
import { folderWith, runIn } from './project.ts';

const secret = (password, id = 'default') => ({ id, password: Buffer.from(password) });

function project() {
  const folder = folderWith({
    old: 'one\n',
    new: 'two\n',
    'plain.yml': 'a: é\r\n',
    'sealed.yml': encrypt('a: 1\n', secret('one', 'prod')),
    'foreign.yml': encrypt('b: 1\n', secret('other')),
    append: '#!/bin/sh\necho "b: 2" >> "$1"; cp "$1" "$1~"\n',
    crash: '#!/bin/sh\n: > "$1"; exit 1\n',
  });
  const read = (name) => readFileSync(join(folder, name), 'utf8');
  return { folder, read, open: (name, password) => new Vault([secret(password)]).decrypt(read(name)).toString() };
}

test('encrypt and decrypt give the bytes back, in a private file', () => {
  const { folder, read, open } = project();
  assert.is(runIn(folder, 'vault encrypt --vault-pass-file old plain.yml').status, 0);
  assert.is(open('plain.yml', 'one'), 'a: é\r\n');
  assert.match(runIn(folder, 'vault encrypt --vault-pass-file old plain.yml').stderr, 'already encrypted');
  runIn(folder, 'vault decrypt --vault-id old plain.yml');
  assert.is(read('plain.yml'), 'a: é\r\n');
  assert.is(statSync(join(folder, 'plain.yml')).mode & 0o777, 0o600);
});

test('edit keeps the id, the mode and a link, and leaves no plain text', () => {
  const { folder, read, open } = project();
  chmodSync(join(folder, 'sealed.yml'), 0o640);
  symlinkSync('sealed.yml', join(folder, 'link'));
  assert.is(runIn(folder, 'EDITOR=./append vault edit --vault-id old link').status, 0);
  assert.is(open('sealed.yml', 'one'), 'a: 1\nb: 2\n');
  assert.match(read('sealed.yml'), /^\$ANSIBLE_VAULT;1.2;AES256;prod\n/);
  assert.is(statSync(join(folder, 'sealed.yml')).mode & 0o777, 0o640);
  assert.ok(lstatSync(join(folder, 'link')).isSymbolicLink());
  assert.equal(readdirSync(join(folder, '.ansible/tmp')), []);
});

test('an editor that fails changes nothing', () => {
  const { folder, open } = project();
  assert.is(runIn(folder, 'EDITOR=./crash vault edit --vault-id old sealed.yml').status, 1);
  assert.is(open('sealed.yml', 'one'), 'a: 1\n');
  assert.equal(readdirSync(join(folder, '.ansible/tmp')), []);
});

test('rekey changes every file or none', () => {
  const { folder, open } = project();
  assert.is(runIn(folder, 'vault rekey --vault-id old --new-vault-id new sealed.yml foreign.yml').status, 1);
  assert.is(open('sealed.yml', 'one'), 'a: 1\n');
  assert.is(runIn(folder, 'vault rekey --vault-id old --new-vault-password-file new sealed.yml').status, 0);
  assert.is(open('sealed.yml', 'two'), 'a: 1\n');
});

test('without a terminal the password is read from standard input', () => {
  const { stdout, stderr } = runIn(project().folder, 'vault view sealed.yml', { input: 'one\n' });
  assert.is(stdout, 'a: 1\n');
  assert.match(stderr, 'Vault password: ');
});

test('encrypt_string prints a YAML entry', () => {
  const { stdout } = runIn(project().folder, 'vault encrypt_string --vault-id old --stdin-name key', { input: 'value' });
  const [head, ...body] = stdout.split('\n');
  assert.is(head, 'key: !vault |');
  assert.is(new Vault([secret('one')]).decrypt(body.map((line) => line.slice(10)).join('\n')).toString(), 'value');
});

test('with several passwords the one to encrypt with must be named', () => {
  assert.is(runIn(project().folder, 'vault encrypt --vault-id a@old --vault-id b@new plain.yml').status, 5);
});

test.run();
