import { chmodSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { deriveKeys, deriveManyKeys } from '../../src/vault/derive-keys.ts';
import { loadVaultSecrets } from '../../src/vault/secrets.ts';
import { encrypt, Vault, vaultIdOf } from '../../src/vault/vault.ts';
import { folderWith } from '../support/playbook.ts';

const test = suite('vault');
const secret = (password, id = 'default') => ({ id, password: Buffer.from(password) });
const [plainId, prodId] = ['plain-id', 'prod-id'].map((name) =>
  readFileSync(new URL(`../../fixtures/vault/${name}.yml`, import.meta.url), 'utf8'),
);

test('opens what ansible-vault wrote, however it was saved', () => {
  const vault = new Vault([secret('wrong'), secret('pw', 'other')]);
  const saved = [plainId, prodId, prodId.replaceAll('\n', ' \r\n'), Buffer.from(`\uFEFF${plainId}\n\n`)];
  for (const data of saved) assert.is(vault.decrypt(data).toString(), 'token: hush é\n');
  assert.equal([vaultIdOf(plainId), vaultIdOf(prodId)], [undefined, 'prod']);
});

test('writes the bytes that ansible-vault wrote, given its salt', () => {
  const salt = Buffer.from(Buffer.from(prodId.split('\n').slice(1).join(''), 'hex').toString().split('\n')[0], 'hex');
  assert.is(encrypt('token: hush é\n', secret('pw', 'prod'), salt), prodId);
});

test('any bytes survive a round trip', () => {
  const property = fc.property(fc.uint8Array({ maxLength: 40 }), (bytes) =>
    new Vault([secret('p')]).decrypt(encrypt(bytes, secret('p'))).equals(bytes),
  );
  fc.assert(property, { seed: 1, numRuns: 12, examples: [[new Uint8Array(0)], [new Uint8Array(16)]] });
});

test('names what is wrong', () => {
  assert.throws(() => new Vault([]).decrypt(plainId), /no vault secrets found/);
  assert.throws(() => new Vault([secret('no')]).decrypt(plainId), /Decryption failed/);
  assert.throws(() => new Vault([secret('pw')], { matchId: true }).decrypt(prodId), /Decryption failed/);
  assert.throws(() => new Vault([secret('pw')]).decrypt(plainId.slice(0, 100)), /damaged/);
  assert.throws(() => new Vault([secret('pw')]).decrypt(plainId.replaceAll('\n', ' ')), /first line/);
});

const folder = folderWith({
  file: ' one \r\n',
  'get-client.sh': '#!/bin/sh\necho "$2 "\n',
  broken: '#!/bin/sh\nexit 3\n',
  empty: '\n',
  locked: encrypt('inner\n', secret('one')),
  marked: 'pw',
});
const load = (sources) => loadVaultSecrets({ ids: [], passwordFiles: [], ask: false, prompt: async (text) => text, ...sources });
const failure = (sources) =>
  load(sources).then(
    () => 'loaded',
    (error) => error.message,
  );

test('passwords come from files, scripts and prompts', async () => {
  const secrets = await load({
    ids: [`a@${folder}/file`, `b@${folder}/get-client.sh`, 'c@prompt'],
    passwordFiles: [`${folder}/locked`],
    ask: true,
  });
  assert.equal(
    secrets.map(({ id, password }) => `${id}=${password}`),
    ['a=one', 'b=b ', 'c=Vault password (c):', 'default=inner', 'default=Vault password:'],
  );
});

test('a source that fails is an error, or a warning beside one that works', async () => {
  chmodSync(`${folder}/marked`, 0o755);
  const causes = { missing: /not found/, broken: /non-zero \(3\)/, empty: /empty/, marked: /does not start with/, '.': /directory/ };
  for (const [name, cause] of Object.entries(causes)) assert.match(await failure({ passwordFiles: [`${folder}/${name}`] }), cause);
  assert.match(await failure({ ask: true, isNew: true }), /do not match/);
  const warnings = [];
  assert.is((await load({ ids: [`${folder}/missing`, `${folder}/file`], warn: (text) => warnings.push(text) })).length, 1);
  assert.match(warnings[0], /missing was not found/);
});

test('keys that are derived side by side are those derived one by one', () => {
  const derivations = ['a', 'b', 'c'].map((text) => ({ password: Buffer.from(text), salt: Buffer.from(text.repeat(32)) }));
  assert.equal(deriveManyKeys(derivations), derivations.map(deriveKeys));
});

test.run();
