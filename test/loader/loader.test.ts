import { symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { Loader } from '../../src/loader/loader.ts';
import { TemplateText } from '../../src/values/value.ts';
import { encrypt, Vault } from '../../src/vault/vault.ts';
import { folderWith } from '../support/playbook.ts';

const test = suite('loader');
const secret = { id: 'default', password: Buffer.from('pw') };
const plain = () => new Loader({ warn() {} });

test('JSON is read as JSON, with its marks for vault and unsafe values', () => {
  const loader = new Loader({ warn() {}, vault: new Vault([secret]) });
  const marked = JSON.stringify({ t: '{{ a }}', u: { __ansible_unsafe: '{{ b }}' }, v: { __ansible_vault: encrypt('s', secret) } });
  const data = loader.parse(marked, 'f.json');
  assert.instance(data.get('t'), TemplateText);
  assert.equal([data.get('u'), data.get('v').open()], ['{{ b }}', 's']);
  assert.equal([loader.parse('[1e3]', 'f'), loader.parse('[1e3, a]', 'f')], [[1000], ['1e3', 'a']]);
});

test('decrypted strings are reported, and an inline value needs its password only when opened', () => {
  const inline = `k: !vault |\n${encrypt('inline', secret).replace(/^/gm, '  ')}`;
  const [folder, secrets] = [folderWith({ whole: encrypt('a: [one, {b: two}]', secret), inline }), []];
  const loader = new Loader({ warn() {}, vault: new Vault([secret]), onSecret: (text) => secrets.push(text) });
  loader.load(join(folder, 'whole'));
  loader.load(join(folder, 'inline')).get('k').open();
  assert.equal(secrets, ['one', 'two', 'inline']);
  const locked = plain().load(join(folder, 'inline')).get('k');
  assert.throws(
    () => locked.open(),
    (error) => error.origin.line === 1 && /no vault secrets/.test(error.message),
  );
});

test('a file is read once unless it is wanted fresh', () => {
  const [loader, path] = [plain(), join(folderWith({ f: '' }), 'f')];
  assert.is(loader.load(path), null);
  writeFileSync(path, '2');
  assert.equal([loader.load(path), loader.load(path, { fresh: true })], [null, 2n]);
});

test('a missing or misencoded file is named', () => {
  const folder = folderWith({ latin: Buffer.from('a: 1\nb: caf\xe9', 'latin1') });
  assert.throws(() => plain().load(join(folder, 'nope')), /Could not find or access '.*nope'/);
  assert.throws(
    () => plain().load(join(folder, 'latin')),
    (error) => /UTF-8/.test(error.message) && error.origin.line === 2,
  );
});

test("variable files come in Ansible's order", () => {
  const names = ['web.yml', 'web/b.yml', 'web/a/z', 'web/.hidden', 'web/c.yml~', 'web/d.txt', 'web/e.d/x.yml', 'db.json', 'db.yaml'];
  const folder = folderWith(Object.fromEntries(names.map((name) => [name, ''])));
  symlinkSync('..', join(folder, 'web/a/up'));
  const found = (name) =>
    plain()
      .variableFiles(folder, name)
      .map((path) => relative(folder, path));
  assert.equal([found('web'), found('db'), found('none'), found('db.json/x')], [['web/a/z', 'web/b.yml'], ['db.yaml'], [], []]);
});

test('a folder of many vaults opens, whichever password each has, and a damaged one is named', () => {
  const other = { id: 'default', password: Buffer.from('other') };
  const numbers = Array.from({ length: 14 }, (_, index) => index + 10);
  const files = Object.fromEntries(numbers.map((number) => [`all/${number}.yml`, encrypt(`n: v${number}`, number % 7 ? secret : other)]));
  const loadAll = (more) => {
    const loader = new Loader({ warn() {}, vault: new Vault([secret, other]) });
    return loader.variableFiles(folderWith({ ...files, ...more }), 'all').map((file) => loader.load(file).get('n'));
  };
  assert.equal(loadAll({ 'all/plain.yml': 'n: plain' }), [...numbers.map((number) => `v${number}`), 'plain']);
  assert.throws(
    () => loadAll({ 'all/0.yml': encrypt('n: 0', secret).slice(0, 60) }),
    (error) => error.origin.file.endsWith('all/0.yml'),
  );
});

test.run();
