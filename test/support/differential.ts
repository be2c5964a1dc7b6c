// Runs the same tasks with real Ansible and with tsible, each on a fresh host, and compares results and end states.
//
// A fixture is a YAML file of:
//   tasks    ordinary tasks, run as root, in order, whether or not they fail. Each one with a `name` becomes a test;
//            the others prepare. `ignore: [stdout, stat.inode, 'files.*.mtime']` leaves keys out of its comparison.
//   ignore   keys left out for every task
//   watch    paths on the hosts whose trees must end up alike: type, mode, owner, link target and content
//   volatile regular expressions for paths below those, which are left out
//   vars     the play's variables
//   files    path -> content, beside the playbook. The fixture's own folder is `{{ fixtures }}`.
//   debs     packages for the hosts' offline repository
//   systemd  `true` boots the hosts
//   beside   a shell command that runs in the background on the controller, which the hosts reach as 10.77.0.1
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { parseDocument } from 'yaml';
import { folderWith, ROOT } from './playbook.ts';
import { useTestHosts } from './test-hosts.ts';

const NEVER_COMPARED = ['invocation', 'exception', 'warnings', 'deprecations', 'ansible_facts.discovered_interpreter_python'];

const RUN_BOTH = `cd "$1"; tsible=$2 beside=$3; shift 3
[ -z "$beside" ] || sh -c "$beside" >beside.log 2>&1 &
play() {
  "$1" -i "$TEST_INVENTORY" -l "$2" site.yml </dev/null >"$2.log" 2>&1
  (cd "$TEST_ROOTS/$2" && shift 2 && for path; do
    find ".$path" -printf '%p\\t%y %m %U:%G %l\\n'; find ".$path" -type f -exec sha1sum {} + | sed -E 's/^(\\S+)  (.*)/\\2\\t\\1/'
  done) 2>/dev/null >"$2.state"
}
(export ANSIBLE_PIPELINING=1; play ansible-playbook node1 "$@") & theirs=$!
play "$tsible" node2 "$@"
wait $theirs`;

function drop(value, [key, ...rest]) {
  if (typeof value !== 'object' || value === null) return;
  for (const one of key === '*' ? Object.keys(value) : [key]) {
    if (rest.length > 0) drop(value[one], rest);
    else delete value[one];
  }
}

function comparable(result, ignored) {
  for (const one of [result, ...(Array.isArray(result?.results) ? result.results : [])]) {
    for (const path of [...NEVER_COMPARED, ...ignored]) drop(one, path.split('.'));
    if (one?.ansible_facts && Object.keys(one.ansible_facts).length === 0) delete one.ansible_facts;
  }
  return result;
}

/** The failsafe schema keeps every scalar as it was written, so that `0644` and `yes` reach both programs unchanged. */
function playbookOf(text, vars) {
  const fixture = parseDocument(text, { schema: 'failsafe' });
  const cases = [];
  for (const [index, task] of fixture.get('tasks').items.entries()) {
    if (!task.has('name')) continue;
    if (!task.has('register')) task.set('register', `case_${index}`);
    cases.push({ name: task.get('name'), variable: task.get('register'), ignore: task.get('ignore')?.toJSON() ?? [] });
    task.delete('ignore');
    task.set('ignore_errors', 'true');
  }
  const content = `{{ [${cases.map(({ variable }) => variable).join(', ')}] | to_json }}`;
  const save = { copy: { content, dest: '{{ playbook_dir }}/{{ inventory_hostname }}.json' }, delegate_to: 'localhost', become: 'false' };
  fixture.get('tasks').add(fixture.createNode(save));
  for (const [name, value] of Object.entries(vars)) fixture.setIn(['vars', name], value);
  const play = { hosts: 'fleet', become: 'true', gather_facts: 'false', vars: fixture.get('vars'), tasks: fixture.get('tasks') };
  fixture.contents = fixture.createNode([play]);
  return { cases, playbook: fixture.toString({ lineWidth: 0 }) };
}

function readOutcome(folder, host, volatile) {
  const read = (kind) => readFileSync(join(folder, `${host}.${kind}`), 'utf8');
  if (!existsSync(join(folder, `${host}.json`))) throw new Error(`The play did not finish on ${host}:\n${read('log').slice(-4000)}`);
  const anonymous = (text) => text.replaceAll(/\bnode[12]\b/g, 'HOST').replaceAll(/\b10\.77\.1\.[12]\b/g, 'ADDRESS');
  const lines = read('state')
    .split('\n')
    .filter(Boolean)
    .map((line) => line.slice(1));
  const state = lines.filter((line) => !volatile.some((pattern) => new RegExp(pattern).test(line.split('\t')[0])));
  return { results: JSON.parse(anonymous(read('json'))), state };
}

/** Only what differs, so that a failure shows the keys at fault. */
function differing(ours, theirs) {
  const keys = [...new Set([...Object.keys(ours), ...Object.keys(theirs)])].sort();
  const sorted = (_key, value) =>
    value?.constructor === Object
      ? Object.fromEntries(
          Object.keys(value)
            .sort()
            .map((key) => [key, value[key]]),
        )
      : value;
  const show = (value) => JSON.stringify(value, sorted);
  return keys
    .filter((key) => show(ours[key]) !== show(theirs[key]))
    .map((key) => `${key}:\n  tsible  ${show(ours[key])}\n  Ansible ${show(theirs[key])}`);
}

/** Makes and runs the tests of one fixture a file, given by its path below `fixtures/`. `files` and `vars` are added to its own. */
export function compareWithAnsible(fixture, { files = {}, vars = {} } = {}) {
  const path = join(ROOT, 'fixtures', fixture);
  const text = readFileSync(path, 'utf8');
  const { ignore = [], watch = [], volatile = [], debs = [], systemd = false, beside = '', files: own = {} } = parseDocument(text).toJS();
  useTestHosts({ count: 2, debs, systemd });
  const { cases, playbook } = playbookOf(text, { fixtures: dirname(path), ...vars });
  const test = suite(fixture);
  let outcomes;

  // One run serves every test. It is not a `before` hook, whose failure uvu would not count.
  const both = () =>
    (outcomes ??= (async () => {
      const folder = folderWith({ ...own, ...files, 'site.yml': playbook });
      const args = [
        '-c',
        RUN_BOTH,
        'sh',
        folder,
        join(ROOT, 'bin/tsible-playbook'),
        beside.replaceAll('{{ fixtures }}', dirname(path)),
        ...watch,
      ];
      spawnSync('sh', args, { stdio: 'ignore' });
      return [readOutcome(folder, 'node2', volatile), readOutcome(folder, 'node1', volatile)];
    })());

  test('both programs finish the play', both);
  for (const [index, { name, ignore: also }] of cases.entries()) {
    test(name, async () => {
      const found = await both().catch(() => assert.unreachable('The play did not finish.'));
      const [ours, theirs] = found.map(({ results }) => comparable(results[index], [...ignore, ...also]));
      const differences = differing(ours, theirs);
      assert.ok(differences.length === 0, differences.join('\n'));
    });
  }
  if (watch.length > 0) {
    test('the hosts end up alike', async () => {
      const [ours, theirs] = (await both().catch(() => assert.unreachable('The play did not finish.'))).map(({ state }) => new Set(state));
      const only = (label, these, those) => [...these].filter((line) => !those.has(line)).map((line) => `${label} ${line}`);
      const differences = [...only('tsible ', ours, theirs), ...only('Ansible', theirs, ours)];
      assert.ok(theirs.size > 0, 'Nothing was found at the watched paths.');
      assert.ok(differences.length === 0, differences.join('\n'));
    });
  }
  test.run();
}
