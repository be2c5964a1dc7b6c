import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { diagnose, summarize } from '../../src/errors/errors.ts';
import { folderWith, runTasks } from '../support/playbook.ts';
import { evaluate, FIXTURES } from './harness.ts';

const test = suite('filters and lookups on the controller');
const value = (expression, options?) => JSON.parse(evaluate(expression, options));
const fails = (expression, pattern, options?) =>
  assert.throws(
    () => evaluate(expression, options),
    (error) => pattern.test(summarize(diagnose(error))),
  );

test('a password is made once, kept private and marked as secret', () => {
  const [folder, secrets] = [folderWith(), []];
  const options = { folder, markSecret: (text) => secrets.push(text) };
  const password = value("lookup('password', 'keys/db one length=12 chars=digits')", options);
  assert.match(password, /^\d{12}$/);
  assert.is(value("lookup('password', 'keys/db one')", options), password);
  assert.is(statSync(join(folder, 'keys/db one')).mode & 0o777, 0o600);
  assert.equal(secrets, [password, password]);
  const hash = value("lookup('password', 'keys/db one', encrypt='md5_crypt')", options);
  assert.is(readFileSync(join(folder, 'keys/db one'), 'utf8'), `${password} salt=${hash.split('$')[2]}\n`);
  assert.is(value("lookup('password', 'keys/db one encrypt=md5_crypt')", options), hash);
  assert.equal(readdirSync(join(folder, 'keys')), ['db one']);
});

test('a run waits for the password that another one is writing', async () => {
  const folder = folderWith();
  const lock = `${value(`'${folder}/pw' | sha1`)}.ansible_lockfile`;
  const other = spawn('sh', ['-c', `: > ${lock}; echo; sleep 0.2; echo theirs > draft; mv draft pw; rm ${lock}`], { cwd: folder });
  await once(other.stdout, 'data');
  assert.is(value("lookup('password', 'pw')", { folder }), 'theirs');
});

test('bcrypt gives the hash that the reference library gives', () => {
  const hash = value("'p' | password_hash('blowfish', 'abcdefghijklmnopqrstuv', rounds=4, ident='2y')");
  assert.is(hash, '$2y$04$abcdefghijklmnopqrstuudMegMbPN37MbpdEfAtP66w1z0RBCtLG');
});

test('a binary file survives being read as text', () => {
  const folder = folderWith({ keytab: Buffer.from([0xff, 0xef, 0x41]) });
  assert.is(value("lookup('file', 'keytab') | b64encode", { folder }), '/+9B');
});

test('links are followed as far as they lead', () => {
  const folder = folderWith({ 'real/file': '' });
  symlinkSync('real', join(folder, 'link'));
  symlinkSync('loop', join(folder, 'loop'));
  assert.is(value(`'${folder}/link/missing/../new' | realpath`), `${folder}/real/new`);
  assert.is(value(`'${folder}/loop' | realpath`), `${folder}/loop`);
  assert.equal(value(`['${folder}/loop' is exists, '${folder}/loop' is link_exists, '${folder}/*/file' | fileglob | length]`), [
    false,
    true,
    2,
  ]);
});

test('with_first_found looks in the subfolder of its action and passes over undefined names', () => {
  assert.match(value("query('first_found', [nowhere, 'Debian.yml'], _action='include_vars')")[0], '/vars/Debian.yml');
  assert.match(value("lookup('first_found', 'greeting.txt')"), '/files/greeting.txt');
});

test('settings and hosts come from the run', () => {
  const options = { setting: (name) => (name === 'DEFAULT_FORKS' ? 5n : undefined), matchHosts: (pattern) => [pattern] };
  assert.equal(value("query('config', 'DEFAULT_FORKS', 'NOPE', on_missing='skip')", options), [5]);
  fails("lookup('config', 'NOPE')", /NOPE/, options);
  assert.equal(value("query('inventory_hostnames', 'web', '!db')", options), ['web,!db']);
});

test("config gives a plugin's setting from a variable, the environment or ansible.cfg, and says which", () => {
  const entries = { 'defaults.remote_port': '2222', 'defaults.timeout': '5', 'ssh_connection.timeout': '7', 'defaults.remote_user': 'a' };
  const options = {
    env: { ANSIBLE_REMOTE_USER: 'b' },
    setting: (name) => (name === 'CONFIG_FILE' ? '/x/ansible.cfg' : 5n),
    settingSource: () => 'env: ANSIBLE_FORKS',
    configEntry: (section, key) => entries[`${section}.${key}`],
  };
  const ssh = "plugin_type='connection', plugin_name='ansible.builtin.ssh'";
  assert.equal(value(`query('config', 'port', 'timeout', 'remote_user', 'pipelining', ${ssh}, show_origin=true)`, options), [
    [2222, '/x/ansible.cfg'],
    [7, '/x/ansible.cfg'],
    ['b', 'env: ANSIBLE_REMOTE_USER'],
    [false, 'default'],
  ]);
  assert.equal(value("lookup('config', 'DEFAULT_FORKS', show_origin=true)", options), [5, 'env: ANSIBLE_FORKS']);
  fails("lookup('config', 'port', plugin_name='ssh')", /Both plugin_type and plugin_name/, options);
  fails("lookup('config', 'port', plugin_type='connection', plugin_name='winrm')", /winrm connection/, options);
});

test('unvault opens a variable that the run has no password for', () => {
  const locked = `locked: !vault |\n${value("'inside' | vault('pw')").replace(/^/gm, '  ')}`;
  const that = ['locked is vault_encrypted', "locked | unvault('pw') == 'inside'", "nowhere | unvault('pw') is undefined"];
  const tasks = JSON.stringify([{ assert: { that } }]);
  const { status, output } = runTasks(tasks, { files: { 'group_vars/all.yml': locked } });
  assert.is(status, 0, output);
});

test('absurd sizes are refused', () => {
  const expressions = [
    'range(20) | permutations',
    'range(999) | product(repeat=9)',
    "query('sequence', 'end=9999999999')",
    "'::/0' | usable_range",
  ];
  for (const expression of expressions) fails(expression, /limit/);
});

test('the older names of moved and ported filters work', () => {
  assert.equal(
    value("['10.0.0.0/8' | ansible.netcommon.ipaddr('size'), '::1' | ipwrap, users | oo_collect('uid'), [1] | to_padded_yaml(1)]"),
    [16777216, '[::1]', [1001, 1003, 1002], '\n  - 1'],
  );
});

test("a certificate's names are read from it", () => {
  const path = join(FIXTURES, 'project/files/named.crt');
  assert.equal(value("lookup('file', 'named.crt') | oo_parse_certificate_san"), ['www.example.com', 'master.internal', '192.0.2.1']);
  assert.equal(value(`[{'certfile': '${path}', 'keyfile': '${path}'}] | oo_parse_named_certificates('/named', ['master.internal'])`), [
    { certfile: '/named/named.crt', keyfile: '/named/named.crt', names: ['example.com', 'www.example.com'] },
  ]);
});

test.run();
