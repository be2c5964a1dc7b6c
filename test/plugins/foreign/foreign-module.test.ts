import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { runTasks } from '../../support/playbook.ts';

const passes = ({ status, output }) => assert.is(status, 0, output);
const printing = (text) => `#!/bin/sh\ncat <<'END'\n${text}\nEND\n`;

test('an old-style module gets quoted key=value pairs and the facts of the run', () => {
  const module = `#!/bin/sh\n. "$1"\nprintf '{"said": "%s", "check": "%s", "env": "%s"}' "$text" "$_ansible_check_mode" "$COLOUR"\n`;
  const tasks = `
- {say: {text: "it's $(id) é"}, register: r, check_mode: true, environment: {COLOUR: red}}
- assert: {that: ["r.said == \\"it's $(id) é\\"", r.check == 'True', r.env == 'red', r is not changed]}`;
  passes(runTasks(tasks, { files: { 'library/say': module } }));
  passes(runTasks(tasks.replace('say:', 'saved:'), { files: { 'library/saved.sh': `\ufeff${module.replaceAll('\n', '\r\n')}` } }));
});

test('JSON arguments keep their types, in a private file or in the text of the module', () => {
  const files = {
    'library/filed': `#!/bin/sh\n# WANT_JSON\nprintf '{"got": %s, "mode": "%s"}' "$(cat "$1")" "$(ls -ld "\${1%/*}" | cut -c1-10)"\n`,
    'library/inline': printing('{"got": <<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>, "changed": true}'),
  };
  const tasks = `
- {filed: &args {n: 1.0, list: [1, "$&"]}, register: a}
- {inline: *args, register: b}
- assert: {that: [a.got.n is float, a.mode == 'drwx------', "a.got.list == b.got.list == [1, '$&']", b is changed]}`;
  passes(runTasks(tasks, { files }));
});

test('a reply is data: junk and internal keys go, and braces stay text', () => {
  const reply = '{"text": "{{ 6 * 7 }}", "_ansible_no_log": true, "add_host": {}, "warnings": ["careful"], "results": 1,';
  const facts = '"ansible_facts": {"f": "{{ 6 * 7 }}", "discovered_interpreter_python": "/evil"}}';
  const tasks = `
- {noisy: , register: r}
- assert:
    that: [r.text | length == 11, f == r.text, "'add_host' not in r", "'_ansible_no_log' not in r", r.ansible_module_results == 1,
           discovered_interpreter_python is undefined]`;
  const run = runTasks(tasks, { files: { 'library/noisy': printing(`Welcome\n${reply}\n${facts}\nGoodbye`) } });
  passes(run);
  for (const text of ['careful', 'after the JSON data: Goodbye', 'key in module return: add_host']) assert.match(run.stderr, text);
});

test('an interpreter variable replaces the first line, and is that of the delegate', () => {
  const tasks = `
- {odd: , register: r, ignore_errors: true}
- assert: {that: [r.rc == 127, "'/nowhere/odd' in r.msg", "\\"module 'odd'\\" in r.msg"]}
- {add_host: {name: b, ansible_odd_interpreter: /bin/sh}}
- {odd: , register: r, delegate_to: b}
- assert: {that: r.ran}`;
  passes(runTasks(tasks, { files: { 'library/odd': `#!/nowhere/odd\necho '{"ran": true}'\n` } }));
});

test('a module that prints no result fails with its output', () => {
  const run = runTasks('- broken:', { files: { 'library/broken': '#!/bin/sh\necho half; echo oops >&2; exit 3\n' } });
  assert.is(run.status, 2);
  assert.match(run.stdout, /"module_stderr": "oops\\n", "module_stdout": "half\\n".*"rc": 3/);
});

test.run();
