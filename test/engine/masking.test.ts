import fc from 'fast-check';
import { quote } from 'shlex';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Reporter } from '../../src/engine/reporter.ts';
import { Secrets } from '../../src/engine/secrets.ts';
import { formatJson } from '../../src/values/json.ts';
import { repr } from '../../src/values/text.ts';
import { encrypt } from '../../src/vault/vault.ts';
import { runTasks } from '../support/playbook.ts';

const vault = (text) => encrypt(text, { id: 'default', password: Buffer.from('pw') });
const withVault = (variables, tasks, { args = [], files = {} } = {}) =>
  runTasks(tasks, {
    files: { pass: 'pw', 'group_vars/all.yml': vault(JSON.stringify(variables)), ...files },
    args: ['--vault-password-file', 'pass', ...args],
  });

function secretsOf(...texts) {
  const secrets = new Secrets();
  for (const text of texts) secrets.add(text);
  return secrets;
}

test('a secret is masked however it is quoted', () => {
  const middle = fc.string({ unit: fc.constantFrom(...`ab '"\\$é\n\t/&`), maxLength: 8 });
  const spell = fc.constantFrom(
    (text) => text,
    formatJson,
    repr,
    quote,
    encodeURIComponent,
    (text) => formatJson(quote(text)),
    (text) => formatJson(formatJson(text)),
  );
  fc.assert(
    fc.property(middle, spell, (inner, write) => {
      const secret = `HEAD${inner}TAIL`;
      return !/HEAD|TAIL/.test(secretsOf(secret).mask(`x=${write(secret)};`));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('overlapping secrets leave no piece, and a very short one counts only as a word', () => {
  assert.is(secretsOf('abcdefgh', 'efghijkl').mask('<abcdefghijkl>'), '<********>');
  assert.is(secretsOf('pw').mask('pwd is pw.'), 'pwd is ********.');
});

test('a short password masks a key only if it is the whole key', () => {
  assert.equal(
    [
      ...secretsOf('ansible')
        .maskValue(
          new Map([
            ['ansible_facts', 1n],
            ['ansible', 1n],
          ]),
        )
        .keys(),
    ],
    ['ansible_facts', '********'],
  );
});

test('thousands of secrets that arrive one by one are all found', () => {
  const secrets = new Secrets();
  for (let index = 10_000; index < 15_000; index++) {
    secrets.add(`password-${index}`);
    assert.is(secrets.mask(`is password-${index}!`), 'is ********!');
  }
});

test('live output hides a secret wherever the chunks are cut, and loses nothing', () => {
  const whole = 'start one-line-secret\nkey: ab\n\ncd\nlong enough line\nef done\nno line end';
  fc.assert(
    fc.property(fc.array(fc.nat(whole.length), { maxLength: 12 }), (cuts) => {
      let shown = '';
      const reporter = new Reporter((event) => void (shown += event.text ?? ''));
      for (const secret of ['one-line-secret', 'ab\n\ncd\nlong enough line\nef']) reporter.secrets.add(secret);
      const about = { host: 'a', task: { name: '', args: new Map() } };
      const places = [0, ...cuts.toSorted((a, b) => a - b)];
      for (const [index, start] of places.entries())
        reporter.emit({ type: 'output', stream: 'stdout', text: whole.slice(start, places[index + 1]), ...about });
      reporter.emit({ type: 'result', status: 'ok', result: new Map(), ...about });
      return shown === 'start ********\nkey: ******** done\nno line end';
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('no output shows a secret, the data is untouched, and debug prints what it asks for', () => {
  const token = `QQ'x "é ZZZZ`;
  const run = withVault(
    { token, phrase: 'QQ opens ZZ', plain: 'from the vault' },
    `
- name: Log in with {{ token }}
  shell: echo {{ token | quote }}; echo {{ dict(t=token) | to_json | quote }} >&2; false
  ignore_errors: true
- command: echo {{ phrase }}
- copy: {content: "t={{ item }}\\n", dest: out}
  loop: ["{{ token }}"]
- copy: {content: "{{ lookup('file', 'key.pem') }}", dest: key}
- command: echo {{ token | b64encode }}
- uri: {url: "http://127.0.0.1:1/QQoption", url_password: QQoption}
  ignore_errors: true
- debug: var=plain
- include_tasks: broken.yml`,
    {
      args: ['-vvv', '--diff'],
      files: { 'key.pem': vault('QQ first line\nQQ second line\n'), 'broken.yml': '- import_role: {name: "QQ opens ZZ"}\n- nope:' },
    },
  );
  assert.is(run.output.match(/.*(QQ|ZZ).*/g)?.join('\n'), undefined);
  assert.not.match(run.output, Buffer.from(token).toString('base64'));
  assert.match(run.stdout, 'TASK [Log in with ********]');
  assert.match(run.stdout, '+t=********');
  assert.match(run.output, "the role '********' was not found");
  assert.match(run.stdout, '"plain": "from the vault"');
  assert.is(run.read('out'), `t=${token}\n`);
});

test('a vault string that is a common word leaves written names and the keys of results alone', () => {
  const run = withVault({ user: 'postgres', key: 'stdout_lines' }, '- name: Install postgres\n  command: echo {{ user }}', {
    args: ['-v'],
  });
  assert.match(run.stdout, 'TASK [Install postgres]');
  assert.match(run.stdout, '"stdout_lines": ["********"]');
});

test('an error that ends the run is masked', () => {
  const run = withVault({ name: 'QQ-handler' }, '- command: "true"\n  notify: "{{ name }}"');
  assert.match(run.stderr, "The requested handler '********' was not found");
});

test.run();
