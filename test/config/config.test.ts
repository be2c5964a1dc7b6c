import { chmodSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { loadConfig } from '../../src/config/config.ts';
import { parseConfigFile } from '../../src/config/parse-config-file.ts';
import { OptionsError } from '../../src/errors/errors.ts';
import { folderWith } from '../cli/project.ts';

function configIn(files, env = {}, overrides = {}) {
  const cwd = folderWith(files);
  return loadConfig({ cwd, env: { HOME: join(cwd, 'home'), ...env }, overrides });
}

const forks = (count) => `[defaults]\nforks = ${count}\n`;

test('a flag beats a variable, which beats the file, which beats the default', () => {
  const files = { 'ansible.cfg': forks(7) };
  assert.is(configIn({}).get('DEFAULT_FORKS'), 50);
  assert.is(configIn(files).get('DEFAULT_FORKS'), 7);
  assert.is(configIn(files, { ANSIBLE_FORKS: '8' }).get('DEFAULT_FORKS'), 8);
  assert.is(configIn(files, { ANSIBLE_FORKS: '8' }, { DEFAULT_FORKS: 9 }).get('DEFAULT_FORKS'), 9);
});

test('ANSIBLE_CONFIG comes first, then the current folder, then the home folder', () => {
  const home = { 'home/.ansible.cfg': forks(1) };
  const all = { ...home, 'ansible.cfg': forks(2), 'other/ansible.cfg': forks(3) };
  assert.is(configIn(home).get('DEFAULT_FORKS'), 1);
  assert.is(configIn(all, { ANSIBLE_CONFIG: 'missing.cfg' }).get('DEFAULT_FORKS'), 2);
  assert.is(configIn(all, { ANSIBLE_CONFIG: 'other' }).get('DEFAULT_FORKS'), 3);
});

test('a file in a world-writable folder is refused, unless it is named', () => {
  const cwd = folderWith({ 'ansible.cfg': forks(2) });
  chmodSync(cwd, 0o777);
  const config = loadConfig({ cwd, env: { HOME: cwd } });
  assert.is.not(config.file, join(cwd, 'ansible.cfg'));
  assert.match(config.warnings[0].message, 'world writable');
  assert.is(loadConfig({ cwd, env: { ANSIBLE_CONFIG: 'ansible.cfg' } }).get('DEFAULT_FORKS'), 2);
});

test("a path may start at another user's home", () => {
  const { username, homedir } = userInfo();
  assert.equal(configIn({}, { ANSIBLE_ROLES_PATH: `~${username}/roles` }).get('DEFAULT_ROLES_PATH'), [join(homedir, 'roles')]);
});

test('paths start from the file, or from the current folder for a variable', () => {
  const files = { 'etc/a.cfg': '[defaults]\nroles_path = r:~/r:$BASE/r\nhome = h\n' };
  const config = configIn(files, { ANSIBLE_CONFIG: 'etc/a.cfg', BASE: '/base', ANSIBLE_LOG_PATH: 'log' });
  assert.equal(config.get('DEFAULT_ROLES_PATH'), [join(config.cwd, 'etc/r'), join(config.cwd, 'home/r'), '/base/r']);
  assert.is(config.get('DEFAULT_LOG_PATH'), join(config.cwd, 'log'));
  assert.is(config.get('DEFAULT_LOCAL_TMP'), join(config.cwd, 'etc/h/tmp'));
});

test('a file with a BOM, CRLF, comments, quotes and continued lines is read', () => {
  const lines = [
    '\uFEFF[defaults] ',
    '# c',
    'Remote_User: "rené" ; c',
    '',
    'callbacks_enabled = a,',
    '  b',
    '[ssh_connection]',
    'retries=3',
  ];
  const config = configIn({ 'ansible.cfg': lines.join('\r\n') });
  assert.is(config.get('DEFAULT_REMOTE_USER'), 'rené');
  assert.equal(config.get('CALLBACKS_ENABLED'), ['a', 'b']);
  assert.is(config.option('ssh_connection', 'retries', 'ANSIBLE_SSH_RETRIES'), '3');
});

for (const [text, cause] of [
  ['forks = many', 'whole number'],
  ['gathering = always', 'one of implicit'],
  ['enable_task_debugger = yes', 'ENABLE_TASK_DEBUGGER'],
  ['jinja2_extensions = jinja2.ext.i18n', 'DEFAULT_JINJA2_EXTENSIONS'],
  ['stray', 'key = value'],
  ['[defaults]', 'twice'],
]) {
  test(`"${text}" is refused with its line`, () => {
    const isNamed = (error) => error instanceof OptionsError && error.message.includes(cause) && error.origin.line === 2;
    assert.throws(() => configIn({ 'ansible.cfg': `[defaults]\n${text}\n` }), isNamed);
  });
}

test('a value that is neither true nor false is false, with a warning', () => {
  const config = configIn({ 'ansible.cfg': '[diff]\nalways = True # on\n' });
  assert.is(config.get('DIFF_ALWAYS'), false);
  assert.match(config.warnings[0].message, 'DIFF_ALWAYS');
});

test('any text is either read or refused with a line', () => {
  const pieces = fc.array(fc.constantFrom('[a]', '[', ']', '=', ':', ';', '#', ' ', '\n', '\r', 'k', 'é'));
  const property = fc.property(pieces, (parts) => {
    try {
      return parseConfigFile(parts.join(''), 'a.cfg') instanceof Map;
    } catch (error) {
      return error instanceof OptionsError && error.origin.line > 0;
    }
  });
  fc.assert(property, { seed: 1 });
});

test.run();
